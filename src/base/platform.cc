#include "base/platform.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <list>

#ifdef __APPLE__
#include <crt_externs.h>
#include <mach-o/loader.h>
#else
#include <link.h>
#endif

KNOBS_INTERNAL_BEGIN
namespace {

// The addresses of the program or of one shared library.
struct Module {
  bool Holds(const void* address) const {
    const auto number = reinterpret_cast<uintptr_t>(address);
    return start <= number && number < end;
  }
  void Add(uintptr_t segment, uintptr_t size) {
    start = std::min(start, segment);
    end = std::max(end, segment + size);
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

// FindModule returns the module that holds `address`, or the program for null.
#ifdef __APPLE__

std::optional<Module> FindModule(const void* address) {
  Dl_info info = {};
  if (dladdr(address ? address : _NSGetMachExecuteHeader(), &info) == 0)
    return std::nullopt;
  const auto* header = static_cast<const mach_header_64*>(info.dli_fbase);
  const char* next = reinterpret_cast<const char*>(header + 1);
  Module linked;  // The addresses before the loader moved the module.
  for (uint32_t i = 0; i < header->ncmds; ++i) {
    const auto* command = reinterpret_cast<const load_command*>(next);
    next += command->cmdsize;
    if (command->cmd != LC_SEGMENT_64) continue;
    const auto* segment = reinterpret_cast<const segment_command_64*>(command);
    // A program's first segment only keeps the low addresses unmapped.
    if (segment->initprot != 0) linked.Add(segment->vmaddr, segment->vmsize);
  }
  // The header is at the start of the lowest segment.
  const auto start = reinterpret_cast<uintptr_t>(header);
  return Module{start, start + (linked.end - linked.start),
                header->filetype == MH_EXECUTE ? "" : info.dli_fname};
}

#else

struct Search {
  const void* address;
  Module found{};
};

int Visit(dl_phdr_info* info, size_t /*size*/, void* state) {
  Search& search = *static_cast<Search*>(state);
  Module& module = search.found = {};
  module.file = info->dlpi_name;
  for (size_t i = 0; i < info->dlpi_phnum; ++i) {
    const auto& header = info->dlpi_phdr[i];
    if (header.p_type == PT_LOAD)
      module.Add(info->dlpi_addr + header.p_vaddr, header.p_memsz);
  }
  return static_cast<int>(search.address == nullptr
                              ? *module.file == '\0'
                              : module.Holds(search.address));
}

std::optional<Module> FindModule(const void* address) {
  Search search = {address};
  if (dl_iterate_phdr(&Visit, &search) == 0) return std::nullopt;
  return search.found;
}

#endif

// knobs itself must stay loaded, because the registry and the threads' cleanups
// outlive any one plugin that uses it.
[[gnu::constructor(101)]] void KeepProgramAndKnobs() {
  KeepLoaded(nullptr);
  KeepLoaded(&kept_modules);
}

}  // namespace

void KeepLoaded(const void* address) {
  if (StaysLoaded(address)) return;
  const std::optional<Module> module = FindModule(address);
  if (!module.has_value()) return;
  // Without RTLD_LOCAL, macOS would make the library's symbols global.
  if (*module->file != '\0')
    dlopen(module->file, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD | RTLD_NODELETE);
  auto* const kept = new KeptModule{*module};
  std::atomic<KeptModule*>* link = &kept_modules;
  for (KeptModule* next = nullptr; !link->compare_exchange_strong(next, kept);
       next = nullptr) {
    link = &next->next;
  }
}

std::string LibraryOf(const void* address) {
  const char* file = FindModule(address).value_or(Module()).file;
  return *file != '\0' ? file : "the program";
}

bool StaysLoaded(const void* address) {
  const KeptModule* kept = kept_modules.load(std::memory_order_acquire);
  while (kept != nullptr && !kept->module.Holds(address)) {
    kept = kept->next.load(std::memory_order_acquire);
  }
  return kept != nullptr;
}

void ForEachVariable(
    absl::FunctionRef<void(std::string_view name, std::string_view text)> use) {
#ifdef __APPLE__  // There, only a program may refer to `environ`.
  char** const environ = *_NSGetEnviron();
#endif
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    const size_t equals = assignment.find('=');
    if (equals == std::string_view::npos) continue;
    use(assignment.substr(0, equals), assignment.substr(equals + 1));
  }
}

std::optional<std::string> GetVariable(const std::string& name) {
  const char* text = std::getenv(name.c_str());
  if (text == nullptr) return std::nullopt;
  return text;
}

absl::Status SetVariable(const std::string& name,
                         const std::optional<std::string>& text) {
  const int result = text.has_value() ? setenv(name.c_str(), text->c_str(), 1)
                                      : unsetenv(name.c_str());
  return result == 0 ? absl::OkStatus() : ErrnoStatus();
}

std::vector<std::string> VariableNames() {
  std::vector<std::string> names;
  ForEachVariable([&](std::string_view name, std::string_view /*text*/) {
    names.emplace_back(name);
  });
  return names;
}

namespace {

struct Visibility {
  std::unordered_map<std::string, std::optional<std::string>> hidden_texts;
};

// Newest first. As with setenv, no other thread may use it while it changes.
std::list<Visibility>* visibilities = nullptr;

std::shared_ptr<const void> AddVisibility(Visibility visibility) {
  if (visibilities == nullptr) visibilities = new std::list<Visibility>;
  const auto place =
      visibilities->insert(visibilities->begin(), std::move(visibility));
  return {nullptr,
          [place](const void* /*unused*/) { visibilities->erase(place); }};
}

bool IsHiddenVariable(const std::string& name) {
  for (const auto& [hidden_texts] : *visibilities) {
    const auto found = hidden_texts.find(name);
    if (found != hidden_texts.end()) return found->second == GetVariable(name);
  }
  return false;
}

}  // namespace

std::shared_ptr<const void> HideVariables() {
  Visibility all;
  ForEachVariable([&](std::string_view name, std::string_view text) {
    all.hidden_texts.emplace(name, text);
  });
  return AddVisibility(std::move(all));
}

std::shared_ptr<const void> ShowVariable(const std::string& name) {
  return AddVisibility({{{name, std::nullopt}}});
}

std::optional<std::string> Variables::Get(const std::string& name) {
  if (visibilities != nullptr && IsHiddenVariable(name)) return std::nullopt;
  constexpr int kMostWalks = 64;
  if (copy_ == nullptr) {
    if (++lookups_ <= kMostWalks) return GetVariable(name);
    copy_ = std::make_unique<decltype(copy_)::element_type>();
    ForEachVariable([&](std::string_view variable, std::string_view text) {
      copy_->emplace(variable, text);
    });
  }
  const auto found = copy_->find(name);
  if (found == copy_->end()) return std::nullopt;
  return found->second;
}

KNOBS_INTERNAL_END
