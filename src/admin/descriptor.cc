#include "admin/descriptor.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <set>

#include "base/errors.h"
#include "base/locks.h"

KNOBS_INTERNAL_BEGIN
namespace {

Mutex descriptors_mutex;

std::set<int*>& OpenDescriptors() {
  static auto* const numbers = new std::set<int*>;
  return *numbers;
}

void LockDescriptors() ABSL_EXCLUSIVE_LOCK_FUNCTION(descriptors_mutex) {
  descriptors_mutex.Lock();
}

void UnlockDescriptors() ABSL_UNLOCK_FUNCTION(descriptors_mutex) {
  descriptors_mutex.Unlock();
}

void CloseInChild() ABSL_UNLOCK_FUNCTION(descriptors_mutex) {
  for (int* number : OpenDescriptors()) {
    if (*number >= 0) close(*number);
    *number = -1;
  }
  descriptors_mutex.Unlock();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Descriptor>> Descriptor::Open(
    const std::function<int()>& open) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    pthread_atfork(&LockDescriptors, &UnlockDescriptors, &CloseInChild);
  });
  const MutexLock lock(descriptors_mutex);
  const int number = open();
  if (number < 0) return ErrnoStatus();
  std::unique_ptr<Descriptor> descriptor(new Descriptor(number));
  OpenDescriptors().insert(&descriptor->number_);
  return descriptor;
}

Descriptor::~Descriptor() {
  const MutexLock lock(descriptors_mutex);
  OpenDescriptors().erase(&number_);
  if (number_ >= 0) close(number_);
}

// Unlike flock's, this kind of lock is never shared with a child that has yet
// to close the descriptor.
absl::StatusOr<std::unique_ptr<Descriptor>> LockPath(const std::string& path) {
  const std::string name = path + ".lock";
  auto file = Descriptor::Open([&] {
    return open(name.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
  });
  if (!file.ok()) return About("cannot open " + Printable(name), file.status());
  if (lockf((*file)->get(), F_TLOCK, 0) == 0) return file;
  if (errno != EACCES && errno != EAGAIN)
    return About("cannot lock " + Printable(name), ErrnoStatus());
  return AlreadyExists("another process is using it");
}

KNOBS_INTERNAL_END
