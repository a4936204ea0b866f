// A function on a stack of its own. It tells the sanitizers of each switch.

#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "absl/base/config.h"

#ifdef _WIN32

#include <windows.h>
#undef Yield

class Fiber {
 public:
  explicit Fiber(std::function<void(Fiber&)> body) : body_(std::move(body)) {}
  Fiber(const Fiber&) = delete;
  ~Fiber() { DeleteFiber(inside_); }

  // Returns false once the body has returned.
  bool Resume() {
    outside_ = ConvertThreadToFiber(nullptr);
    SwitchToFiber(inside_);
    ConvertFiberToThread();
    return !done_;
  }

  void Yield() { SwitchToFiber(outside_); }

 private:
  static void Start(void* given) {
    Fiber& fiber = *static_cast<Fiber*>(given);
    fiber.body_(fiber);
    fiber.done_ = true;
    fiber.Yield();
  }

  std::function<void(Fiber&)> body_;
  void* const inside_ = CreateFiber(0, &Start, this);
  void* outside_ = nullptr;
  bool done_ = false;
};

#else

#include <ucontext.h>

#ifdef ABSL_HAVE_ADDRESS_SANITIZER
#include <sanitizer/common_interface_defs.h>
#endif
#ifdef ABSL_HAVE_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

class Fiber {
 public:
  explicit Fiber(std::function<void(Fiber&)> body) : body_(std::move(body)) {
    getcontext(&inside_.context);
    inside_.stack = inside_.context.uc_stack.ss_sp = stack_.data();
    inside_.size = inside_.context.uc_stack.ss_size = stack_.size();
    makecontext(&inside_.context, &Start, 0);
#ifdef ABSL_HAVE_THREAD_SANITIZER
    inside_.tsan = __tsan_create_fiber(0);
#endif
  }

  // Returns false once the body has returned.
  bool Resume() {
    starting = this;
    Switch(outside_, inside_);
    return !done_;
  }

  // The compiler must not learn that this may return on another thread.
  [[gnu::noinline]] void Yield() { Switch(inside_, outside_); }

 private:
  struct Side {
    ucontext_t context{};
    const void* stack = nullptr;
    size_t size = 0;
    void* tsan = nullptr;
  };

  static void Start() {
    Fiber& fiber = *starting;
    Arrive(nullptr, fiber.outside_);
    fiber.body_(fiber);
    fiber.done_ = true;
    fiber.Yield();
  }

  static void Switch(Side& from, Side& to) {
    void* fake_stack = nullptr;
#ifdef ABSL_HAVE_ADDRESS_SANITIZER
    __sanitizer_start_switch_fiber(&fake_stack, to.stack, to.size);
#endif
#ifdef ABSL_HAVE_THREAD_SANITIZER
    from.tsan = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(to.tsan, 0);
#endif
    swapcontext(&from.context, &to.context);
    Arrive(fake_stack, to);
  }

  static void Arrive([[maybe_unused]] void* fake_stack,
                     [[maybe_unused]] Side& from) {
#ifdef ABSL_HAVE_ADDRESS_SANITIZER
    __sanitizer_finish_switch_fiber(fake_stack, &from.stack, &from.size);
#endif
  }

  static inline thread_local Fiber* starting = nullptr;

  std::function<void(Fiber&)> body_;
  std::vector<char> stack_ = std::vector<char>(size_t{512} << 10U);
  Side inside_;
  Side outside_;
  bool done_ = false;
};

#endif
