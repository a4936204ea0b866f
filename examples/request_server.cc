// A server on a thread pool. Each request may override some options; those
// reach its subtasks and no other request, and results are cached by
// fingerprint. Each argument is one request:
//
//   request_server power=2 power=3,terms=10 power=2,trace=on workers=1

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <future>
#include <iostream>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "knobs/knobs.h"

KNOBS_OPTION(int, sum_power, 1, "Add up this power of 1, 2, 3...", .min = 0,
             .max = 4, .in_fingerprint = true);
KNOBS_OPTION(int, sum_terms, 100, "How many terms.", .min = 1, .max = 1000,
             .in_fingerprint = true);
KNOBS_OPTION(bool, sum_trace, false, "Add the overrides to the reply.");
KNOBS_OPTION(int, sum_workers, 3, "Threads in each pool.", .min = 1,
             .mutability = knobs::Mutability::kStartup);

namespace {

class Pool {
 public:
  Pool() {
    for (int i = 0; i < sum_workers.Get(); ++i) {
      threads_.emplace_back([this] { Work(); });
    }
  }

  ~Pool() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    ready_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  // The one line that a pool needs: Bind carries the caller's overrides.
  template <typename Fn>
  auto Submit(Fn fn) {
    std::packaged_task<decltype(fn())()> task(knobs::Bind(std::move(fn)));
    auto result = task.get_future();
    const std::lock_guard lock(mutex_);
    queue_.emplace_back(std::move(task));
    ready_.notify_one();
    return result;
  }

 private:
  void Work() {
    std::unique_lock lock(mutex_);
    while (true) {
      ready_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
      if (queue_.empty()) return;
      std::packaged_task<void()> task = std::move(queue_.front());
      queue_.pop_front();
      lock.unlock();
      task();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable ready_;
  bool stopping_ = false;
  std::deque<std::packaged_task<void()>> queue_;
  std::vector<std::thread> threads_;
};

// A subtask: every second term, from `first`.
int64_t SumFrom(int first) {
  int64_t sum = 0;
  for (int i = first; i <= sum_terms.Get(); i += 2) {
    int64_t term = 1;
    for (int p = 0; p < sum_power.Get(); ++p) term *= i;
    sum += term;
  }
  return sum;
}

absl::StatusOr<knobs::Context> ParseRequest(const std::string& request) {
  absl::StatusOr<knobs::Context> context = knobs::Context();
  for (const absl::string_view field :
       absl::StrSplit(request, ',', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> setting =
        absl::StrSplit(field, absl::MaxSplits('=', 1));
    context = context->WithText("sum_" + setting.first, setting.second,
                                {"sum_power", "sum_terms", "sum_trace"});
    if (!context.ok()) break;
  }
  return context;
}

class Server {
 public:
  std::future<std::string> Accept(std::string request) {
    return handlers_.Submit(
        [this, request = std::move(request)] { return Handle(request); });
  }

  int computed() {
    const std::lock_guard lock(mutex_);
    return static_cast<int>(cache_.size());
  }

 private:
  using Parts =
      std::pair<std::shared_future<int64_t>, std::shared_future<int64_t>>;

  std::string Handle(const std::string& request) {
    const absl::StatusOr<knobs::Context> context = ParseRequest(request);
    if (!context.ok()) return context.status().ToString();
    const knobs::ScopedContext scope(*context);
    const auto [odd, even] = Lookup();
    return absl::StrCat(odd.get() + even.get(),
                        sum_trace.Get() ? " with " + context->ToString() : "");
  }

  Parts Lookup() {
    const std::lock_guard lock(mutex_);
    const auto [cached, missing] = cache_.try_emplace(knobs::Fingerprint());
    if (missing) {
      cached->second = {workers_.Submit([] { return SumFrom(1); }),
                        workers_.Submit([] { return SumFrom(2); })};
    }
    return cached->second;
  }

  std::mutex mutex_;
  std::map<uint64_t, Parts> cache_;
  Pool workers_;
  Pool handlers_;  // Apart, because a handler waits for its subtasks.
};

}  // namespace

int main(int argc, char** argv) {
  const std::vector<char*> requests = knobs::ParseCommandLine(argc, argv);
  Server server;
  std::vector<std::future<std::string>> replies(requests.size());
  for (size_t i = 1; i < requests.size(); ++i)
    replies[i] = server.Accept(requests[i]);
  for (size_t i = 1; i < requests.size(); ++i) {
    std::cout << "[" << requests[i] << "] " << replies[i].get() << "\n";
  }
  std::cout << "computed " << server.computed() << " results\n";
}
