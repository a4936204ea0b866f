#include "knobs/files.h"

#include "access/winner.h"
#include "base/errors.h"
#include "base/file_io.h"
#include "registry/lookup.h"
#include "report/json.h"
#include "report/tables.h"
#include "sources/config_file.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

absl::Status LoadFile(const std::filesystem::path& path, LoadOptions options) {
  while (true) {
    internal::Proposal proposal;
    ProposeFile(path, options.ignore_unknown, proposal);
    absl::Status status = proposal.Commit();
    if (!proposal.outdated()) return status;
  }
}

absl::StatusOr<std::string> DumpJson() {
  return JsonValues(internal::PeekWinners(internal::EntriesByName()));
}

std::string DumpText() {
  return TextTable(internal::PeekWinners(internal::EntriesByName()));
}

absl::Status WriteSummary(const std::filesystem::path& directory) {
  if (directory.empty()) {
    return internal::InvalidArgument("the summary's directory is empty text");
  }
  const auto winners = internal::PeekWinners(internal::EntriesByName());
  const absl::StatusOr<std::string> json = JsonValues(winners);
  if (!json.ok()) return json.status();
  return internal::ReplaceFiles(
      directory, {{"config.json", *json}, {"config.txt", TextTable(winners)}});
}

KNOBS_INTERNAL_END_PUBLIC
