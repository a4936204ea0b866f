// Reads what config paths hold: each is one file, or the files of a directory.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

using Links =
    std::map<std::string, std::string>;  // Symlinks and their targets.

struct PathContents {
  // Equal contents, and equal errors, have equal hashes within one process.
  size_t Hash() const;

  absl::Status error{};  // It names a directory's bad file, but not the path.
  bool is_directory = false;
  bool is_stream = false;  // A pipe or a device, which gives its text once.

  // It is in a volume of Kubernetes, whose files never change.
  bool is_volume = false;

  std::map<std::string, std::string> files{};  // By name.
  struct Found {
    uint64_t inode = 0;
    std::optional<size_t> bytes_read{};
  };
  // By path with no link. A directory ends in "/".
  std::map<std::string, Found> found{};
  Links links{};  // Those that led to them.
};
using ContentsPtr = std::shared_ptr<const PathContents>;

// A stream might never end, so a reload refuses one.
enum class Streams : uint8_t { kRead, kRefuse };

// Reads the paths at one version: a link that several of them pass through
// leads them all to the same place, however often it is swapped.
std::vector<ContentsPtr> ReadTogether(const std::vector<std::string>& paths,
                                      Streams streams);

KNOBS_INTERNAL_END
