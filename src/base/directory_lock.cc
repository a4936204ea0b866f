// A forked child inherits an flock, and could hold it for ever. It does not
// inherit a lockf. But that belongs to the whole process, so threads take
// turns.

#include "base/directory_lock.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/turn.h"

KNOBS_INTERNAL_BEGIN

static Turn directory_turn;

DirectoryLock::DirectoryLock(const std::filesystem::path& directory)
    : path_(directory / ".knobs.lock") {
  {
    const MutexLock lock(registry_mutex);
    directory_turn.WaitUntilFree();
    directory_turn.Take();
  }
  // The last holder removes the file, so a waiter may lock a removed one.
  struct stat file = {};
  do {
    if (descriptor_ >= 0) close(descriptor_);
    descriptor_ =
        open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    while (lockf(descriptor_, F_LOCK, 0) != 0) {
      if (errno != EINTR) return;
    }
  } while (fstat(descriptor_, &file) == 0 && file.st_nlink == 0);
}

DirectoryLock::~DirectoryLock() {
  if (descriptor_ >= 0) {
    unlink(path_.c_str());
    close(descriptor_);
  }
  const MutexLock lock(registry_mutex);
  directory_turn.Release();
}

KNOBS_INTERNAL_END
