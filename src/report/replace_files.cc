#include "report/replace_files.h"

#include <atomic>

#include "absl/cleanup/cleanup.h"
#include "base/errors.h"
#include "base/read_file.h"

KNOBS_INTERNAL_BEGIN
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTemporary = ".tmp.";

// Writes `contents` durably to a new file beside `path`, and adds its name to
// `written`.
absl::Status WriteBeside(const std::string& path, std::string_view contents,
                         unsigned mode, std::vector<std::string>& written) {
  static std::atomic<uint64_t> serial{0};
  if (os::Stat(path, os::AtLink::kFollow).is == os::FileInfo::Is::kDirectory)
    return FailedPrecondition("a directory");
  std::string& name = written.emplace_back();
  absl::Status status;
  do {  // Another host, or a crashed run, may have had the same process id.
    name = Cat(path, kTemporary, os::ProcessId(), ".", serial++);
    status = os::WriteNewFile(name, contents, mode);
  } while (absl::IsAlreadyExists(status));
  return status;
}

absl::Status CannotWrite(const std::string& path, const absl::Status& reason) {
  return About(Cat("cannot write ", Printable(path)), reason);
}

}  // namespace

absl::Status ReplaceFiles(
    const std::string& directory,
    const std::vector<std::pair<std::string, std::string>>& files,
    unsigned mode) {
  const NoCancellation no_cancellation;
  std::error_code error;
  fs::create_directories(os::ToPath(directory), error);
  if (error) return CannotWrite(directory, SystemStatus(error));

  std::vector<std::string> written;
  const absl::Cleanup remove_leftovers = [&] {
    for (const std::string& path : written) fs::remove(os::ToPath(path), error);
  };
  for (const auto& [name, contents] : files) {
    const std::string path = JoinPath(directory, name);
    const absl::Status status = WriteBeside(path, contents, mode, written);
    if (!status.ok()) return CannotWrite(path, status);
  }
  for (size_t i = 0; i < files.size(); ++i) {
    const std::string path = JoinPath(directory, files[i].first);
    const absl::Status status = os::Replace(written[i], path);
    if (!status.ok()) return CannotWrite(path, status);
  }
  return CannotWrite(directory, os::SyncDirectory(directory));
}

void RemoveLeftovers(const fs::path& path) {
  const std::string start = Cat(os::ToText(path.filename()), kTemporary);
  std::error_code error;
  std::error_code ignored;
  for (fs::directory_iterator file(path.parent_path(), error), end;
       !error && file != end; file.increment(error)) {
    const std::string name = os::ToText(file->path().filename());
    if (StartsWith(name, start) &&
        name.find_first_not_of("0123456789.", start.size()) ==
            std::string::npos)
      fs::remove(file->path(), ignored);
  }
}

KNOBS_INTERNAL_END
