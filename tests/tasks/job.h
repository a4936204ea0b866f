// A small coroutine type that starts when it is resumed or awaited.

#pragma once

#include <coroutine>
#include <exception>
#include <utility>

#include "knobs/coroutine.h"

class Job {
 public:
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct ResumeParent : std::suspend_always {
    std::coroutine_handle<> await_suspend(Handle child) noexcept {
      return child.promise().parent;
    }
  };

  struct promise_type : knobs::CarryOverrides {
    Job get_return_object() { return Job(Handle::from_promise(*this)); }
    auto initial_suspend() { return Carry(std::suspend_always()); }
    auto final_suspend() noexcept { return CarryFinal(ResumeParent()); }
    auto yield_value(int value) {
      yielded = value;
      return Carry(std::suspend_always());
    }
    void return_void() {}
    void unhandled_exception() {
      CarryFinal(std::suspend_always());
      std::rethrow_exception(std::current_exception());
    }

    std::coroutine_handle<> parent = std::noop_coroutine();
    int yielded = 0;
  };

  Job(Job&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  ~Job() {
    if (handle_) handle_.destroy();
  }

  // Returns what the job yielded last.
  int Resume() {
    handle_.resume();
    return handle_.promise().yielded;
  }
  Handle handle() const { return handle_; }

  auto operator co_await() && {
    struct Start : std::suspend_always {
      Handle await_suspend(std::coroutine_handle<> parent) const {
        job.handle_.promise().parent = parent;
        return job.handle_;
      }
      Job& job;
    };
    return Start{{}, *this};
  }

 private:
  explicit Job(Handle handle) : handle_(handle) {}

  Handle handle_;
};
