#include "registry/subscriber.h"

#include <exception>
#include <vector>

#include "knobs/subscription.h"
#include "registry/registry.h"
#include "registry/resolve.h"
#include "value/type.h"

namespace knobs {
namespace internal {
namespace {

// Puts off an exception until the work that must follow it is done.
class DeferredThrow {
 public:
  template <typename Fn>
  void Run(Fn fn) {
#ifdef __cpp_exceptions
    try {
      fn();
    } catch (...) {
      // Null while a thread is being cancelled, which cannot be put off.
      if (std::current_exception() == nullptr) throw;
      if (first_ == nullptr) first_ = std::current_exception();
    }
#else
    fn();
#endif
  }

  void Finish() const {
    if (first_ != nullptr) std::rethrow_exception(first_);
  }

 private:
  std::exception_ptr first_;
};

}  // namespace

void Rule::Cancel() {
  std::shared_ptr<const Function> destroyed_after_unlocking;
  const RegistryLock lock;
  destroyed_after_unlocking.swap(function);
  std::erase_if(GetRegistry().rules,
                [this](const auto& rule) { return rule.get() == this; });
}

void Subscriber::Notify() {
  std::unique_lock lock(mutex_);
  stale_ = true;
  if (caller_ != std::thread::id()) return;
  caller_ = std::this_thread::get_id();
  DeferredThrow thrown;
  while (callback_ != nullptr && std::exchange(stale_, false)) {
    std::shared_ptr<const Callback> callback = callback_;
    lock.unlock();
    BoxPtr box = entry_.CopyCurrent();
    if (delivered_ == nullptr || !SameValue(delivered_->value, box->value)) {
      delivered_ = std::move(box);
      const Scope no_overrides;
      thrown.Run([&] { (*callback)(delivered_->word); });
    }
    callback.reset();
    lock.lock();
  }
  caller_ = std::thread::id();
  idle_.notify_all();
  lock.unlock();
  thrown.Finish();
}

void Subscriber::Cancel() {
  {
    const RegistryLock lock;
    std::erase_if(entry_.subscribers,
                  [this](const auto& other) { return other.get() == this; });
  }
  std::shared_ptr<const Callback> destroyed_after_unlocking;
  std::unique_lock lock(mutex_);
  destroyed_after_unlocking.swap(callback_);
  idle_.wait(lock, [this] {
    return caller_ == std::thread::id() ||
           caller_ == std::this_thread::get_id();
  });
}

void NotifyAll(std::span<const std::shared_ptr<Subscriber>> subscribers) {
  DeferredThrow thrown;
  for (const auto& subscriber : subscribers) {
    thrown.Run([&] { subscriber->Notify(); });
  }
  thrown.Finish();
}

Subscription Subscribe(Entry& entry, std::function<void(Word)> callback) {
  const auto subscriber =
      std::make_shared<Subscriber>(entry, std::move(callback));
  auto subscription = Access::Make<Subscription>(subscriber);
  {
    const RegistryLock lock;
    Resolve(entry);
    entry.subscribers.push_back(subscriber);
  }
  subscriber->Notify();
  return subscription;
}

}  // namespace internal

Subscription::Subscription() = default;

Subscription::Subscription(std::shared_ptr<internal::Cancellable> rep)
    : rep_(std::move(rep)) {}

Subscription::Subscription(Subscription&& other) noexcept = default;

Subscription& Subscription::operator=(Subscription&& other) noexcept {
  Subscription ended(std::move(other));
  rep_.swap(ended.rep_);
  return *this;
}

Subscription::~Subscription() {
  if (rep_ != nullptr) rep_->Cancel();
}

}  // namespace knobs
