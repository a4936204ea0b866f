// Limits what the user's defaults, parsers, checks and rules may do and see.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// While a scope lives, this thread may read options but not change them.
class UserCodeScope {
 public:
  // What kind of code is running, and so how its reads behave.
  enum class Reads : uint8_t {
    kNormal,  // As the program's own do.

    // A default sees only variables and defaults. Its read does latch, because
    // the program goes on to use the result. A bad variable is not fatal.
    kForDefault,

    // Reads latch nothing, and a bad variable sets `error` and is not fatal.
    kTentative,
  };

  explicit UserCodeScope(Reads reads = Reads::kTentative);
  UserCodeScope(const UserCodeScope&) = delete;
  ~UserCodeScope();

  // Returns FailedPrecondition inside any scope.
  static absl::Status CheckMayWrite();

  // Returns this thread's innermost scope, or null.
  static UserCodeScope* Innermost();

  // These say how this thread's reads behave now.
  static bool IsForDefault() { return Is(Reads::kForDefault); }
  static bool IsTentative() { return Is(Reads::kTentative); }

  // Records a read, if it is a default's or is of a secret. This is
  // async-signal-safe, and so has room for only kMostNoted options.
  static constexpr size_t kMostNoted = 64;
  static void NoteRead(Entry& entry);
  absl::Span<Entry* const> noted() const { return {noted_.data(), count_}; }

  absl::Status error;  // The first error that a read met.

  // What a default was given for options that had no first reading in their
  // state yet, because their own checks were running.
  std::vector<LayerPtr> early_inputs;

 private:
  static bool Is(Reads reads) {
    return Innermost() != nullptr && Innermost()->reads_ == reads;
  }

  Reads reads_;
  UserCodeScope* outer_;
  size_t count_ = 0;
  std::array<Entry*, kMostNoted> noted_;
};

KNOBS_INTERNAL_END
