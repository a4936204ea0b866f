#include "base/warnings.h"

#include <cstdio>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "base/locks.h"

KNOBS_INTERNAL_BEGIN
namespace {

using WarningHandler = std::function<void(std::string_view)>;

struct Warnings {
  std::shared_ptr<const WarningHandler> handler;
  std::set<std::string> given_once;
};

Warnings& GetWarnings() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  static auto* const warnings = new Warnings;
  return *warnings;
}

thread_local int deferring_scopes = 0;
thread_local std::vector<std::string>* deferred_warnings = nullptr;

}  // namespace

void ReplaceWarningHandler(WarningHandler handler) {
  std::shared_ptr<const WarningHandler> shared;
  if (handler) shared = std::make_shared<WarningHandler>(std::move(handler));
  const MutexLock lock(registry_mutex);
  GetWarnings().handler.swap(shared);
}

void Warn(std::string_view message) {
  if (deferring_scopes > 0) {
    if (deferred_warnings == nullptr)
      deferred_warnings = new std::vector<std::string>;
    deferred_warnings->emplace_back(message);
    return;
  }
  std::shared_ptr<const WarningHandler> handler;
  {
    const MutexLock lock(registry_mutex);
    handler = GetWarnings().handler;
  }
  const NoCancellation no_cancellation;
  if (handler != nullptr) return (*handler)(message);
  os::Print(Cat("knobs: warning: ", message, "\n"), stderr).IgnoreError();
}

void WarnOnce(const std::string& message, const std::string& key) {
  {
    const MutexLock lock(registry_mutex);
    if (!GetWarnings().given_once.insert(key.empty() ? message : key).second)
      return;
  }
  Warn(message);
}

DeferWarnings::DeferWarnings() { ++deferring_scopes; }

DeferWarnings::~DeferWarnings() {
  if (--deferring_scopes > 0 || deferred_warnings == nullptr) return;
  const std::unique_ptr<std::vector<std::string>> messages(
      std::exchange(deferred_warnings, nullptr));
  for (const std::string& message : *messages) Warn(message);
}

KNOBS_INTERNAL_END
