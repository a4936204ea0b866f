// File descriptors that a forked child does not keep. Otherwise a child that
// outlived the server would hold on to its socket and its locks.

#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

class Descriptor {
 public:
  // `open` returns a descriptor, or -1 with errno set. No fork happens during
  // it.
  static absl::StatusOr<std::unique_ptr<Descriptor>> Open(
      const std::function<int()>& open);

  Descriptor(const Descriptor&) = delete;
  ~Descriptor();

  int get() const { return number_; }  // In a forked child, this is -1.

 private:
  explicit Descriptor(int number) : number_(number) {}

  int number_;
};

// Claims `path` for this process, by locking the file `path + ".lock"`. The
// lock ends with the descriptor, however the process ends.
absl::StatusOr<std::unique_ptr<Descriptor>> LockPath(const std::string& path);

KNOBS_INTERNAL_END
