#include "files/contents.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/cleanup/cleanup.h"
#include "absl/hash/hash.h"
#include "base/errors.h"
#include "base/read_file.h"

KNOBS_INTERNAL_BEGIN
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxEntries = 10'000;

// The kubelet keeps a volume's files in a new directory for each version. It
// swaps this link to that directory, then adds and removes a link through it
// for each key, and then deletes the old version.
constexpr const char* kDataLink = "..data";

fs::path LinkTarget(const fs::path& path) {
  std::error_code not_a_link;
  return fs::read_symlink(path, not_a_link);
}

// The kubelet may remove a key's link just after the volume has listed it.
bool IsKeyLinkOrGone(const fs::path& path) {
  std::error_code error;
  const fs::path target = fs::read_symlink(path, error);
  return error == std::errc::no_such_file_or_directory ||
         StartsWith(target.string(), Cat(kDataLink, "/"));
}

// Adds the path of each file in `directory` under its name.
absl::Status ListDirectory(const fs::path& directory,
                           std::map<std::string, fs::path>& paths) {
  std::error_code error;
  size_t count = 0;
  for (fs::directory_iterator it(directory, error); !error && it != fs::end(it);
       it.increment(error)) {
    if (++count > kMaxEntries)
      return InvalidArgument(
          Cat("it has more than the limit of ", kMaxEntries, " entries"));
    std::string name = it->path().filename().string();
    if (!StartsWith(name, ".") && !EndsWith(name, "~"))
      paths[std::move(name)] = *it;
  }
  return error ? ErrnoStatus(error.value()) : absl::OkStatus();
}

// Returns the directory that holds the files now. Its path has no link in it,
// unless this process may not search some directory above.
fs::path VersionOf(const fs::path& directory) {
  const fs::path version = directory / LinkTarget(directory / kDataLink);
  std::error_code error;
  const fs::path resolved = fs::canonical(version, error);
  return error ? version : resolved;
}

// Returns whether the path still leads to the directory that is open.
bool IsAt(const fs::path& path, int directory) {
  struct stat held = {};
  struct stat found = {};
  return fstat(directory, &held) == 0 && stat(path.c_str(), &found) == 0 &&
         held.st_dev == found.st_dev && held.st_ino == found.st_ino;
}

absl::Status ReadVersion(const fs::path& directory, const fs::path& version,
                         std::map<std::string, std::string>& files) {
  std::map<std::string, fs::path> paths;
  absl::Status status = ListDirectory(version, paths);
  if (!LinkTarget(directory / kDataLink).empty()) {
    // Other files may be mounted beside a volume's own.
    std::map<std::string, fs::path> beside;
    status.Update(ListDirectory(directory, beside));
    for (const auto& [name, path] : beside) {
      if (!IsKeyLinkOrGone(path)) paths[name] = path;
    }
  }
  if (!status.ok()) return status;
  size_t total = 0;
  for (const auto& [name, path] : paths) {
    std::error_code error;
    if (!fs::is_regular_file(path, error) && !error) continue;
    absl::StatusOr<std::string> bytes = ReadFile(path.string(), kMaxFileBytes);
    if (!bytes.ok()) return About(Printable(name), bytes.status());
    total += bytes->size();
    if (total > kMaxFileBytes)
      return About("its files together", TooLarge(kMaxFileBytes));
    files.emplace(name, *std::move(bytes));
  }
  return status;
}

// If the version is the same after the read, it was not being deleted.
absl::Status ReadDirectory(const fs::path& directory, PathContents& contents) {
  const NoCancellation no_cancellation;
  constexpr int kMostAttempts = 1000;
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    contents.files.clear();
    const fs::path version = VersionOf(directory);
    // While this is open, no other directory can have its inode's number.
    const int held = open(version.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (held < 0) {
      absl::Status error = ErrnoStatus();
      if (VersionOf(directory) == version) return error;
      continue;
    }
    const absl::Cleanup close_directory = [held] { close(held); };
    // A directory inside a volume is a part of it.
    contents.is_volume = absl::c_any_of(version, [](const fs::path& part) {
      return part != ".." && StartsWith(part.native(), "..");
    });
    absl::Status status = ReadVersion(directory, version, contents.files);
    if (VersionOf(directory) == version && IsAt(version, held)) return status;
  }
  return Error(absl::StatusCode::kUnavailable,
               "it changes faster than it can be read");
}

}  // namespace

size_t PathContents::Hash() const {
  return absl::HashOf(std::string(error.message()), is_directory, is_volume,
                      files);
}

PathContents ReadContents(const std::string& path) {
  PathContents contents;
  std::error_code missing;
  contents.is_directory = fs::is_directory(path, missing);
  if (contents.is_directory) {
    contents.error = ReadDirectory(path, contents);
    if (!contents.error.ok()) contents.files.clear();
  } else if (absl::StatusOr<std::string> bytes = ReadFile(path, kMaxFileBytes);
             bytes.ok()) {
    contents.files.emplace(fs::path(path).filename().string(),
                           *std::move(bytes));
  } else {
    contents.error = bytes.status();
  }
  return contents;
}

KNOBS_INTERNAL_END
