#include "files/open_writers.h"

#ifdef __linux__
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "knobs/internal/support.h"
#endif

KNOBS_INTERNAL_BEGIN

#ifdef __linux__

OpenWriters::OpenWriters()
    : inotify_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {}

OpenWriters::~OpenWriters() {
  const NoCancellation no_cancellation;
  if (inotify_ >= 0) close(inotify_);
}

void OpenWriters::TakeEvents() {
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

void OpenWriters::BeginLook() {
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
bool OpenWriters::WasBusy(const std::string& real_path) {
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

#else

OpenWriters::OpenWriters() = default;
OpenWriters::~OpenWriters() = default;
void OpenWriters::BeginLook() {}
bool OpenWriters::WasBusy(const std::string& /*real_path*/) { return false; }

#endif

KNOBS_INTERNAL_END
