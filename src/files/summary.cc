// Dumps of this thread's values, and writing them to a directory.

#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include "files/report.h"
#include "knobs/files.h"
#include "platform.h"
#include "registry/registry.h"
#include "registry/resolve.h"
#include "value/faults.h"
#include "value/text.h"

namespace knobs {
namespace internal {

std::vector<Row> Survey() {
  std::vector<Row> rows;
  const RegistryLock lock;
  const std::vector<Entry*> entries = EntriesByName();
  rows.reserve(entries.size());
  for (Entry* entry : entries) rows.push_back({entry, Peek(*entry)});
  return rows;
}

namespace {

absl::Status CannotWrite(const std::filesystem::path& path,
                         const absl::Status& reason) {
  if (reason.ok()) return reason;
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
}  // namespace internal

absl::StatusOr<std::string> DumpJson() {
  return internal::JsonValues(internal::Survey());
}

std::string DumpText() { return internal::TextTable(internal::Survey()); }

absl::Status WriteSummary(const std::filesystem::path& directory) {
  if (directory.empty()) {
    return absl::InvalidArgumentError("the summary's directory is empty text");
  }
  const std::vector<internal::Row> rows = internal::Survey();
  const absl::StatusOr<std::string> values = internal::JsonValues(rows);
  if (!values.ok()) return values.status();
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (error) return internal::CannotWrite(directory, internal::ToStatus(error));

  const internal::StagedFile json(directory / "config.json", *values);
  const internal::StagedFile text(directory / "config.txt",
                                  internal::TextTable(rows));
  absl::Status status = json.Ready();
  status.Update(text.Ready());
  if (status.ok()) status = json.Replace();
  if (status.ok()) status = text.Replace();
  return status;
}

}  // namespace knobs
