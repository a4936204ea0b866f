// Reads what a config path holds: one file, or the files of a directory.

#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

struct PathContents {
  // Equal contents, and equal errors, have equal hashes within one process.
  size_t Hash() const;

  absl::Status error{};  // It names a directory's bad file, but not the path.
  bool is_directory = false;
  // A directory of Kubernetes, whose files never change.
  bool is_volume = false;
  std::map<std::string, std::string> files{};  // By name.
};

// A directory's files are those that are regular, less any whose name begins
// with "." or ends in "~". A Kubernetes volume is read at one version.
PathContents ReadContents(const std::string& path);

KNOBS_INTERNAL_END
