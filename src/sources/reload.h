// Reads every loaded file and secret file again, and commits them as one.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/contents.h"
#include "knobs/outcome.h"
#include "option/layer.h"
#include "registry/named_sources.h"
#include "sources/secret_files.h"

KNOBS_INTERNAL_BEGIN

// The files that a reload reads, as the registry had them at one instant.
struct FileList {
  struct File {
    std::string path;
    LoadedFile loaded;
  };

  static FileList Now() ABSL_LOCKS_EXCLUDED(registry_mutex);

  uint64_t version = 0;     // What sources_version was.
  std::vector<File> files;  // In the order of their places.
  std::vector<LayerPtr> secrets;
  std::vector<size_t> hashes;  // Of what is in force from each of those.
};

// What the files of a list held when they were read.
struct FileReading {
  // This takes no lock.
  static FileReading Of(const FileList& list);

  std::vector<PathContents> files;
  std::vector<SecretFile> secrets;
  std::vector<size_t> hashes;  // In the same order as the list's.
};

// Returns nothing if another commit may have made the list or the reading out
// of date.
std::optional<absl::StatusOr<Outcome>> CommitReading(
    const FileList& list, const FileReading& reading);

absl::StatusOr<Outcome> ReloadAllFiles();

KNOBS_INTERNAL_END
