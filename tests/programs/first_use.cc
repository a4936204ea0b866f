// Threads that meet while options are used for the first time. That happens
// once in a process, so the argument picks one case. A wrong lock shows as a
// hang.

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "knobs/config.h"

namespace {

std::atomic<int> arrived = 0;

// Returns 0 once `count` calls have been made, counting this one.
int Meet(int count = 2) {
  ++arrived;
  while (arrived < count) std::this_thread::yield();
  return 0;
}

void InParallel(const std::function<void()>& a,
                const std::function<void()>& b) {
  std::thread other(a);
  b();
  other.join();
}

int LocalStatic();
int ReadRight();
int ReadPong();
std::atomic<int> evaluations = 0;

}  // namespace

KNOBS_OPTION(int, use_plain, 7, "");
KNOBS_OPTION(int, use_static, Meet() + LocalStatic(), "");
KNOBS_OPTION(int, use_slow, (Meet(), Meet(4) + 1), "");
KNOBS_OPTION(int, use_low, 1, "");
KNOBS_OPTION(int, use_high, 1, "");
KNOBS_OPTION(
    int, use_between, 1, "", .check = [](int) {
      const int high = use_high.Get();
      Meet();
      Meet(4);
      return use_low.Get() <= high ? absl::OkStatus() : absl::InternalError("");
    });
KNOBS_OPTION(int, use_counted, Meet(5) + (usleep(10'000), ++evaluations), "");
KNOBS_OPTION(int, use_left, Meet() + ReadRight(), "");
KNOBS_OPTION(int, use_right, Meet() + use_left.Get(), "");
KNOBS_OPTION(
    int, use_ping, 1, "", .check = [](int) {
      return Meet() + ReadPong() == 2 ? absl::OkStatus()
                                      : absl::InternalError("");
    });
KNOBS_OPTION(
    int, use_pong, 2, "", .check = [](int) {
      return Meet() + use_ping.Get() == 1 ? absl::OkStatus()
                                          : absl::InternalError("");
    });
KNOBS_OPTION(
    int, use_port, 1, "",
    .check =
        [](int port) {
          if (port == 2) {
            Meet();
            Meet(4);
          }
          return absl::OkStatus();
        },
    .mutability = knobs::Mutability::kStartup);

namespace {

int LocalStatic() {
  static const int kValue = Meet() + use_plain.Get();
  return kValue;
}
int ReadRight() { return use_right.Get(); }
int ReadPong() { return use_pong.Get(); }

// A default needs a local static, which another thread is initialising from
// another option.
void DefaultNeedsAStatic() {
  std::thread other([] { (void)use_static.Get(); });
  while (arrived == 0) std::this_thread::yield();
  std::cout << LocalStatic();
  other.join();
  std::cout << " " << use_static.Get();
}

void WriteDuringADefault() {
  InParallel([] { (void)use_slow.Get(); },
             [] {
               Meet();
               std::cout << use_plain.Set(8) << " " << use_plain.Get();
               Meet(4);
             });
}

void ManyFirstReaders() {
  std::atomic<int> sum = 0;
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      ++arrived;
      sum += use_counted.Get();
    });
  }
  for (std::thread& thread : threads) thread.join();
  std::cout << evaluations << " " << sum;
}

void CycleAcrossThreads() {
  InParallel([] { (void)use_left.Get(); }, [] { (void)use_right.Get(); });
}

void ChecksReadEachOther() {
  InParallel([] { (void)use_ping.Get(); }, [] { (void)use_pong.Get(); });
  std::cout << use_ping.Get() << " " << use_pong.Get();
}

// The read does not wait for the writer, so it latches the old value.
void LatchDuringACheck() {
  absl::Status status;
  InParallel([&] { status = use_port.Set(2); },
             [] {
               Meet();
               std::cout << use_port.Get() << " ";
               Meet(4);
             });
  std::cout << use_port.Get() << " " << absl::StatusCodeToString(status.code());
}

// The first check reads one option before the commit and one after it.
void CommitDuringAFirstCheck() {
  InParallel([] { (void)use_between.Get(); },
             [] {
               Meet();
               std::cout << knobs::Config::Global().Commit(
                   knobs::Transaction().Set(use_low, 5).Set(use_high, 5));
               Meet(4);
             });
  std::cout << " " << use_between.Get();
}

// The child evaluates the default itself, as its evaluator was left behind.
void ForkDuringADefault() {
  std::thread other([] { (void)use_slow.Get(); });
  Meet();
  while (arrived < 3) std::this_thread::yield();
  if (fork() == 0) {
    alarm(60);
    std::cout << "child: " << use_slow.Get() << " " << use_plain.Get() << "\n"
              << std::flush;
    _exit(0);
  }
  wait(nullptr);
  Meet(4);
  other.join();
}

}  // namespace

int main(int /*argc*/, char** argv) {
  alarm(60);
  const std::map<std::string, void (*)()> cases = {
      {"static", &DefaultNeedsAStatic}, {"write", &WriteDuringADefault},
      {"once", &ManyFirstReaders},      {"cycle", &CycleAcrossThreads},
      {"checks", &ChecksReadEachOther}, {"straddle", &CommitDuringAFirstCheck},
      {"latch", &LatchDuringACheck},    {"fork", &ForkDuringADefault}};
  cases.at(argv[1])();
}
