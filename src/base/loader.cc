#include "base/loader.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <atomic>
#include <cstdint>

KNOBS_INTERNAL_BEGIN
namespace {

// The addresses of the program or of one shared library.
struct Module {
  bool Holds(const void* address) const {
    const auto number = reinterpret_cast<uintptr_t>(address);
    return start <= number && number < end;
  }

  uintptr_t start = UINTPTR_MAX;
  uintptr_t end = 0;
  const char* file = "";  // Empty for the program.
};

struct KeptModule {
  Module module;
  std::atomic<KeptModule*> next{nullptr};
};

std::atomic<KeptModule*> kept_modules{nullptr};  // Oldest first.

struct Search {
  const void* address;  // Null to find the program.
  Module found{};
};

int Visit(dl_phdr_info* info, size_t /*size*/, void* state) {
  Search& search = *static_cast<Search*>(state);
  Module& module = search.found = {};
  module.file = info->dlpi_name;
  for (size_t i = 0; i < info->dlpi_phnum; ++i) {
    const auto& header = info->dlpi_phdr[i];
    if (header.p_type != PT_LOAD) continue;
    const uintptr_t start = info->dlpi_addr + header.p_vaddr;
    module.start = std::min(module.start, start);
    module.end = std::max<uintptr_t>(module.end, start + header.p_memsz);
  }
  return static_cast<int>(search.address == nullptr
                              ? *module.file == '\0'
                              : module.Holds(search.address));
}

// knobs itself must stay loaded, because the registry and the threads' cleanups
// outlive any one plugin that uses it.
[[gnu::constructor(101)]] void KeepProgramAndKnobs() {
  KeepLoaded(nullptr);
  KeepLoaded(&kept_modules);
}

}  // namespace

void KeepLoaded(const void* address) {
  Search search = {address};
  if (StaysLoaded(address) || dl_iterate_phdr(&Visit, &search) == 0) return;
  if (*search.found.file != '\0') {
    dlopen(search.found.file, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
  auto* const kept = new KeptModule{search.found};
  std::atomic<KeptModule*>* link = &kept_modules;
  for (KeptModule* next = nullptr; !link->compare_exchange_strong(next, kept);
       next = nullptr) {
    link = &next->next;
  }
}

bool StaysLoaded(const void* address) {
  const KeptModule* kept = kept_modules.load(std::memory_order_acquire);
  while (kept != nullptr && !kept->module.Holds(address)) {
    kept = kept->next.load(std::memory_order_acquire);
  }
  return kept != nullptr;
}

KNOBS_INTERNAL_END
