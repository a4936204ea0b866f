// Finds and lists options. Unless a function says otherwise, the options that
// it returns are evaluated.

#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/registry.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// Returns every option, in the order of registration.
std::vector<Entry*> AllEntries();

// Returns every option, or those given, in the order of name.
std::vector<Entry*> EntriesByName(std::vector<Entry*> entries = AllEntries());

enum class Case : uint8_t { kExact, kAny };

// Returns the option with this name or alias, or null. This takes no lock if
// the name is exact and the option has been used before.
Entry* FindEntry(std::string_view name, Case match = Case::kExact);

// Returns the option that a file's key names, or null. See KeyMatches.
Entry* FindByKey(std::string_view path);

// Like FindEntry, for a name that the program is about to use. It warns of an
// alias.
absl::StatusOr<Entry*> UseEntry(std::string_view name);

// These evaluate nothing, and so may not know an alias. The last returns the
// names from an index on, in the order that they were first assigned.
const Name* FindName(std::string_view name);
Entry* FindRegistered(std::string_view name, Case match = Case::kExact);
Entry* FindRegisteredByKey(std::string_view path);
Entry* FindByKeyLocked(std::string_view path)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);
std::vector<const Name*> NamesFrom(size_t index);

// Returns the option that has this flag, or null. It evaluates nothing.
Entry* FindOptionOfFlag(std::string_view name);

// Returns the adopted flag with this name, or null.
Entry* FindAdopted(std::string_view name);

// Returns the error for an unknown name, which suggests the nearest known ones.
// A name that may be a secret is shown only if it is near one of those.
absl::Status NoSuchOption(std::string_view name, bool may_be_secret = false);

KNOBS_INTERNAL_END
