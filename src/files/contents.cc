#include "files/contents.h"

#include <filesystem>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/hash/hash.h"
#include "base/errors.h"
#include "base/read_file.h"
#include "core/lookup.h"
#include "files/formats/readers.h"

KNOBS_INTERNAL_BEGIN

namespace {

namespace fs = std::filesystem;
using Is = os::FileInfo::Is;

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
  // Notepad adds ".txt" to the name of a file that is meant to be read.
  if (EndsWith(lower, ".txt/") && FormatOfFile(name.substr(0, name.size() - 4)))
    return false;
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
  if (EndsWith(name, "~") || name.find(" - Copy") != std::string_view::npos)
    return true;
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
  for (fs::directory_iterator it(os::ToPath(directory), error);
       !error && it != fs::end(it); it.increment(error)) {
    if (++count > kMaxEntries)
      return InvalidArgument(
          Cat("it has more than the limit of ", kMaxEntries, " entries"));
    const std::string name = os::ToText(it->path().filename());
    if (!IsSkipped(name, is_volume)) paths[name] = JoinPath(directory, name);
  }
  return SystemStatus(error);
}

// Returns "" if the path is not a link.
std::string TargetOf(const std::string& path) {
  std::error_code ignored;
  return os::ToText(fs::read_symlink(os::ToPath(path), ignored));
}

// The kubelet may remove a key's link just after the volume has listed it.
bool IsKeyLinkOrGone(const std::string& path) {
  return StartsWith(TargetOf(path), Cat(kDataLink, "/")) ||
         os::Stat(path, os::AtLink::kStop).is == Is::kMissing;
}

// One attempt to read some paths. It follows each link once, and then keeps to
// that target.
class VersionReader {
 public:
  PathContents Read(const std::string& path, Streams streams) {
    PathContents contents;
    const Node node = Resolve(path, contents.links);
    const std::string name(BaseName(path));
    contents.is_directory = node.info.is == Is::kDirectory;
    contents.is_stream = node.info.is == Is::kStream;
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
             return link.second.empty() || TargetOf(link.first) == link.second;
           }));
  }

 private:
  struct Node {
    std::string path;
    os::FileInfo info;
    bool is_real = true;  // The path has no link in it.
  };

  // Like realpath. Where that would fail, as for /dev/stdin, below a directory
  // that may not be searched, or on Windows, the result has the path as it is.
  Node Resolve(const std::string& path, Links& passed) {
    constexpr int kMostLinks = 40;
    std::string rest = os::AbsolutePath(path);
    Node node = {"", {Is::kDirectory}};
    const bool can_walk = StartsWith(rest, "/");
    for (int links = 0; can_walk && links <= kMostLinks;) {
      const size_t start = rest.find_first_not_of('/');
      if (start == std::string::npos)
        return {node.path.empty() ? "/" : node.path, node.info};
      const size_t end = std::min(rest.find('/', start), rest.size());
      const std::string part = rest.substr(start, end - start);
      rest.erase(0, end);
      if (part == "..")
        node.path.erase(std::min(node.path.rfind('/'), node.path.size()));
      if (part == "." || part == "..") continue;

      std::string next = Cat(node.path, "/", part);
      auto known = targets_.find(next);
      if (known == targets_.end()) {
        const os::FileInfo found = os::Stat(next, os::AtLink::kStop);
        std::string target = found.is == Is::kLink ? TargetOf(next) : "";
        if (target.empty() && found.is != Is::kDirectory) {
          if (!rest.empty() || found.is == Is::kMissing ||
              found.is == Is::kLink)
            break;
          return {std::move(next), found};
        }
        known = targets_.emplace(next, std::move(target)).first;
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
    return {path, os::Stat(path, os::AtLink::kFollow), /*is_real=*/false};
  }

  static absl::Status AddFile(const std::string& name, const Node& node,
                              PathContents& contents) {
    absl::StatusOr<std::string> bytes = ReadFile(node.path, kMaxFileBytes);
    contents.found[node.path] = {
        node.info.inode,
        bytes.ok() ? std::optional(bytes->size()) : std::nullopt};
    if (!bytes.ok()) return bytes.status();
    contents.files.emplace(name, *std::move(bytes));
    return absl::OkStatus();
  }

  absl::Status ReadDirectory(const std::string& directory,
                             PathContents& contents) {
    const NoCancellation no_cancellation;
    const std::string data = JoinPath(directory, kDataLink);
    const Node current = Resolve(data, contents.links);
    const bool has_versions =
        contents.links.count(data) != 0 || current.info.is == Is::kDirectory;
    const std::string& version = has_versions ? current.path : directory;
    contents.is_volume |= has_versions;
    contents.found[version + "/"] = {};
    absl::Status status;
    const absl::StatusOr<bool> stayed = os::StaysTheSameDirectory(version, [&] {
      status =
          ReadFiles(version, has_versions ? &directory : nullptr, contents);
    });
    was_replaced_ |= !stayed.value_or(true);
    return stayed.ok() ? status : stayed.status();
  }

  // `volume` is the directory that has the link to `version`, if any.
  absl::Status ReadFiles(const std::string& version, const std::string* volume,
                         PathContents& contents) {
    std::map<std::string, std::string> paths;
    absl::Status status = ListDirectory(version, contents.is_volume, paths);
    if (volume != nullptr) {
      // Other files may be mounted beside a volume's own.
      std::map<std::string, std::string> beside;
      status.Update(ListDirectory(*volume, /*is_volume=*/false, beside));
      for (const auto& [name, path] : beside) {
        if (!IsKeyLinkOrGone(path)) paths[name] = path;
      }
    }
    if (!status.ok()) return status;
    size_t total = 0;
    for (const auto& [name, path] : paths) {
      const Node node = Resolve(path, contents.links);
      if (node.info.is == Is::kStream || node.info.is_hidden ||
          (node.info.is == Is::kDirectory && !FormatOfFile(name)))
        continue;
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
