// Chooses and hashes the options of a fingerprint.

#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// Returns the options that have `tag`, in the order of name. An empty tag
// stands for `.in_fingerprint`.
std::vector<Entry*> EntriesOfFingerprint(std::string_view tag);

// The same, but it warns if no option has the tag. That is probably a typo,
// which would give every config the same key.
std::vector<Entry*> EntriesWithTag(std::string_view tag);

absl::StatusOr<uint64_t> TryFingerprint(std::string_view tag);

KNOBS_INTERNAL_END
