#include "report/replace_files.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>

#include "absl/cleanup/cleanup.h"
#include "base/errors.h"
#include "base/platform.h"
#include "knobs/internal/support.h"

KNOBS_INTERNAL_BEGIN
namespace {

namespace fs = std::filesystem;

// Writes `contents` durably to a new file beside `path`, and adds its name to
// `written`.
absl::Status WriteBeside(const fs::path& path, std::string_view contents,
                         std::vector<fs::path>& written) {
  static std::atomic<uint64_t> serial{0};
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return FailedPrecondition("a directory");
  std::string name;
  std::FILE* file = nullptr;
  do {  // Another host, or a crashed run, may have had the same process id.
    name = Cat(path.string(), ".tmp.", getpid(), ".", serial++);
    file = std::fopen(name.c_str(), "wbxe");
  } while (file == nullptr && errno == EEXIST);
  if (file == nullptr) return ErrnoStatus();
  written.emplace_back(name);

  // A forked child would inherit a buffer, and its `exit` would write it again.
  std::setvbuf(file, nullptr, _IONBF, 0);
  absl::Status status;
  if (std::fwrite(contents.data(), 1, contents.size(), file) <
          contents.size() ||
      fsync(fileno(file)) != 0) {
    status = ErrnoStatus();
  }
  if (std::fclose(file) != 0) status.Update(ErrnoStatus());
  return status;
}

absl::Status CannotWrite(const fs::path& path, const absl::Status& reason) {
  return About(Cat("cannot write ", Printable(path.string())), reason);
}

}  // namespace

absl::Status ReplaceFiles(
    const fs::path& directory,
    const std::vector<std::pair<std::string, std::string>>& files) {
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
        WriteBeside(directory / name, contents, written);
    if (!status.ok()) return CannotWrite(directory / name, status);
  }
  for (size_t i = 0; i < files.size(); ++i) {
    const fs::path path = directory / files[i].first;
    const fs::file_status old = fs::status(path, error);
    if (!error) fs::permissions(written[i], old.permissions(), error);
    fs::rename(written[i], path, error);
    if (error) return CannotWrite(path, ErrnoStatus(error.value()));
  }
  return absl::OkStatus();
}

KNOBS_INTERNAL_END
