#include "base/libraries.h"

#include <atomic>
#include <optional>
#include <utility>

#include "base/os/os.h"

KNOBS_INTERNAL_BEGIN
namespace {

struct KeptModule {
  os::Module module;
  std::atomic<KeptModule*> next{nullptr};
};

std::atomic<KeptModule*> kept_modules{nullptr};  // Oldest first.

// knobs itself must stay loaded, because the registry and the threads' cleanups
// outlive any one plugin that uses it.
KNOBS_INTERNAL_ON_LOAD(KeepProgramAndCore) {
  KeepLoaded(nullptr);
  KeepLoaded(&kept_modules);
}

}  // namespace

void KeepLoaded(const void* address) {
  if (StaysLoaded(address)) return;
  std::optional<os::Module> module = os::FindModule(address);
  if (!module.has_value()) return;
  if (!module->file.empty()) os::Pin(*module);
  auto* const kept = new KeptModule{*std::move(module)};
  std::atomic<KeptModule*>* link = &kept_modules;
  for (KeptModule* next = nullptr; !link->compare_exchange_strong(next, kept);
       next = nullptr) {
    link = &next->next;
  }
}

std::string LibraryOf(const void* address) {
  const std::string file = os::FindModule(address).value_or(os::Module()).file;
  return !file.empty() ? file : "the program";
}

bool StaysLoaded(const void* address) {
  const KeptModule* kept = kept_modules.load(std::memory_order_acquire);
  while (kept != nullptr && !kept->module.Holds(address)) {
    kept = kept->next.load(std::memory_order_acquire);
  }
  return kept != nullptr;
}

KNOBS_INTERNAL_END
