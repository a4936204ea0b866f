// All that knobs::core and knobs::knobs need of the operating system, beyond
// the standard library. windows.cc has it for Windows. linux.cc and macos.cc
// have it for theirs, and share posix.cc.
//
// Paths, arguments and variables are UTF-8. An error gives only the cause.

#pragma once

#ifndef _WIN32
#include <pthread.h>
#endif

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "knobs/internal/path.h"  // IWYU pragma: export

KNOBS_INTERNAL_BEGIN
namespace os {

#ifdef _WIN32
inline constexpr std::string_view kSeparators = "\\/";  // The first is usual.
inline constexpr std::string_view kNullDevice = "NUL";
// Editors may save CR LF and ANSI unasked, so a file's bytes are not the value.
inline constexpr bool kFilesAreText = true;
struct Mutex {
  void* handle = nullptr;
};
using Condition = Mutex;
#else
inline constexpr std::string_view kSeparators = "/";
inline constexpr std::string_view kNullDevice = "/dev/null";
inline constexpr bool kFilesAreText = false;
struct Mutex {
  pthread_mutex_t handle = PTHREAD_MUTEX_INITIALIZER;
};
struct Condition {
  pthread_cond_t handle = PTHREAD_COND_INITIALIZER;
};
char** Environment();  // For posix.cc.
#endif

// Threads. Each system also defines NoCancellation, and each thread's state.

void Lock(Mutex& mutex);
bool TryLock(Mutex& mutex);
void Unlock(Mutex& mutex);
void Wait(Condition& condition, Mutex& mutex,
          std::optional<std::chrono::nanoseconds> at_most);
void WakeAll(Condition& condition);

// Runs `body` on a new thread, which takes no signal that is meant for the
// program. Call the result once, to wait for the thread or to let it go.
using EndThread = std::function<void(bool wait)>;
absl::StatusOr<EndThread> StartThread(std::function<void()> body);

// Makes this thread's exit call ThreadState::RunCleanups, while that state
// still exists.
void RunCleanupsAtThreadExit();

// The process

uint64_t ProcessId();
void AtFork(void (*before)(), void (*in_parent)(), void (*in_child)());

// Writes to stdout or stderr, and flushes it.
absl::Status Print(std::string_view text, std::FILE* stream);

// Returns the arguments, of which those that came from main's argv are now
// UTF-8. Any new text lives for ever.
absl::StatusOr<std::vector<const char*>> Utf8Arguments(
    absl::Span<const char* const> given);

// True if Abseil's parser can open a path, or read a variable, with this text.
bool AbseilCanHandle(std::string_view text);

// Environment variables

std::optional<std::string> GetVariable(const std::string& name);
absl::Status SetVariable(const std::string& name,
                         const std::optional<std::string>& text);
void ForEachVariable(
    absl::FunctionRef<void(std::string_view name, std::string_view text)> use);

// Compares as strcmp does. On Windows, case does not count.
int CompareVariableNames(std::string_view a, std::string_view b);

// Shared libraries

// The addresses of the program or of one shared library.
struct Module {
  bool Holds(const void* address) const {
    const auto number = reinterpret_cast<uintptr_t>(address);
    return start <= number && number < end;
  }

  uintptr_t start = UINTPTR_MAX;
  uintptr_t end = 0;
  std::string file{};  // Empty for the program.
};

// Returns the module that holds `address`, or the program for null.
std::optional<Module> FindModule(const void* address);

// Stops a shared library from ever being unloaded.
void Pin(const Module& library);

// Windows cannot make one registry of the static copies of knobs in a program
// and the DLLs that it links, as other systems do. So each copy gives its
// `has_option`, and the program's learns if one of those DLLs has the name.
bool AnotherCopyHas(const char* name, bool (*has_option)(const char* name));

// Files

// ToPath is the reverse.
std::string ToText(const std::filesystem::path& path);

// Makes the path absolute, but does not resolve symlinks, so that a file is the
// same source after a link is swapped.
std::string AbsolutePath(const std::string& path);

struct FileInfo {
  // A stream is a pipe or a device. Windows follows each link, and shows none.
  enum class Is : uint8_t { kMissing, kFile, kDirectory, kLink, kStream };
  Is is = Is::kMissing;
  uint64_t inode = 0;  // 0 if it is unknown.
  uint64_t device = 0;
  bool is_hidden = false;  // By an attribute, whatever its name.
};
enum class AtLink : uint8_t { kFollow, kStop };
FileInfo Stat(const std::string& path, AtLink at_link);

// Gives `take` a file's bytes in order, until it returns false. Others may
// write to the file, rename it or delete it meanwhile.
absl::Status ReadBlocks(const std::string& path,
                        absl::FunctionRef<bool(std::string_view block)> take);

// Calls `read`, and says whether the path led to one directory all the while.
absl::StatusOr<bool> StaysTheSameDirectory(const std::string& path,
                                           absl::FunctionRef<void()> read);

// Makes a file, and returns once it is on the disk. It has the permissions of
// `mode` that the umask allows, or on Windows its directory's. The error is
// AlreadyExists if the path is taken. After any other, a file may be left.
absl::Status WriteNewFile(const std::string& path, std::string_view contents,
                          unsigned mode);

// Renames a file over another in one step. Except on Windows, the permissions
// of the old one stay.
absl::Status Replace(const std::string& from, const std::string& to);

// Returns once the renames in a directory are on the disk.
absl::Status SyncDirectory(const std::string& path);

// Tells which files a program has written to and not yet closed. It sees
// nothing on macOS, and on Linux nothing from another host of a network mount.
class OpenWriters {
 public:
  // Linux cannot tell a writer that has paused from a change that needs no open
  // file, such as truncate(2). So there a file is busy for at most `patience`
  // after its last change.
  static std::unique_ptr<OpenWriters> Make(std::chrono::nanoseconds patience);
  virtual ~OpenWriters() = default;

  // Call this before reading the files. It stops following those that the last
  // look did not ask about.
  virtual void BeginLook() {}

  // True if a writer may have had the file while it was read. `bytes_read` is
  // empty if that failed. Linux sees only the writes after the first call for
  // the file or its directory. Windows checks only a file that `is_changing`.
  virtual bool WasBusy(const std::string& /*real_path*/,
                       std::optional<size_t> /*bytes_read*/,
                       bool /*is_changing*/) {
    return false;
  }
};

}  // namespace os
KNOBS_INTERNAL_END
