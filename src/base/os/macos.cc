// os.h for macOS, with posix.cc.

#ifdef __APPLE__

#include <crt_externs.h>
#include <dlfcn.h>
#include <mach-o/loader.h>

#include <algorithm>

#include "base/os/os.h"
#include "knobs/internal/this_thread.h"

// Compilers register the destructors of thread_local objects with this.
extern "C" void _tlv_atexit(void (*destructor)(void*), void* object);

KNOBS_INTERNAL_BEGIN
namespace os {

// macOS frees the thread-locals before it runs the destructor of a newer key.
void RunCleanupsAtThreadExit() {
  _tlv_atexit([](void* /*unused*/) { ThisThread().RunCleanups(); }, nullptr);
}

// Only a program may refer to `environ`.
char** Environment() { return *_NSGetEnviron(); }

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
    if (segment->initprot == 0) continue;
    linked.start = std::min<uintptr_t>(linked.start, segment->vmaddr);
    linked.end =
        std::max<uintptr_t>(linked.end, segment->vmaddr + segment->vmsize);
  }
  // The header is at the start of the lowest segment.
  const auto start = reinterpret_cast<uintptr_t>(header);
  return Module{start, start + (linked.end - linked.start),
                header->filetype == MH_EXECUTE ? "" : info.dli_fname};
}

std::unique_ptr<OpenWriters> OpenWriters::Make(
    std::chrono::nanoseconds /*patience*/) {
  return std::make_unique<OpenWriters>();
}

}  // namespace os
KNOBS_INTERNAL_END

#endif
