#include "registry/user_code.h"

#include "absl/algorithm/container.h"
#include "base/errors.h"
#include "knobs/internal/thread_state.h"

KNOBS_INTERNAL_BEGIN

static thread_local UserCodeScope* innermost = nullptr;

UserCodeScope::UserCodeScope(Reads reads) : reads_(reads), outer_(innermost) {
  SignalFence();
  innermost = this;
}

UserCodeScope::~UserCodeScope() {
  innermost = outer_;
  SignalFence();
}

absl::Status UserCodeScope::CheckMayWrite() {
  if (innermost == nullptr) return absl::OkStatus();
  return FailedPrecondition(
      "a default, parser, check or rule may read options, but not change them");
}

UserCodeScope* UserCodeScope::Innermost() { return innermost; }

void UserCodeScope::NoteRead(Entry& entry) {
  if (innermost == nullptr || !(IsForDefault() || entry.secret())) return;
  const absl::Span<Entry* const> noted = innermost->noted();
  if (noted.size() == kMostNoted || absl::c_linear_search(noted, &entry))
    return;
  // A signal handler's note may overwrite this one, so the last line looks
  // again.
  innermost->noted_[noted.size()] = &entry;
  SignalFence();
  innermost->count_ = noted.size() + 1;
  NoteRead(entry);
}

KNOBS_INTERNAL_END
