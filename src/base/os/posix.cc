// The part of os.h that Linux and macOS share.

#ifndef _WIN32

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "absl/cleanup/cleanup.h"
#include "absl/time/time.h"
#include "base/errors.h"
#include "base/os/os.h"
#include "knobs/internal/this_thread.h"

KNOBS_INTERNAL_BEGIN

// Link-time optimisation cannot see the uses in ThisThread's assembly.
[[gnu::used]] __thread ThreadState this_thread;

NoCancellation::NoCancellation() {
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state_);
}
NoCancellation::~NoCancellation() { pthread_setcancelstate(state_, &state_); }

namespace os {
namespace {

// EINVAL is from a file system that has nothing to sync.
absl::Status SyncAndClose(int file) {
  absl::Status status;
  if (fsync(file) != 0 && errno != EINVAL) status = ErrnoStatus();
  if (close(file) != 0) status.Update(ErrnoStatus());
  return status;
}

}  // namespace

void Lock(Mutex& mutex) { pthread_mutex_lock(&mutex.handle); }
bool TryLock(Mutex& mutex) { return pthread_mutex_trylock(&mutex.handle) == 0; }
void Unlock(Mutex& mutex) { pthread_mutex_unlock(&mutex.handle); }
void WakeAll(Condition& condition) {
  pthread_cond_broadcast(&condition.handle);
}

void Wait(Condition& condition, Mutex& mutex,
          std::optional<std::chrono::nanoseconds> at_most) {
  if (at_most.has_value()) {
    const timespec until =
        absl::ToTimespec(absl::FromChrono(std::chrono::system_clock::now()) +
                         absl::FromChrono(*at_most));
    pthread_cond_timedwait(&condition.handle, &mutex.handle, &until);
  } else {
    pthread_cond_wait(&condition.handle, &mutex.handle);
  }
}

absl::StatusOr<EndThread> StartThread(std::function<void()> body) {
  using Body = std::function<void()>;
  const auto main = [](void* given) -> void* {
    const std::unique_ptr<Body> own(static_cast<Body*>(given));
    (*own)();
    return nullptr;
  };
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  // A fault in the user's code must still reach the program's crash handler.
  for (const int fault :
       {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT})
    sigdelset(&all, fault);
  auto* const given = new Body(std::move(body));
  pthread_t thread{};
  pthread_sigmask(SIG_BLOCK, &all, &before);
  const int error = pthread_create(&thread, nullptr, main, given);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (error != 0) {
    delete given;
    return ErrnoStatus(error);
  }
  return [thread](bool wait) {
    wait ? pthread_join(thread, nullptr) : pthread_detach(thread);
  };
}

uint64_t ProcessId() { return static_cast<uint64_t>(getpid()); }

void AtFork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  pthread_atfork(before, in_parent, in_child);
}

absl::Status Print(std::string_view text, std::FILE* stream) {
  const bool ok =
      std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
      std::fflush(stream) == 0;
  return ok ? absl::OkStatus() : ErrnoStatus();
}

absl::StatusOr<std::vector<const char*>> Utf8Arguments(
    absl::Span<const char* const> given) {
  return std::vector<const char*>(given.begin(), given.end());
}

bool AbseilCanHandle(std::string_view /*text*/) { return true; }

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

void ForEachVariable(
    absl::FunctionRef<void(std::string_view name, std::string_view text)> use) {
  for (char** entry = Environment(); entry && *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    const size_t equals = assignment.find('=');
    if (equals == std::string_view::npos) continue;
    use(assignment.substr(0, equals), assignment.substr(equals + 1));
  }
}

int CompareVariableNames(std::string_view a, std::string_view b) {
  return a.compare(b);
}

// Without RTLD_LOCAL, macOS would make the library's symbols global.
void Pin(const Module& library) {
  dlopen(library.file.c_str(),
         RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD | RTLD_NODELETE);
}

bool AnotherCopyHas(const char* /*name*/,
                    bool (* /*has_option*/)(const char* name)) {
  return false;
}

std::filesystem::path ToPath(std::string_view text) { return text; }
std::string ToText(const std::filesystem::path& path) { return path.native(); }

// A ".." after a symlink is kept, because it leads to the parent of the link's
// target.
std::string AbsolutePath(const std::string& path) {
  if (StartsWith(path, "/") && !EndsWith(path, "/") &&
      path.find("/.") == std::string::npos &&
      path.find("//") == std::string::npos)
    return path;
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path whole = fs::absolute(path, error);
  fs::path plain;
  for (const fs::path& part : error ? fs::path(path) : whole) {
    if (part == ".." && plain.filename() != ".." &&
        !fs::is_symlink(plain, error)) {
      plain = plain.parent_path();
    } else if (part != "." && !part.empty()) {
      plain /= part;
    }
  }
  return plain.string();
}

FileInfo Stat(const std::string& path, AtLink at_link) {
  struct stat found = {};
  if ((at_link == AtLink::kFollow ? stat : lstat)(path.c_str(), &found) != 0)
    return {};
  FileInfo info = {FileInfo::Is::kStream, found.st_ino,
                   static_cast<uint64_t>(found.st_dev)};
  if (S_ISREG(found.st_mode)) info.is = FileInfo::Is::kFile;
  if (S_ISDIR(found.st_mode)) info.is = FileInfo::Is::kDirectory;
  if (S_ISLNK(found.st_mode)) info.is = FileInfo::Is::kLink;
  return info;
}

absl::Status ReadBlocks(const std::string& path,
                        absl::FunctionRef<bool(std::string_view block)> take) {
  // With a FILE, a forked child's `exit` could move the position in the file.
  int file = -1;
  do {
    file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  } while (file < 0 && errno == EINTR);
  if (file < 0) return ErrnoStatus();
  const absl::Cleanup close_file = [&] {
    const NoCancellation no_cancellation;
    // On macOS, all who open /dev/stdin share one position in its file.
    if (StartsWith(path, "/dev/")) lseek(file, 0, SEEK_SET);
    close(file);
  };
  std::array<char, 8192> block;  // NOLINT(*-member-init): read fills it.
  while (const ssize_t size = read(file, block.data(), block.size())) {
    if (size < 0 && errno == EINTR) continue;
    if (size < 0) return ErrnoStatus();
    if (!take({block.data(), static_cast<size_t>(size)})) break;
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> StaysTheSameDirectory(const std::string& path,
                                           absl::FunctionRef<void()> read) {
  // While this is open, no other directory can have its inode's number.
  const int held = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (held < 0) return ErrnoStatus();
  const absl::Cleanup close_held = [&] { close(held); };
  read();
  struct stat before = {};
  struct stat now = {};
  return fstat(held, &before) == 0 && stat(path.c_str(), &now) == 0 &&
         before.st_dev == now.st_dev && before.st_ino == now.st_ino;
}

absl::Status WriteNewFile(const std::string& path, std::string_view contents,
                          unsigned mode) {
  const int file =
      open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (file < 0) return ErrnoStatus();
  absl::Status status;
  while (status.ok() && !contents.empty()) {
    const ssize_t count = write(file, contents.data(), contents.size());
    if (count >= 0) contents.remove_prefix(static_cast<size_t>(count));
    if (count < 0 && errno != EINTR) status = ErrnoStatus();
  }
  status.Update(SyncAndClose(file));
  return status;
}

absl::Status Replace(const std::string& from, const std::string& to) {
  struct stat old = {};
  if (stat(to.c_str(), &old) == 0) chmod(from.c_str(), old.st_mode & 07777U);
  return rename(from.c_str(), to.c_str()) == 0 ? absl::OkStatus()
                                               : ErrnoStatus();
}

// A directory that cannot be read, such as a drop box, cannot be synced.
absl::Status SyncDirectory(const std::string& path) {
  const int directory = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  return directory < 0 ? absl::OkStatus() : SyncAndClose(directory);
}

}  // namespace os
KNOBS_INTERNAL_END

#endif
