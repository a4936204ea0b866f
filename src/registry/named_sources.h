// What the registry remembers of each preset, file and provider.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "option/origin.h"

KNOBS_INTERNAL_BEGIN

// These are the fields of LoadOptions.
struct FileOptions {
  bool ignore_unknown = false;
  bool nested_json = false;
};

// How a file or directory was last loaded.
struct LoadedFile {
  FileOptions options;
  size_t content_hash = 0;
  bool is_stream = false;  // A pipe cannot be read again.
};

struct NamedSource {
  // Among sources of one rank, the later place wins. Places start at 1.
  uint64_t place = 0;

  // The sources' version at the last commit of this one.
  uint64_t version = 0;

  std::optional<LoadedFile> file;  // Empty once a file is unloaded.
};

// A record is never erased, because a saver may bring back its source's layers.
using NamedSources = std::map<std::pair<Family, std::string>, NamedSource>;

// Grows, under registry_mutex, whenever a record or a secret option changes. A
// watcher reads it without the lock, to learn that it has other files to watch.
extern std::atomic<uint64_t> sources_version;

KNOBS_INTERNAL_END
