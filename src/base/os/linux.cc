// os.h for Linux, with posix.cc.

#ifdef __linux__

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

class Inotify final : public OpenWriters {
 public:
  Inotify() = default;
  Inotify(const Inotify&) = delete;
  ~Inotify() override {
    const NoCancellation no_cancellation;
    if (inotify_ >= 0) close(inotify_);
  }

  void BeginLook() override;
  bool WasBusy(const std::string& real_path, bool is_changing) override;

 private:
  void TakeEvents();

  // A watch, and the name in its directory or "" for the watched file itself.
  using File = std::pair<int, std::string>;

  struct Opens {
    int count = 0;
    bool is_written = false;
  };

  const int inotify_ = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  std::map<File, Opens> open_;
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
        open_.clear();  // Their closing may be lost.
      } else if ((event.mask & IN_IGNORED) != 0) {
        open_.erase(open_.lower_bound(file),
                    open_.lower_bound({event.wd + 1, ""}));
      } else if ((event.mask & IN_OPEN) != 0) {
        ++open_[file].count;
      } else if ((event.mask & IN_MODIFY) != 0) {
        // Setting a file's time counts too, but needs no open file.
        if (open_.count(file) != 0) open_[file].is_written = true;
        busy_.insert(file);
      } else if ((event.mask & IN_CLOSE) == 0 || --open_[file].count <= 0) {
        open_.erase(file);
      } else if ((event.mask & IN_CLOSE_WRITE) != 0) {
        open_[file].is_written = false;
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
  for (const auto& [file, opens] : open_) {
    if (opens.is_written) busy_.insert(file);
  }
}

// The directory tells of a new file. The file itself tells of a writer that
// came by another way, as to a bind mount.
bool Inotify::WasBusy(const std::string& real_path, bool /*is_changing*/) {
  constexpr uint32_t kEvents =
      IN_OPEN | IN_MODIFY | IN_CLOSE | IN_DELETE | IN_MOVE | IN_EXCL_UNLINK;
  const size_t name = real_path.rfind('/') + 1;
  const int directory =
      inotify_add_watch(inotify_, real_path.substr(0, name).c_str(), kEvents);
  const int file = inotify_add_watch(inotify_, real_path.c_str(), kEvents);
  used_.insert({directory, file});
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
