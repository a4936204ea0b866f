// Requests as asio coroutines on a pool of threads. Each sees its own overrides
// wherever it resumes, because its executor runs every step in its
// TaskOverrides.

#include <chrono>
#include <iostream>
#include <memory>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "asio/any_io_executor.hpp"
#include "asio/awaitable.hpp"
#include "asio/co_spawn.hpp"
#include "asio/detached.hpp"
#include "asio/post.hpp"
#include "asio/steady_timer.hpp"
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

  template <typename Fn>
  void execute(Fn fn) const {
    inner_.execute(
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

}  // namespace

int main() {
  asio::thread_pool pool(2);
  for (const char* tenant : {"a", "b", "c"}) {
    // Each coroutine needs a TaskOverrides of its own.
    const asio::any_io_executor executor = TaskExecutor(
        pool.get_executor(), std::make_shared<knobs::TaskOverrides>());
    asio::co_spawn(executor, Serve(tenant, pool), asio::detached);
  }
  pool.join();
}
