// Callbacks and rules: what a Subscription keeps in force.

#ifndef KNOBS_SRC_REGISTRY_SUBSCRIBER_H_
#define KNOBS_SRC_REGISTRY_SUBSCRIBER_H_

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <thread>
#include <utility>

#include "absl/status/status.h"
#include "knobs/transaction.h"
#include "registry/entry.h"

namespace knobs::internal {

class Cancellable {
 public:
  virtual ~Cancellable() = default;

  // On return the function is destroyed, unless this is a call from inside it.
  virtual void Cancel() = 0;
};

struct Rule final : Cancellable {
  using Function = std::function<absl::Status(const Values&)>;

  Rule(std::string_view rule_name, Function rule)
      : name(rule_name),
        function(std::make_shared<const Function>(std::move(rule))) {}

  void Cancel() override;

  const std::string name;
  std::shared_ptr<const Function> function;  // Under the registry's lock.
};

class Subscriber final : public Cancellable {
 public:
  using Callback = std::function<void(Word)>;

  Subscriber(Entry& entry, Callback callback)
      : entry_(entry),
        callback_(std::make_shared<const Callback>(std::move(callback))) {}

  // Brings the callback up to date with the option. If a call is running, its
  // thread does that next and this returns at once.
  void Notify();

  void Cancel() override;

 private:
  Entry& entry_;
  BoxPtr delivered_;  // The caller's alone.

  std::mutex mutex_;
  std::condition_variable idle_;
  std::shared_ptr<const Callback> callback_;  // Null once cancelled.
  std::thread::id caller_;
  bool stale_ = false;
};

// If callbacks throw, the rest are still called, and the first exception goes
// on to the writer.
void NotifyAll(std::span<const std::shared_ptr<Subscriber>> subscribers);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_REGISTRY_SUBSCRIBER_H_
