#include "base/read_file.h"

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/errors.h"

KNOBS_INTERNAL_BEGIN

absl::Status TooLarge(size_t max_bytes) {
  return InvalidArgument(
      Cat("larger than the limit of ", max_bytes >> 20U, " MiB"));
}

absl::StatusOr<std::string> ReadFile(const std::string& path,
                                     size_t max_bytes) {
  std::string contents;
  const absl::Status status = os::ReadBlocks(path, [&](std::string_view block) {
    return contents.append(block).size() <= max_bytes;
  });
  if (contents.size() > max_bytes) return TooLarge(max_bytes);
  if (status.ok()) return contents;
  return os::Stat(path, os::AtLink::kFollow).is == os::FileInfo::Is::kDirectory
             ? InvalidArgument("it is a directory")
             : status;
}

absl::StatusOr<std::string_view> AsBytes(std::string_view contents) {
  if (StartsWith(contents, "\xff\xfe") || StartsWith(contents, "\xfe\xff") ||
      contents.find('\0') != std::string_view::npos) {
    return InvalidArgument(
        "it is UTF-16, UTF-32 or holds NUL bytes; save it as UTF-8");
  }
  ConsumePrefix(contents, "\xef\xbb\xbf");
  return contents;
}

absl::Status CheckUtf8(std::string_view text) {
  size_t number = 0;
  for (const absl::string_view line : absl::StrSplit(ToAbsl(text), '\n')) {
    ++number;
    if (!IsUtf8(ToStd(line)))
      return InvalidArgument(Cat("line ", number, ": it ", kNotUtf8));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> AsOneValue(std::string_view contents) {
  absl::StatusOr<std::string_view> text = AsBytes(contents);
  if (!text.ok()) return text.status();
  if (EndsWith(*text, "\n"))
    text->remove_suffix(EndsWith(*text, "\r\n") ? 2 : 1);
  if (!os::kFilesAreText) return std::string(*text);
  if (absl::Status status = CheckUtf8(*text); !status.ok()) return status;
  return absl::StrReplaceAll(ToAbsl(*text), {{"\r\n", "\n"}});
}

bool IsStream(const std::string& path) {
  return os::Stat(path, os::AtLink::kFollow).is == os::FileInfo::Is::kStream;
}

std::string JoinPath(std::string_view directory, std::string_view name) {
  const bool is_ended = BaseName(directory).empty();
  return Cat(directory, os::kSeparators.substr(0, is_ended ? 0 : 1), name);
}

std::string_view BaseName(std::string_view path) {
  return path.substr(path.find_last_of(os::kSeparators) + 1);
}

KNOBS_INTERNAL_END
