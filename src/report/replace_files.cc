#include "report/replace_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "absl/cleanup/cleanup.h"
#include "base/errors.h"

KNOBS_INTERNAL_BEGIN
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTemporary = ".tmp.";

// EINVAL is from a file system that has nothing to sync.
absl::Status SyncAndClose(int file) {
  absl::Status status;
  if (fsync(file) != 0 && errno != EINVAL) status = ErrnoStatus();
  if (close(file) != 0) status.Update(ErrnoStatus());
  return status;
}

// Writes `contents` durably to a new file beside `path`, and adds its name to
// `written`.
absl::Status WriteBeside(const fs::path& path, std::string_view contents,
                         mode_t mode, std::vector<fs::path>& written) {
  static std::atomic<uint64_t> serial{0};
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return FailedPrecondition("a directory");
  std::string name;
  int file = -1;
  do {  // Another host, or a crashed run, may have had the same process id.
    name = Cat(path.string(), kTemporary, getpid(), ".", serial++);
    file = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  } while (file < 0 && errno == EEXIST);
  if (file < 0) return ErrnoStatus();
  written.emplace_back(name);

  absl::Status status;
  while (status.ok() && !contents.empty()) {
    const ssize_t count = write(file, contents.data(), contents.size());
    if (count >= 0) contents.remove_prefix(static_cast<size_t>(count));
    if (count < 0 && errno != EINTR) status = ErrnoStatus();
  }
  status.Update(SyncAndClose(file));
  return status;
}

absl::Status CannotWrite(const fs::path& path, const absl::Status& reason) {
  return About(Cat("cannot write ", Printable(path.string())), reason);
}

}  // namespace

absl::Status ReplaceFiles(
    const fs::path& directory,
    const std::vector<std::pair<std::string, std::string>>& files,
    mode_t mode) {
  const NoCancellation no_cancellation;
  std::error_code error;
  fs::create_directories(directory, error);
  if (error) return CannotWrite(directory, ErrnoStatus(error.value()));

  std::vector<fs::path> written;
  const absl::Cleanup remove_leftovers = [&] {
    for (const fs::path& path : written) fs::remove(path, error);
  };
  for (const auto& [name, contents] : files) {
    const absl::Status status =
        WriteBeside(directory / name, contents, mode, written);
    if (!status.ok()) return CannotWrite(directory / name, status);
  }
  for (size_t i = 0; i < files.size(); ++i) {
    const fs::path path = directory / files[i].first;
    const fs::file_status old = fs::status(path, error);
    if (!error) fs::permissions(written[i], old.permissions(), error);
    fs::rename(written[i], path, error);
    if (error) return CannotWrite(path, ErrnoStatus(error.value()));
  }
  // A rename is durable once its directory is. One that cannot be read, such as
  // a drop box, cannot be synced.
  const int folder = open(directory.c_str(), O_RDONLY | O_CLOEXEC);
  if (folder < 0) return absl::OkStatus();
  return CannotWrite(directory, SyncAndClose(folder));
}

void RemoveLeftovers(const fs::path& path) {
  const std::string start = Cat(path.filename().string(), kTemporary);
  std::error_code error;
  for (fs::directory_iterator file(path.parent_path(), error), end;
       !error && file != end; file.increment(error)) {
    const std::string name = file->path().filename().string();
    if (StartsWith(name, start) &&
        name.find_first_not_of("0123456789.", start.size()) ==
            std::string::npos)
      unlink(file->path().c_str());
  }
}

KNOBS_INTERNAL_END
