// Requests as asio coroutines on a pool of threads. Each sees its own overrides
// wherever it resumes, because its executor runs every step in its
// TaskOverrides.

// An old asio does not notice that clang has C++20's coroutines.
#define ASIO_HAS_CO_AWAIT 1
#define ASIO_HAS_STD_COROUTINE 1

#include <chrono>
#include <iostream>
#include <memory>
#include <string>
#include <typeinfo>
#include <utility>

#include "absl/strings/str_cat.h"
#include "asio/any_io_executor.hpp"
#include "asio/awaitable.hpp"
#include "asio/co_spawn.hpp"
#include "asio/detached.hpp"
#include "asio/post.hpp"
#include "asio/steady_timer.hpp"
#include "asio/this_coro.hpp"
#include "asio/thread_pool.hpp"
#include "asio/use_awaitable.hpp"
#include "knobs/context.h"

KNOBS_OPTION(std::string, app_tenant, "nobody", "Whom the work is for.");

namespace {

// Runs everything that it is given as a slice of one task.
class TaskExecutor {
 public:
  TaskExecutor(asio::any_io_executor inner,
               std::shared_ptr<knobs::TaskOverrides> task)
      : inner_(std::move(inner)), task_(std::move(task)) {}

  const asio::any_io_executor& inner() const { return inner_; }

  // This never calls `fn` at once. Two tasks that dispatched to each other from
  // two threads would each wait for the other's slice to end.
  template <typename Fn>
  void execute(Fn fn) const {
    asio::post(inner_,
               [task = task_, fn = std::move(fn)]() mutable { task->Run(fn); });
  }

  // The rest passes asio's properties through.
  template <typename Property>
  auto query(const Property& property) const
      -> decltype(asio::query(std::declval<const asio::any_io_executor&>(),
                              property)) {
    return asio::query(inner_, property);
  }
  template <typename Property>
  requires asio::can_require_v<const asio::any_io_executor&, Property>
      TaskExecutor require(const Property& property) const {
    return TaskExecutor(asio::require(inner_, property), task_);
  }
  template <typename Property>
  requires asio::can_prefer_v<const asio::any_io_executor&, Property>
      TaskExecutor prefer(const Property& property) const {
    return TaskExecutor(asio::prefer(inner_, property), task_);
  }
  bool operator==(const TaskExecutor& other) const noexcept = default;

 private:
  asio::any_io_executor inner_;
  std::shared_ptr<knobs::TaskOverrides> task_;
};

// Like asio::co_spawn, but makes the coroutine a task of its own, which starts
// from the caller's overrides. Use it for every coroutine that runs beside its
// parent: with the parent's executor as it is, the two would be one task.
template <typename T, typename Token>
auto Spawn(asio::any_io_executor executor, asio::awaitable<T> body,
           Token token) {
  if (executor.target_type() == typeid(TaskExecutor))
    executor = asio::any_io_executor(executor.target<TaskExecutor>()->inner());
  const asio::any_io_executor own =
      TaskExecutor(executor, std::make_shared<knobs::TaskOverrides>());
  return asio::co_spawn(own, std::move(body), std::move(token));
}

void Log(const std::string& who) {
  std::cout << absl::StrCat(who, " works for ", app_tenant.Get(), "\n");
}

asio::awaitable<void> Serve(std::string tenant, asio::thread_pool& pool) {
  const knobs::Override guard(app_tenant, tenant);
  asio::steady_timer timer(pool);
  for (int step = 0; step < 3; ++step) {
    asio::post(pool, [] { Log("the loop"); });
    timer.expires_after(std::chrono::milliseconds(step));
    co_await timer.async_wait(asio::use_awaitable);
    Log("request " + tenant);
  }
}

asio::awaitable<void> Accept(asio::thread_pool& pool) {
  const asio::any_io_executor executor = co_await asio::this_coro::executor;
  for (const char* tenant : {"a", "b", "c"}) {
    Spawn(executor, Serve(tenant, pool), asio::detached);
    co_await asio::post(executor, asio::use_awaitable);
    Log("the loop");
  }
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  asio::thread_pool pool(2);
  Spawn(pool.get_executor(), Accept(pool), asio::detached);
  pool.join();
}
