// Chooses and hashes the options of a fingerprint.

#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// Returns the options that have `tag`, or if that is empty those that are
// marked
// `.in_fingerprint`, in the order of name.
std::vector<Entry*> EntriesOfFingerprint(std::string_view tag);

// The error for a tag that no option has. It is probably a typo, which would
// give every config the same key.
absl::Status NoSuchTag(std::string_view tag);

absl::StatusOr<uint64_t> TryFingerprint(std::string_view tag);

KNOBS_INTERNAL_END
