// os.h for Linux, with posix.cc.

#ifdef __linux__

#include <fcntl.h>
#include <link.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <set>
#include <utility>

#include "base/errors.h"
#include "base/os/os.h"
#include "knobs/internal/this_thread.h"

KNOBS_INTERNAL_BEGIN
namespace os {
namespace {

struct Search {
  const void* address;
  Module found{};
};

int Visit(dl_phdr_info* info, size_t /*size*/, void* state) {
  Search& search = *static_cast<Search*>(state);
  Module& module = search.found = {};
  for (size_t i = 0; i < info->dlpi_phnum; ++i) {
    const auto& header = info->dlpi_phdr[i];
    if (header.p_type != PT_LOAD) continue;
    const uintptr_t segment = info->dlpi_addr + header.p_vaddr;
    module.start = std::min(module.start, segment);
    module.end = std::max(module.end, segment + header.p_memsz);
  }
  const bool is_found = search.address == nullptr
                            ? *info->dlpi_name == '\0'
                            : module.Holds(search.address);
  if (is_found) module.file = info->dlpi_name;
  return static_cast<int>(is_found);
}

// A truncation shows some time before its event is sent. The file is locked
// for all that time, and a search for data waits for the lock.
void AwaitTruncation(const std::string& path) {
  const NoCancellation no_cancellation;
  const int file = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return;
  lseek(file, 0, SEEK_DATA);
  close(file);
}

// Setting a file's time gives the same event as a write does, and no closing
// follows it. But a write leaves these two times equal.
bool WasLastWritten(const std::string& path) {
  struct stat found = {};
  return stat(path.c_str(), &found) == 0 &&
         found.st_mtim.tv_sec == found.st_ctim.tv_sec &&
         found.st_mtim.tv_nsec == found.st_ctim.tv_nsec;
}

// A file is busy from a write until a writer closes it. Counting who has it
// open would not work, because inotify merges equal events.
class Inotify final : public OpenWriters {
 public:
  explicit Inotify(std::chrono::nanoseconds patience) : patience_(patience) {}
  Inotify(const Inotify&) = delete;
  ~Inotify() override {
    const NoCancellation no_cancellation;
    if (inotify_ >= 0) close(inotify_);
  }

  void BeginLook() override;
  bool WasBusy(const std::string& real_path, std::optional<size_t> bytes_read,
               bool is_changing) override;

 private:
  // A watch, and the name in its directory or "" for the watched file itself.
  using File = std::pair<int, std::string>;
  using Clock = std::chrono::steady_clock;

  void TakeEvents();

  const std::chrono::nanoseconds patience_;
  const int inotify_ = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  // When each file was last changed, if no closing has followed.
  std::map<File, Clock::time_point> unclosed_;
  std::set<File> busy_;  // Changed or closed during this look.
  std::set<int> watches_;
  std::set<int> used_;
};

void Inotify::TakeEvents() {
  std::array<char, 4096> bytes{};
  for (ssize_t size = 0;
       (size = read(inotify_, bytes.data(), bytes.size())) > 0;) {
    inotify_event event = {};
    for (const char* at = bytes.data(); at < bytes.data() + size;
         at += sizeof event + event.len) {
      std::memcpy(&event, at, sizeof event);
      const File file = {event.wd, event.len > 0 ? at + sizeof event : ""};
      const bool is_change = (event.mask & IN_MODIFY) != 0;
      if (is_change) unclosed_[file] = Clock::now();
      if (is_change || unclosed_.erase(file) != 0) busy_.insert(file);
    }
  }
}

void Inotify::BeginLook() {
  for (const int watch : watches_) {
    if (used_.count(watch) == 0) inotify_rm_watch(inotify_, watch);
  }
  watches_ = std::exchange(used_, {});
  TakeEvents();
  busy_.clear();
  for (auto it = unclosed_.begin(); it != unclosed_.end();) {
    const bool is_old = Clock::now() - it->second >= patience_;
    it = is_old ? unclosed_.erase(it) : std::next(it);
  }
}

// The directory tells of a new file. The file itself tells of a writer that
// came by another way, as to a bind mount.
bool Inotify::WasBusy(const std::string& real_path,
                      std::optional<size_t> /*bytes_read*/, bool is_changing) {
  constexpr uint32_t kEvents =
      IN_MODIFY | IN_CLOSE_WRITE | IN_DELETE | IN_MOVE | IN_EXCL_UNLINK;
  const size_t name = real_path.rfind('/') + 1;
  const int directory =
      inotify_add_watch(inotify_, real_path.substr(0, name).c_str(), kEvents);
  const int itself = inotify_add_watch(inotify_, real_path.c_str(), kEvents);
  used_.insert({directory, itself});
  if (is_changing) AwaitTruncation(real_path);
  const bool may_be_open = !unclosed_.empty() && WasLastWritten(real_path);
  TakeEvents();
  const auto was_busy = [&](const File& file) {
    return busy_.count(file) != 0 ||
           (may_be_open && unclosed_.count(file) != 0);
  };
  return was_busy({directory, real_path.substr(name)}) ||
         was_busy({itself, ""});
}

}  // namespace

void RunCleanupsAtThreadExit() {
  // A local static's guard could stay locked in a forked child. pthread_once
  // cannot.
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static pthread_key_t key;
  pthread_once(&once, [] {
    const auto run = [](void* /*unused*/) { ThisThread().RunCleanups(); };
    if (pthread_key_create(&key, run) != 0) Fatal("out of thread-local keys");
  });
  pthread_setspecific(key, &key);
}

char** Environment() { return environ; }

std::optional<Module> FindModule(const void* address) {
  Search search = {address};
  if (dl_iterate_phdr(&Visit, &search) == 0) return std::nullopt;
  return std::move(search.found);
}

std::unique_ptr<OpenWriters> OpenWriters::Make(
    std::chrono::nanoseconds patience) {
  return std::make_unique<Inotify>(patience);
}

}  // namespace os
KNOBS_INTERNAL_END

#endif
