#include "base/platform.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <system_error>

KNOBS_INTERNAL_BEGIN
namespace {

// One loaded range of a program or shared library.
struct Segment {
  bool Holds(uintptr_t address) const { return address - start < size; }

  uintptr_t start = 0;
  uintptr_t size = 0;
  const char* file = "";  // Empty for the program.
  const Segment* next = nullptr;
};

std::atomic<const Segment*> kept_segments{nullptr};

// Looks for the segment that holds the `start` of `found`.
int FindSegment(dl_phdr_info* module, size_t /*size*/, void* found) {
  auto& wanted = *static_cast<Segment*>(found);
  for (size_t i = 0; i < module->dlpi_phnum; ++i) {
    const auto& header = module->dlpi_phdr[i];
    const Segment segment = {module->dlpi_addr + header.p_vaddr, header.p_memsz,
                             module->dlpi_name};
    if (header.p_type == PT_LOAD && segment.Holds(wanted.start)) {
      wanted = segment;
      return 1;
    }
  }
  return 0;
}

// knobs itself must stay loaded, because the registry and the threads' cleanups
// outlive any one plugin that uses it.
[[maybe_unused]] const bool kSelfKept = (KeepLoaded(&kept_segments), true);

}  // namespace

absl::Status ErrnoStatus(int number) {
  return {absl::ErrnoToStatusCode(number),
          std::generic_category().message(number)};
}

absl::Status Print(std::string_view text) {
  const bool ok =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() &&
      std::fflush(stdout) == 0;
  return ok ? absl::OkStatus() : ErrnoStatus();
}

void Warn(std::string_view message) {
  std::fputs(Cat("knobs: warning: ", message, "\n").c_str(), stderr);
}

void Fatal(std::string_view message) {
  std::fputs(Cat("knobs: fatal: ", message, "\n").c_str(), stderr);
  std::abort();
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
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    names.emplace_back(assignment.substr(0, assignment.find('=')));
  }
  return names;
}

void KeepLoaded(const void* address) {
  Segment found = {reinterpret_cast<uintptr_t>(address)};
  for (const Segment* kept = kept_segments.load(); kept != nullptr;
       kept = kept->next) {
    if (kept->Holds(found.start)) return;
  }
  if (dl_iterate_phdr(&FindSegment, &found) == 0) return;
  if (*found.file != '\0') {
    dlopen(found.file, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
  auto* kept = new Segment(found);
  while (!kept_segments.compare_exchange_weak(kept->next, kept)) {
  }
}

void AtThreadExit(void (*cleanup)()) {
  static const pthread_key_t kKey = [] {
    pthread_key_t key{};
    const auto run = [](void* fn) { reinterpret_cast<void (*)()>(fn)(); };
    if (pthread_key_create(&key, run) != 0) Fatal("out of thread-local keys");
    return key;
  }();
  pthread_setspecific(kKey, reinterpret_cast<void*>(cleanup));
}

KNOBS_INTERNAL_END
