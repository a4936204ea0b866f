#include "core/user_code.h"

#include "base/errors.h"

KNOBS_INTERNAL_BEGIN

UserCodeScope::UserCodeScope(Running what, const Entry* option,
                             Scenario* values)
    : running(what),
      scenario(values),
      option_(option),
      outer_(this_thread.user_code) {
  SignalFence();
  this_thread.user_code = this;
}

UserCodeScope::~UserCodeScope() {
  this_thread.user_code = outer_;
  SignalFence();
}

absl::Status UserCodeScope::CheckMayWrite() {
  if (this_thread.user_code == nullptr) return absl::OkStatus();
  return FailedPrecondition(
      "a default, parser, check or rule may read options, but not change them");
}

bool UserCodeScope::IsRunning(Running what, const Entry& option) {
  const UserCodeScope* at = this_thread.user_code;
  while (at != nullptr && (at->running != what || at->option_ != &option))
    at = at->outer_;
  return at != nullptr;
}

void UserCodeScope::Record(const Reading& reading) {
  if (running == Running::kCheck && !reading.entry->secret()) return;
  for (const Reading& earlier : reads) {
    if (earlier.entry == reading.entry &&
        earlier.overrides == reading.overrides)
      return;
  }
  overflowed = reads.size() == reads.capacity();
  if (!overflowed) reads.push_back(reading);
}

KNOBS_INTERNAL_END
