#include "knobs/internal/task.h"

#include <chrono>
#include <thread>

#include "base/locks.h"
#include "base/platform.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Waits for the task's slice on any other thread. Returns false if this thread
// is in one already.
bool BecomeRunner(Task& task, const ThreadState& thread) {
  // Usually the other slice has just started an operation and is about to end.
  constexpr int kMostYields = 100;
  for (int yields = 0;;) {
    const ThreadState* runner = nullptr;
    if (task.runner.compare_exchange_strong(runner, &thread,
                                            std::memory_order_acquire))
      return true;
    if (runner == &thread) return false;
    if (yields < kMostYields) {
      ++yields;
      std::this_thread::yield();
    } else {
      const NoCancellation destructors_wait_here;
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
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

Task::~Task() {
  while (top != this) top = top->Abandon();
}

ABSL_ATTRIBUTE_NOINLINE Slice::Slice(Task* task) : task_(task) {
  if (task == nullptr) Fatal("Run of a TaskOverrides that was moved from");
  ThreadState& thread = this_thread;
  if (!TablesReach(thread, 0)) GrowTables(0);
  outer_ = thread.task;
  is_outermost_ = BecomeRunner(*task, thread);
  PutInForce(thread, task);
}

ABSL_ATTRIBUTE_NOINLINE Slice::~Slice() {
  ThreadState& thread = this_thread;
  if (thread.task != task_) {
    Fatal(
        "a task was suspended in the middle of a slice; call "
        "TaskOverrides::Run round the code that resumes a task, and use Carry "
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

void DeleteTask::operator()(Task* task) const {
  const Slice last(task);
  task->delete_after_slice = true;
}

KNOBS_INTERNAL_END
