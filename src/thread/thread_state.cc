#include "knobs/internal/thread_state.h"

#include "base/platform.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

__thread ThreadState this_thread;
alignas(kCacheLine) std::atomic<uint64_t> fingerprint_version{1};

void Frame::UnlinkOutOfOrder() {
  if (below == this) return;
  for (Frame* above = this_thread.top; above != nullptr; above = above->below) {
    if (above->below == this) {
      above->below = below;
      return;
    }
  }
  std::string subject = "a ScopedContext";
  if (!is_scope()) {
    const auto& guard = static_cast<const Guard&>(*this);
    subject =
        Cat(guard.entry->name, ": the override at ", ToString(guard.site));
  }
  Fatal(Cat(subject,
            " ended on another thread; carry overrides with knobs::Bind"));
}

KNOBS_INTERNAL_END
