#include "base/turn.h"

#include <utility>

#include "base/platform.h"

KNOBS_INTERNAL_BEGIN

// One thread, as the other threads see it.
struct TurnTaker {
  const Turn* waiting_for ABSL_GUARDED_BY(registry_mutex) = nullptr;
  bool has_deadline ABSL_GUARDED_BY(registry_mutex) = false;
  bool has_cleanup = false;
};

namespace {

thread_local TurnTaker this_taker;
Turn* taken_turns ABSL_GUARDED_BY(registry_mutex) = nullptr;  // Newest first.

}  // namespace

bool Turn::WaitsForThisThread(bool count_timed_waits) const {
  // Other threads may wait in a circle until a deadline, so the walk takes only
  // as many steps as there are taken turns.
  const Turn* turn = this;
  for (const Turn* step = taken_turns; step != nullptr;
       step = step->next_taken_) {
    if (turn == nullptr || !turn->taken()) break;
    if (turn->holder_ == &this_taker) return true;
    if (turn->holder_->has_deadline && !count_timed_waits) break;
    turn = turn->holder_->waiting_for;
  }
  return false;
}

bool Turn::WaitUntilFree(Mutex::Deadline deadline) {
  while (taken()) {
    if (WaitsForThisThread(deadline.has_value()) ||
        (deadline.has_value() && *deadline <= Clock::now())) {
      return false;
    }
    this_taker.waiting_for = this;
    this_taker.has_deadline = deadline.has_value();
    registry_mutex.Wait(deadline);
    this_taker.waiting_for = nullptr;
  }
  return true;
}

void Turn::Take() {
  // Without exceptions, a cancelled thread runs no destructors.
  if (!std::exchange(this_taker.has_cleanup, true)) {
    AtThreadExit<&ReleaseThisThread>();
  }
  holder_ = &this_taker;
  next_taken_ = std::exchange(taken_turns, this);
}

void Turn::Release() {
  Turn** link = &taken_turns;
  while (*link != this) link = &(*link)->next_taken_;
  *link = next_taken_;
  holder_ = nullptr;
  registry_mutex.WakeAll();
}

void Turn::ReleaseAll(bool of_this_thread) {
  for (Turn* turn = taken_turns; turn != nullptr; turn = turn->next_taken_) {
    if ((turn->holder_ == &this_taker) == of_this_thread) turn->Release();
  }
}

void Turn::ReleaseOtherThreads() { ReleaseAll(/*of_this_thread=*/false); }

void Turn::ReleaseThisThread() {
  const MutexLock lock(registry_mutex);
  this_taker.has_cleanup = false;
  ReleaseAll(/*of_this_thread=*/true);
}

KNOBS_INTERNAL_END
