#include "report/summary.h"

#include <string>
#include <system_error>

#include "base/errors.h"
#include "base/platform.h"
#include "report/json.h"
#include "report/tables.h"

namespace knobs::internal {
namespace {

absl::Status CannotWrite(const std::filesystem::path& path,
                         const absl::Status& reason) {
  return About(Cat("cannot write ", Printable(path.string())), reason);
}

// New contents for a file, which stay beside it until `Replace`.
class StagedFile {
 public:
  StagedFile(const std::filesystem::path& path, const std::string& contents)
      : path_(path), staged_(WriteBeside(path.string(), contents)) {}
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile() {
    std::error_code ignored;
    if (staged_.ok()) std::filesystem::remove(*staged_, ignored);
  }

  absl::Status Ready() const {
    std::error_code ignored;
    return CannotWrite(path_, std::filesystem::is_directory(path_, ignored)
                                  ? absl::FailedPreconditionError("a directory")
                                  : staged_.status());
  }

  absl::Status Replace() const {
    std::error_code error;
    const auto old = std::filesystem::status(path_, error);
    if (!error)
      std::filesystem::permissions(*staged_, old.permissions(), error);
    std::filesystem::rename(*staged_, path_, error);
    return CannotWrite(path_, ToStatus(error));
  }

 private:
  std::filesystem::path path_;
  absl::StatusOr<std::string> staged_;
};

}  // namespace

absl::Status WriteSummaryFiles(const std::filesystem::path& directory,
                               const std::vector<LayerPtr>& winners) {
  if (directory.empty()) {
    return absl::InvalidArgumentError("the summary's directory is empty text");
  }
  const absl::StatusOr<std::string> values = JsonValues(winners);
  if (!values.ok()) return values.status();
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (error) return CannotWrite(directory, ToStatus(error));

  const StagedFile json(directory / "config.json", *values);
  const StagedFile text(directory / "config.txt", TextTable(winners));
  absl::Status status = json.Ready();
  status.Update(text.Ready());
  if (status.ok()) status = json.Replace();
  if (status.ok()) status = text.Replace();
  return status;
}

}  // namespace knobs::internal
