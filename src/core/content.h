// What a source holds, and what the readers of files may know of the sources.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "option/origin.h"

KNOBS_INTERNAL_BEGIN

class Content;
class Proposal;
using ContentPtr = std::shared_ptr<const Content>;

// What a file or a provider holds at one time. It is kept as it was read, so
// that it can be proposed again if it is refused.
class Content {
 public:
  virtual ~Content() = default;
  virtual void Propose(Proposal& proposal) const = 0;

  // Returns what is left of the same source's refused content once this has
  // come after it, or null. Only a partial change leaves anything.
  virtual ContentPtr Leaves(const ContentPtr& /*older*/) const {
    return nullptr;
  }
};

// What becomes of a key that names no option. The last two skip it.
enum class UnknownKeys : uint8_t { kRefuse, kWarn, kSkip };

struct HowToLoad {
  UnknownKeys unknown = UnknownKeys::kRefuse;
  std::string format{};  // If this is empty, the file's name tells.
  bool optional = false;
};

// How a file or directory was last loaded.
struct FileState {
  size_t hash = 0;  // Of what it held.
  HowToLoad how{};
  bool had_files = false;
  std::map<std::string, std::string>
      links{};  // Those on its way, and their targets.
};

struct LoadedFile {
  Origin source;      // It is kFromFile or kFromSecretFile.
  uint64_t revision;  // Of the source's record.
  FileState state;
  bool is_refused;  // Its latest content is not in force.
};

// Returns the files that a reload reads, in the order of their places.
std::vector<LoadedFile> LoadedFiles();

// Makes Config::Sources show why a source's store cannot be read, until a call
// with an OK status. Returns false if there is no such source.
bool SetStoreError(const Origin& source, absl::Status error);

// Grows whenever a source's record changes. The watcher reads it without a
// lock, to learn that it has other files to watch.
KNOBS_INTERNAL_EXPORTED extern std::atomic<uint64_t> sources_version;

KNOBS_INTERNAL_END
