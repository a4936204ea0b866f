// Runs the user's definitions, parsers, checks and rules. It limits what they
// may do and see, and makes their errors safe to show.

#pragma once

#include <cstdint>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/warnings.h"
#include "knobs/internal/this_thread.h"
#include "option/entry.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN

// Process-wide values that are not in force yet, such as those of a commit.
class Scenario {
 public:
  // This must be async-signal-safe for a scalar that is ready.
  virtual Reading Read(Entry& entry) = 0;

 protected:
  ~Scenario() = default;
};

// While a scope lives, this thread may read options but not change them, and
// its reads cache nothing.
class UserCodeScope {
 public:
  // In all but the first, a read freezes nothing, and a bad value is not fatal
  // but sets `error`.
  enum class Running : uint8_t {
    kCommit,      // Reads are like the program's own.
    kCheck,       // A parser, check or rule. Reads of secrets are recorded.
    kDefinition,  // For the process. Every read is recorded.
    kThreadDefinition,  // The same, under this thread's overrides.
  };

  explicit UserCodeScope(Running what = Running::kCheck,
                         const Entry* option = nullptr,
                         Scenario* values = nullptr);
  UserCodeScope(const UserCodeScope&) = delete;
  ~UserCodeScope();

  // Returns FailedPrecondition inside any scope.
  static absl::Status CheckMayWrite();

  // Returns this thread's innermost scope, or null if reads are ordinary.
  static UserCodeScope* Current() {
    UserCodeScope* scope = ThisThread().user_code;
    return scope != nullptr && scope->running != Running::kCommit ? scope
                                                                  : nullptr;
  }

  // True if one of this thread's scopes is of this kind and for this option.
  static bool IsRunning(Running what, const Entry& option);

  // A signal handler's read may come here, so this never allocates. A read that
  // finds `reads` at its capacity only sets `overflowed`.
  void Record(const Reading& reading);

  const Running running;
  Scenario* const scenario;  // For kDefinition. Null for the values in force.

  absl::InlinedVector<Reading, 16> reads;
  bool overflowed = false;
  absl::Status error;  // The first error that a read met.

  // True while knobs serves a read. A read in that time is a signal handler's,
  // and is served as if there were no scope.
  bool busy = false;

 private:
  const DeferWarnings defer_warnings_;
  const Entry* const option_;
  UserCodeScope* const outer_;
};

// Calls Validate in a UserCodeScope, and completes its error.
absl::StatusOr<Value> ValidateFrom(const Domain& domain, const Input& input,
                                   const Origin& origin, UserCheck check);

// Runs the user's check on a layer whose value is otherwise valid.
absl::Status RunCheck(const Layer& layer);

// Makes the error's message printable and short, and takes out of it each
// secret that is in force on this thread or is among `layers`. Call this in the
// UserCodeScope that the user's code ran in.
absl::Status HideSecrets(const absl::Status& error,
                         absl::Span<const LayerPtr> layers = {});

KNOBS_INTERNAL_END
