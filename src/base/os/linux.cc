// os.h for Linux, with posix.cc.

#ifdef __linux__

#include <fcntl.h>
#include <link.h>
#include <sys/inotify.h>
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

// A file is busy from a write until its writer closes it. Some changes have no
// writer, such as setting the file's time, and so no closing follows them. A
// count of opens cannot prove that a change is of that kind, since inotify
// merges equal events. So every change is given kPatience to be closed.
class Inotify final : public OpenWriters {
 public:
  Inotify() = default;
  Inotify(const Inotify&) = delete;
  ~Inotify() override {
    const NoCancellation no_cancellation;
    if (inotify_ >= 0) close(inotify_);
  }

  void BeginLook() override;
  bool WasBusy(const std::string& real_path, std::optional<size_t> bytes_read,
               bool is_changing) override;

 private:
  void TakeEvents();

  // A watch, and the name in its directory or "" for the watched file itself.
  using File = std::pair<int, std::string>;

  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds kPatience{1};

  // Since a writer last closed the file.
  struct Use {
    int opens = 0;
    std::optional<Clock::time_point> written{};
  };

  const int inotify_ = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  std::map<File, Use> uses_;
  std::set<File> busy_;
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
      if ((event.mask & IN_Q_OVERFLOW) != 0) {
        uses_.clear();  // Their closing may be lost.
      } else if ((event.mask & IN_IGNORED) != 0) {
        uses_.erase(uses_.lower_bound(file),
                    uses_.lower_bound({event.wd + 1, ""}));
      } else if ((event.mask & IN_OPEN) != 0) {
        ++uses_[file].opens;
      } else if ((event.mask & IN_CLOSE_NOWRITE) != 0) {
        uses_[file].opens = std::max(uses_[file].opens - 1, 0);
      } else if ((event.mask & (IN_CREATE | IN_MODIFY)) != 0) {
        uses_[file].written = Clock::now();
        busy_.insert(file);
      } else {
        uses_.erase(file);
      }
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
  for (auto it = uses_.begin(); it != uses_.end();) {
    const auto& [opens, written] = it->second;
    const bool is_in_use =
        opens > 0 || (written && Clock::now() - *written < kPatience);
    if (is_in_use && written) busy_.insert(it->first);
    it = is_in_use ? std::next(it) : uses_.erase(it);
  }
}

// The directory tells of a new file. The file itself tells of a writer that
// came by another way, as to a bind mount.
bool Inotify::WasBusy(const std::string& real_path,
                      std::optional<size_t> /*bytes_read*/, bool is_changing) {
  constexpr uint32_t kEvents = IN_CREATE | IN_OPEN | IN_MODIFY | IN_CLOSE |
                               IN_DELETE | IN_MOVE | IN_EXCL_UNLINK;
  const size_t name = real_path.rfind('/') + 1;
  const int directory =
      inotify_add_watch(inotify_, real_path.substr(0, name).c_str(), kEvents);
  const int file = inotify_add_watch(inotify_, real_path.c_str(), kEvents);
  used_.insert({directory, file});
  if (is_changing) AwaitTruncation(real_path);
  TakeEvents();
  return busy_.count({directory, real_path.substr(name)}) +
             busy_.count({file, ""}) >
         0;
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

std::unique_ptr<OpenWriters> OpenWriters::Make() {
  return std::make_unique<Inotify>();
}

}  // namespace os
KNOBS_INTERNAL_END

#endif
