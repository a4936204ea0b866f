#include "base/read_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "base/errors.h"

KNOBS_INTERNAL_BEGIN

absl::Status TooLarge(size_t max_bytes) {
  return InvalidArgument(
      Cat("larger than the limit of ", max_bytes >> 20U, " MiB"));
}

absl::StatusOr<std::string> ReadFile(const std::string& path,
                                     size_t max_bytes) {
  // With a FILE, a forked child's `exit` could move the position in the file.
  int file = -1;
  do {
    file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  } while (file < 0 && errno == EINTR);
  if (file < 0) return ErrnoStatus();
  const absl::Cleanup close_file = [&] {
    const NoCancellation no_cancellation;
    // On macOS, all who open /dev/stdin share one position in its file.
    if (StartsWith(path, "/dev/")) lseek(file, 0, SEEK_SET);
    close(file);
  };
  std::string contents;
  std::array<char, 8192> block;  // NOLINT(*-member-init): read fills it.
  while (const ssize_t size = read(file, block.data(), block.size())) {
    if (size < 0 && errno == EINTR) continue;
    if (size < 0) {
      return errno == EISDIR ? InvalidArgument("it is a directory")
                             : ErrnoStatus();
    }
    contents.append(block.data(), static_cast<size_t>(size));
    if (contents.size() > max_bytes) return TooLarge(max_bytes);
  }
  return contents;
}

absl::StatusOr<std::string_view> AsUtf8(std::string_view contents) {
  if (StartsWith(contents, "\xff\xfe") || StartsWith(contents, "\xfe\xff") ||
      contents.find('\0') != std::string_view::npos) {
    return InvalidArgument(
        "it is UTF-16, UTF-32 or holds NUL bytes; save it as UTF-8");
  }
  ConsumePrefix(contents, "\xef\xbb\xbf");
  return contents;
}

absl::StatusOr<std::string_view> AsOneValue(std::string_view contents) {
  absl::StatusOr<std::string_view> text = AsUtf8(contents);
  if (text.ok() && EndsWith(*text, "\n")) {
    text->remove_suffix(EndsWith(*text, "\r\n") ? 2 : 1);
  }
  return text;
}

bool IsStream(const std::string& path) {
  std::error_code missing;
  return std::filesystem::is_other(path, missing);
}

std::string AbsolutePath(const std::string& path) {
  if (StartsWith(path, "/") && !EndsWith(path, "/") &&
      path.find("/.") == std::string::npos &&
      path.find("//") == std::string::npos)
    return path;
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path whole = fs::absolute(path, error);
  fs::path plain;
  for (const fs::path& part : error ? fs::path(path) : whole) {
    if (part == ".." && plain.filename() != ".." &&
        !fs::is_symlink(plain, error)) {
      plain = plain.parent_path();
    } else if (part != "." && !part.empty()) {
      plain /= part;
    }
  }
  return plain.string();
}

KNOBS_INTERNAL_END
