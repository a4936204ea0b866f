// This file is optimised, and built both into a program and into a shared
// library, because each finds thread-local storage in its own way.

#include "moving_tasks.h"

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "fiber.h"
#include "job.h"

KNOBS_OPTION(int, moving_n, -1, "", .in_fingerprint = true);
KNOBS_OPTION(int, moving_scoped, -1, "");
KNOBS_OPTION(std::string, moving_text, "none", "");

namespace {

constexpr int kRequests = 8;
constexpr int kRounds = 50;

[[gnu::noinline]] void Check(bool ok, int line = __builtin_LINE()) {
  if (ok) return;
  std::fprintf(stderr, "The check on line %d failed.\n", line);
  std::abort();
}

// Two threads that have overrides of their own.
class Loops {
 public:
  // Runs `work` on the thread that this is not.
  void Post(std::function<void()> work) {
    const std::lock_guard lock(mutex_);
    queues_[std::this_thread::get_id() == first_ ? 1 : 0].push_back(
        std::move(work));
    ++unfinished_;
    ++posted_;
    changed_.notify_all();
  }

  // Returns the number of posts, less each request's first.
  int Run() {
    std::thread second([this] { Serve(1); });
    Serve(0);
    second.join();
    return posted_ - kRequests;
  }

 private:
  void Serve(size_t index) {
    const int own = 1000 + static_cast<int>(index);
    const knobs::Override guard(moving_n, own);
    const uint64_t key = knobs::Fingerprint();
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(
          lock, [&] { return unfinished_ == 0 || !queues_[index].empty(); });
      if (unfinished_ == 0) return;
      const std::function<void()> work = std::move(queues_[index].front());
      queues_[index].pop_front();
      lock.unlock();
      work();
      Check(moving_n.Get() == own && knobs::Fingerprint() == key);
      Check(moving_scoped.Get() == -1 && *moving_text.View() == "none");
      lock.lock();
      --unfinished_;
      changed_.notify_all();
    }
  }

  const std::thread::id first_ = std::this_thread::get_id();
  std::mutex mutex_;
  std::condition_variable changed_;
  std::array<std::deque<std::function<void()>>, 2> queues_;
  int unfinished_ = 0;
  int posted_ = 0;
};

// The whole request is in one function, where the compiler could share one
// thread's address among all of its reads and guards. A round suspends an odd
// number of times, so each line runs on both threads.
#define REQUEST(suspend)                                                       \
  const std::string name = std::to_string(id);                                 \
  const knobs::ScopedContext scope(*knobs::Context().With(moving_scoped, id)); \
  const knobs::Override number(moving_n, id);                                  \
  const uint64_t key = knobs::Fingerprint();                                   \
  for (int round = 0; round < kRounds; ++round) {                              \
    const knobs::Override text(moving_text, name);                             \
    const auto view = moving_text.View();                                      \
    suspend;                                                                   \
    {                                                                          \
      const knobs::Override inner(moving_n, 100 + id);                         \
      Check(moving_n.Get() == 100 + id);                                       \
      suspend;                                                                 \
      Check(moving_n.Get() == 100 + id && knobs::Fingerprint() != key);        \
    }                                                                          \
    suspend;                                                                   \
    Check(moving_n.Get() == id && knobs::Fingerprint() == key);                \
    Check(moving_scoped.Get() == id);                                          \
    Check(*view == name && *moving_text.View() == name);                       \
    Check(knobs::Context::Current().Get(moving_text) == name);                 \
  }

// Compilers are the most likely to keep the address in a loop as small as this.
[[gnu::noinline, gnu::flatten]] void ReadInATightLoop(int id, Fiber& fiber) {
  const knobs::Override number(moving_n, id);
  for (int round = 0; round < kRounds; ++round) {
    const knobs::Override inner(moving_scoped, round);
    Check(moving_n.Get() == id);
    fiber.Yield();
    Check(moving_n.Get() == id && moving_scoped.Get() == round);
  }
}

[[gnu::flatten]] void FiberRequest(int id, Fiber& fiber) {
  ReadInATightLoop(id, fiber);
  REQUEST(fiber.Yield())
}

struct FiberTask {
  explicit FiberTask(int id)
      : fiber([id](Fiber& self) { FiberRequest(id, self); }) {}

  void Post(Loops& loops) {
    loops.Post([this, &loops] {
      if (overrides.Run([this] { return fiber.Resume(); })) Post(loops);
    });
  }

  Fiber fiber;
  knobs::TaskOverrides overrides;
};

// The other thread may resume the coroutine before await_suspend returns.
struct Move : std::suspend_always {
  void await_suspend(std::coroutine_handle<> handle) const {
    loops.Post(handle);
  }
  Loops& loops;
};

Job CoroutineRequest(int id, Loops& loops) {
  REQUEST((co_await Move{{}, loops}))
}

int RunMovingFibers() {
  Loops loops;
  std::deque<FiberTask> tasks;
  for (int id = 0; id < kRequests; ++id) tasks.emplace_back(id).Post(loops);
  return loops.Run();
}

int RunMovingCoroutines() {
  Loops loops;
  std::deque<Job> jobs;
  for (int id = 0; id < kRequests; ++id)
    loops.Post(jobs.emplace_back(CoroutineRequest(id, loops)).handle());
  return loops.Run();
}

}  // namespace

int RunMovingTasks() {
  const int fibers = RunMovingFibers();
  const int coroutines = RunMovingCoroutines();
  std::printf("Fibers moved %d times, and coroutines %d.\n", fibers,
              coroutines);
  return fibers == 1600 && coroutines == 1200 ? 0 : 1;
}
