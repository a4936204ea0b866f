#include "files/contents.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/cleanup/cleanup.h"
#include "absl/hash/hash.h"
#include "base/errors.h"
#include "base/read_file.h"
#include "core/lookup.h"
#include "files/formats/readers.h"

KNOBS_INTERNAL_BEGIN

namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxEntries = 10'000;

// The kubelet keeps a volume's files in a new directory for each version. It
// swaps this link to that directory, then adds and removes a link through it
// for each key, and then deletes the old version.
constexpr const char* kDataLink = "..data";

bool IsInVolume(std::string_view real_path) {
  return real_path.find("/..") != std::string_view::npos &&
         real_path.find("/../") == std::string_view::npos;
}

// True for what editors, package managers and people leave beside config files.
bool IsLeftover(std::string_view name) {
  const std::string lower = Lower(name) + "/";
  for (const char* part :
       {".json.", ".yaml.",  ".yml.",    ".toml.",    ".env.",
        ".ini.",  ".flags.", ".gflags.", ".bak/",     ".old/",
        ".orig/", ".new/",   ".tmp/",    ".swp/",     ".save/",
        ".rej/",  ".md/",    ".rpmnew/", ".rpmsave/", ".rpmorig/",
        "___jb_", ".dpkg-",  ".ucf-",    ".pacnew/",  ".pacsave/"}) {
    if (lower.find(part) != std::string::npos) return true;
  }
  return StartsWith(lower, "#") || StartsWith(lower, "readme.") ||
         lower == "readme/" || lower == "license/";
}

bool IsSkipped(std::string_view name, bool is_volume) {
  if (EndsWith(name, "~")) return true;
  if (StartsWith(name, "."))
    return !is_volume || !StartsWith(name, ".env") || !FormatOfFile(name) ||
           IsLeftover(name.substr(1));
  return !FormatOfFile(name) && IsLeftover(name) &&
         FindRegisteredByKey(name) == nullptr;
}

// Adds the path of each entry of `directory` under its name.
absl::Status ListDirectory(const std::string& directory, bool is_volume,
                           std::map<std::string, std::string>& paths) {
  std::error_code error;
  size_t count = 0;
  for (fs::directory_iterator it(directory, error); !error && it != fs::end(it);
       it.increment(error)) {
    if (++count > kMaxEntries)
      return InvalidArgument(
          Cat("it has more than the limit of ", kMaxEntries, " entries"));
    std::string name = it->path().filename().string();
    if (!IsSkipped(name, is_volume))
      paths[std::move(name)] = it->path().string();
  }
  return error ? ErrnoStatus(error.value()) : absl::OkStatus();
}

// The kubelet may remove a key's link just after the volume has listed it.
bool IsKeyLinkOrGone(const std::string& path) {
  std::error_code error;
  const fs::path target = fs::read_symlink(path, error);
  return error == std::errc::no_such_file_or_directory ||
         StartsWith(target.string(), Cat(kDataLink, "/"));
}

// One attempt to read some paths. It follows each link once, and then keeps to
// that target.
class VersionReader {
 public:
  PathContents Read(const std::string& path, Streams streams) {
    PathContents contents;
    const Node node = Resolve(path, contents.links);
    const std::string name = path.substr(path.rfind('/') + 1);
    contents.is_directory = S_ISDIR(node.mode);
    contents.is_stream =
        node.mode != 0 && !S_ISREG(node.mode) && !contents.is_directory;
    contents.is_volume = IsInVolume(node.path);
    if (contents.is_directory) {
      contents.error = ReadDirectory(node.path, contents);
      // Docker makes such a directory when a file that it is to mount is
      // missing.
      if (contents.files.empty() && FormatOfFile(name))
        contents.error.Update(InvalidArgument("it is a directory"));
    } else if (contents.is_stream && streams == Streams::kRefuse) {
      contents.error = InvalidArgument("it has become a pipe or a device");
    } else {
      contents.error = AddFile(name, node, contents);
    }
    if (!contents.error.ok()) contents.files.clear();
    may_be_stale_ |=
        !contents.is_stream &&
        (contents.is_directory || !contents.error.ok() || !node.is_real);
    return contents;
  }

  // A version that is no longer current may have been half deleted. That shows
  // as an error for a file, but not for a directory.
  bool IsOfOneVersion() const {
    return !was_replaced_ &&
           (!may_be_stale_ || absl::c_all_of(targets_, [](const auto& link) {
             std::error_code gone;
             return link.second.empty() ||
                    fs::read_symlink(link.first, gone) == link.second;
           }));
  }

 private:
  struct Node {
    std::string path;
    mode_t mode = 0;      // 0 if there is nothing there.
    uint64_t inode = 0;   // Of a file.
    bool is_real = true;  // The path has no link in it.
  };

  // Like realpath. Where that would fail, as for /dev/stdin or below a
  // directory that may not be searched, the result has the path as it is.
  Node Resolve(const std::string& path, Links& passed) {
    constexpr int kMostLinks = 40;
    std::error_code error;
    std::string rest =
        StartsWith(path, "/") ? path : fs::absolute(path, error).string();
    Node node = {"", S_IFDIR};
    struct stat found = {};
    for (int links = 0; !error && links <= kMostLinks;) {
      const size_t start = rest.find_first_not_of('/');
      if (start == std::string::npos)
        return {node.path.empty() ? "/" : node.path, node.mode};
      const size_t end = std::min(rest.find('/', start), rest.size());
      const std::string part = rest.substr(start, end - start);
      rest.erase(0, end);
      if (part == "..")
        node.path.erase(std::min(node.path.rfind('/'), node.path.size()));
      if (part == "." || part == "..") continue;

      std::string next = Cat(node.path, "/", part);
      auto known = targets_.find(next);
      if (known == targets_.end()) {
        if (lstat(next.c_str(), &found) != 0) break;
        if (!S_ISLNK(found.st_mode) && !S_ISDIR(found.st_mode) && rest.empty())
          return {std::move(next), found.st_mode, found.st_ino};
        if (!S_ISLNK(found.st_mode) && !S_ISDIR(found.st_mode)) break;
        known = targets_
                    .emplace(next, S_ISLNK(found.st_mode)
                                       ? fs::read_symlink(next, error).string()
                                       : "")
                    .first;
      }
      if (known->second.empty()) {
        node.path = std::move(next);
        continue;
      }
      ++links;
      passed.insert(*known);
      if (StartsWith(known->second, "/")) node.path.clear();
      rest.insert(0, known->second);
    }
    return {path, stat(path.c_str(), &found) == 0 ? found.st_mode : mode_t{0},
            0, /*is_real=*/false};
  }

  static absl::Status AddFile(const std::string& name, const Node& node,
                              PathContents& contents) {
    absl::StatusOr<std::string> bytes = ReadFile(node.path, kMaxFileBytes);
    contents.inodes[node.path] = node.inode;
    if (!bytes.ok()) return bytes.status();
    contents.files.emplace(name, *std::move(bytes));
    return absl::OkStatus();
  }

  absl::Status ReadDirectory(const std::string& directory,
                             PathContents& contents) {
    const NoCancellation no_cancellation;
    const std::string data = Cat(directory, "/", kDataLink);
    const Node current = Resolve(data, contents.links);
    const bool has_versions =
        contents.links.count(data) != 0 || S_ISDIR(current.mode);
    const std::string& version = has_versions ? current.path : directory;
    contents.is_volume |= has_versions;
    contents.inodes[version + "/"] = 0;

    // While this is open, no other directory can have its inode's number.
    const int held = open(version.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (held < 0) return ErrnoStatus();
    const absl::Cleanup check_and_close = [&] {
      struct stat before = {};
      struct stat now = {};
      was_replaced_ |=
          fstat(held, &before) != 0 || stat(version.c_str(), &now) != 0 ||
          before.st_dev != now.st_dev || before.st_ino != now.st_ino;
      close(held);
    };

    std::map<std::string, std::string> paths;
    absl::Status status = ListDirectory(version, contents.is_volume, paths);
    if (has_versions) {
      // Other files may be mounted beside a volume's own.
      std::map<std::string, std::string> beside;
      status.Update(ListDirectory(directory, /*is_volume=*/false, beside));
      for (const auto& [name, path] : beside) {
        if (!IsKeyLinkOrGone(path)) paths[name] = path;
      }
    }
    if (!status.ok()) return status;
    size_t total = 0;
    for (const auto& [name, path] : paths) {
      const Node node = Resolve(path, contents.links);
      const bool is_other = node.mode != 0 && !S_ISREG(node.mode);
      if (is_other && (!S_ISDIR(node.mode) || !FormatOfFile(name))) continue;
      if (status = AddFile(name, node, contents); !status.ok())
        return About(Printable(name), status);
      total += contents.files[name].size();
      if (total > kMaxFileBytes)
        return About("its files together", TooLarge(kMaxFileBytes));
    }
    return status;
  }

  Links targets_;  // A directory is here too, with no target.
  bool may_be_stale_ = false;
  bool was_replaced_ = false;
};

}  // namespace

size_t PathContents::Hash() const {
  return absl::HashOf(std::string(error.message()), is_directory, is_volume,
                      files);
}

std::vector<ContentsPtr> ReadTogether(const std::vector<std::string>& paths,
                                      Streams streams) {
  constexpr int kMostAttempts = 1000;
  for (int count = 0; count < kMostAttempts; ++count) {
    VersionReader attempt;
    std::vector<ContentsPtr> all;
    all.reserve(paths.size());
    for (const std::string& path : paths)
      all.push_back(
          std::make_shared<PathContents>(attempt.Read(path, streams)));
    if (attempt.IsOfOneVersion()) return all;
  }
  const ContentsPtr failed = std::make_shared<PathContents>(
      PathContents{Error(absl::StatusCode::kUnavailable,
                         "it changes faster than it can be read")});
  return std::vector(paths.size(), failed);
}

KNOBS_INTERNAL_END
