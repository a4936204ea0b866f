// Tells which files a program has written to and not yet closed. This needs
// inotify, so it sees nothing on macOS or from another host of a network mount.

#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

class OpenWriters {
 public:
  OpenWriters();
  OpenWriters(const OpenWriters&) = delete;
  ~OpenWriters();

  // Call this before reading the files. It stops following those that the last
  // look did not ask about.
  void BeginLook();

  // True if the file was open, or was written to, at any time since BeginLook.
  // Only writers that came since the first call for the file, or for one beside
  // it, count.
  bool WasBusy(const std::string& real_path);

 private:
  void TakeEvents();

  // A watch, and the name in its directory or "" for the watched file itself.
  using File = std::pair<int, std::string>;

  struct Opens {
    int count = 0;
    bool is_written = false;
  };

  [[maybe_unused]] int inotify_ = -1;
  std::map<File, Opens> open_;
  std::set<File> busy_;
  std::set<int> watches_;
  std::set<int> used_;
};

KNOBS_INTERNAL_END
