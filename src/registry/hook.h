// Running users' defaults, parsers, checks and rules.

#ifndef KNOBS_SRC_REGISTRY_HOOK_H_
#define KNOBS_SRC_REGISTRY_HOOK_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "registry/entry.h"
#include "value/domain.h"

namespace knobs::internal {

// While one lives, this thread cannot change the registry.
class Hook {
 public:
  enum class Reads : uint8_t {
    kCount,  // As the program's own do: a default is built from them.
    kQuiet,  // They latch nothing, and a bad variable fails the hook.
  };

  explicit Hook(Reads reads = Reads::kQuiet);
  Hook(const Hook&) = delete;
  Hook& operator=(const Hook&) = delete;
  ~Hook();

  // FailedPrecondition inside any hook.
  static absl::Status AllowWrite();

  // The innermost hook, if its reads are quiet.
  static Hook* Quiet();

  // The first bad variable that was read.
  absl::Status fault;

 private:
  Reads reads_;
  Hook* outer_;
};

// The path that every value takes into an option: parse or conform, then
// bounds. The error is complete.
absl::StatusOr<BoxPtr> Accept(const Entry& entry, Input input,
                              const Origin& origin);

// Runs the option's `check`. Allocates nothing for a scalar that passes. The
// error is only the reason; Refuse completes it.
absl::Status RunCheck(const Entry& entry, const Value& value);
absl::Status Refuse(const Entry& entry, Input input, const Origin& origin,
                    const absl::Status& reason);

// Accept and RunCheck.
absl::StatusOr<BoxPtr> AcceptAndCheck(const Entry& entry, Input input,
                                      const Origin& origin);

// Prints the option's `deprecated` notice, the first time.
void GiveNotice(Entry& entry);

struct Candidate {
  const Entry* entry;
  const Value* value;
};

// A hook's error, printable and without the text of any secret: one that the
// registry holds, or one among `candidates`.
absl::Status Redact(const absl::Status& status,
                    std::span<const Candidate> candidates);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_REGISTRY_HOOK_H_
