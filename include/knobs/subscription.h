// The handle that keeps a callback or a rule in force.

// IWYU pragma: private, include "knobs/option.h"

#ifndef KNOBS_SUBSCRIPTION_H_
#define KNOBS_SUBSCRIPTION_H_

#include <functional>
#include <memory>

#include "knobs/internal/codec.h"
#include "knobs/internal/handle.h"

namespace knobs {
namespace internal {
class Cancellable;
}  // namespace internal

// Destroying a subscription, or assigning to it, ends it. That waits for a call
// that is running on another thread, so whatever the function captured may be
// freed next. From inside the call itself it returns at once.
class [[nodiscard]] Subscription {
 public:
  Subscription();
  Subscription(Subscription&& other) noexcept;
  Subscription& operator=(Subscription&& other) noexcept;
  ~Subscription();

 private:
  friend internal::Access;
  explicit Subscription(std::shared_ptr<internal::Cancellable> rep);

  std::shared_ptr<internal::Cancellable> rep_;
};

namespace internal {
Subscription Subscribe(Entry& entry, std::function<void(Word)> callback);
}  // namespace internal
}  // namespace knobs

#endif  // KNOBS_SUBSCRIPTION_H_
