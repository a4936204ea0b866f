// Keeps a callback, rule, listener or watcher in force for as long as it lives.
//
//   knobs::Subscription watch = app_level.OnChange([](int level) { ... });
//   watch = {};  // The callback is not called again.

// IWYU pragma: private, include "knobs/define.h"

#pragma once

#include <memory>
#include <utility>

#include "knobs/internal/handle.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

// Destroying a subscription, or assigning to it, ends it. Ending it waits for a
// call that is running on another thread, so you may then free whatever the
// function captured. It does not wait for a call that is waiting for this
// thread in turn, nor from inside the call.
class [[nodiscard]] Subscription {
 public:
  Subscription() = default;
  Subscription(Subscription&& other) noexcept = default;
  Subscription& operator=(Subscription&& other) noexcept = default;

 private:
  friend internal::Access;
  explicit Subscription(std::shared_ptr<void> rep) : rep_(std::move(rep)) {}

  std::shared_ptr<void> rep_;  // Its deleter ends the subscription.
};

KNOBS_INTERNAL_END_PUBLIC
