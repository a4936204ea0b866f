// Makes the writers of one directory take turns, across threads and processes.

#pragma once

#include <filesystem>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

// The lock is on a file in the directory, which exists only while it is held.
// On a file system with no locks, processes do not wait for each other.
class DirectoryLock {
 public:
  explicit DirectoryLock(const std::filesystem::path& directory);
  DirectoryLock(const DirectoryLock&) = delete;
  ~DirectoryLock();

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
};

KNOBS_INTERNAL_END
