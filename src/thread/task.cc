#include "knobs/internal/task.h"

#include <chrono>
#include <thread>

#include "base/errors.h"
#include "base/locks.h"

KNOBS_INTERNAL_BEGIN
namespace {

// A walk from a frame down to its task comes before the walker is the runner.
// So the walk holds registry_mutex, and so does any change to a link of a
// task's stack other than its top.

// Returns the runner that the task had, which is null if this succeeded.
const ThreadState* TryToBecomeRunner(Task& task, const ThreadState& thread) {
  const ThreadState* runner = nullptr;
  task.runner.compare_exchange_strong(runner, &thread,
                                      std::memory_order_acquire);
  return runner;
}

// Usually the other slice has just started an operation, and is about to end.
ABSL_ATTRIBUTE_NOINLINE void WaitForRunner(int& waits) {
  constexpr int kMostYields = 100;
  if (waits < kMostYields) {
    ++waits;
    return std::this_thread::yield();
  }
  const NoCancellation no_cancellation;
  std::this_thread::sleep_for(std::chrono::microseconds(50));
}

// Returns false if this thread was the runner already.
bool BecomeRunner(Task& task, const ThreadState& thread) {
  for (int waits = 0;; WaitForRunner(waits)) {
    const ThreadState* runner = TryToBecomeRunner(task, thread);
    if (runner == nullptr || runner == &thread) return runner == nullptr;
  }
}

// `task` is null for the thread's own stack.
void PutInForce(ThreadState& thread, Task* task) {
  (thread.task != nullptr ? thread.task->top : thread.own_top) = thread.top;
  thread.task = task;
  SignalFence();
  thread.top = task != nullptr ? task->top : thread.own_top;
  SignalFence();
  thread.ClearCache();
}

}  // namespace

ABSL_ATTRIBUTE_NOINLINE Task::~Task() {
  BecomeRunner(*this, ThisThread());
  if (top == this) return;
  std::vector<std::shared_ptr<void>> garbage;
  const MutexLock lock(registry_mutex);
  while (top != this) top = top->Abandon(garbage);
}

ABSL_ATTRIBUTE_NOINLINE Slice::Slice(Task* task) : task_(task) {
  if (task == nullptr) Fatal("Run of a TaskOverrides that was moved from");
  ThreadState& thread = ThisThread();
  if (!TablesReach(thread, 0)) GrowTables(0);
  outer_ = thread.task;
  is_outermost_ = BecomeRunner(*task, thread);
  PutInForce(thread, task);
}

ABSL_ATTRIBUTE_NOINLINE Slice::~Slice() {
  ThreadState& thread = ThisThread();
  if (thread.task != task_) {
    Fatal(
        "a task was suspended in the middle of a slice; call "
        "TaskOverrides::Run around the code that resumes a task, and use Carry "
        "at each suspension of a coroutine");
  }
  PutInForce(thread, outer_);
  if (!is_outermost_) return;
  if (task_->delete_after_slice) {
    delete task_;
  } else {
    task_->runner.store(nullptr, std::memory_order_release);
  }
}

bool RemoveFromStack(Frame& frame, Frame*& top, bool needs_lock) {
  Frame** link = &top;
  for (; *link != &frame; link = &(*link)->below) {
    if (*link == nullptr) return false;
    (*link)->DropCapture();  // It may have the overrides that are ending.
  }
  if (needs_lock && link != &top) {
    const MutexLock lock(registry_mutex);
    *link = frame.below;
  } else {
    *link = frame.below;
  }
  SignalFence();
  frame.DropCapture();
  return true;
}

// This thread is the runner only under the lock, so a fork cannot see that.
ABSL_ATTRIBUTE_NOINLINE bool RemoveFromItsTask(Frame& frame) {
  for (int waits = 0;; WaitForRunner(waits)) {
    const MutexLock lock(registry_mutex);
    if (frame.below == &frame) return true;
    Frame* bottom = &frame;
    while (bottom->below != nullptr) bottom = bottom->below;
    if (bottom->slot != Frame::kTaskSlot) return false;
    Task& task = *static_cast<Task*>(bottom);
    const ThreadState* runner = TryToBecomeRunner(task, ThisThread());
    if (runner != nullptr && runner != &ThisThread()) continue;
    RemoveFromStack(frame, task.top, /*needs_lock=*/false);
    if (runner == nullptr)
      task.runner.store(nullptr, std::memory_order_release);
    return true;
  }
}

ABSL_ATTRIBUTE_NOINLINE void DeleteTask::operator()(Task* task) const {
  if (task->runner.load(std::memory_order_relaxed) == &ThisThread()) {
    task->delete_after_slice = true;
  } else {
    delete task;
  }
}

KNOBS_INTERNAL_END
