// Finds the name that a misspelt one was meant to be.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// Returns "; did you mean a or b?" for the nearest of `known`, each after
// `prefix`, or "" if none is near.
std::string DidYouMean(std::string_view given,
                       const std::vector<std::string_view>& known,
                       std::string_view prefix = "");

// Returns the NotFound error for `name`, which suggests the nearest of `known`.
absl::Status UnknownOption(std::string_view name,
                           const std::vector<std::string_view>& known);

// Finds typos among names that may well be other programs'.
//
// Two edits would take DATABASE_HOST for DATABASE_PORT. In a short name even
// one makes another word, so short names are skipped.
class TypoFinder {
 public:
  // The names must outlive the finder.
  explicit TypoFinder(std::vector<std::string_view> given);

  // Calls `found(i)`, perhaps more than once, for each `given[i]` that is at
  // most one typo from `known`. The time does not grow with the given names.
  void Find(std::string_view known, absl::FunctionRef<void(size_t)> found);

 private:
  struct Form {
    uint64_t hash;
    uint32_t given;  // The name's index.
    uint32_t next;   // The next form in the same bucket, or 0.
  };

  void MakeTable();
  uint32_t& Bucket(uint64_t hash);

  std::vector<std::string_view> given_;

  // One typo changes the length by at most one, and cannot touch both ends.
  // That rules out most names at once. For each character, these have one bit
  // for each length that is near.
  std::array<uint64_t, 256> by_first_{};
  std::array<uint64_t, 256> by_last_{};

  // These are empty until a name gets past that test.
  std::vector<Form> forms_;
  std::vector<uint32_t> buckets_;
};

KNOBS_INTERNAL_END
