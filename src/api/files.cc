#include "knobs/files.h"

#include "access/winner.h"
#include "base/errors.h"
#include "base/replace_files.h"
#include "registry/lookup.h"
#include "report/html.h"
#include "report/json.h"
#include "report/tables.h"
#include "sources/config_file.h"
#include "sources/reload.h"
#include "sources/watcher.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

absl::Status LoadFile(const std::filesystem::path& path, LoadOptions options) {
  while (true) {
    internal::Proposal proposal;
    ProposeFile(path.string(), {options.ignore_unknown, options.nested_json},
                proposal);
    absl::Status status = proposal.Commit();
    if (!proposal.outdated()) return status;
  }
}

absl::Status UnloadFile(const std::filesystem::path& path) {
  return internal::WithdrawFile(path.string());
}

absl::StatusOr<Outcome> ReloadFiles() { return internal::ReloadAllFiles(); }

Subscription WatchFiles(WatchOptions options) {
  return internal::StartWatcher(options.period, std::move(options.on_reload));
}

absl::StatusOr<std::string> DumpJson() {
  return JsonValues(internal::PeekWinners(internal::EntriesByName()));
}

std::string DumpText() {
  return TextTable(internal::PeekWinners(internal::EntriesByName()));
}

std::string DumpHtml() { return internal::StatusPage(); }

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
