#include "flags/given_flags.h"

#include <cstdlib>
#include <utility>

#include "access/winner.h"
#include "base/platform.h"
#include "knobs/info.h"
#include "registry/lookup.h"
#include "registry/naming.h"
#include "report/json.h"
#include "report/tables.h"
#include "sources/config_file.h"
#include "sources/presets.h"
#include "sources/values.h"

KNOBS_INTERNAL_BEGIN
namespace {

void AddFileFlag(std::string_view path, GivenFlags& given) {
  ProposeFile(path, /*ignore_unknown=*/false, given.proposal);
}

void AddPresetFlag(std::string_view name, GivenFlags& given) {
  ProposePreset(name, given.proposal);
}

void AddExplainFlag(std::string_view name, GivenFlags& given) {
  const absl::StatusOr<Entry*> found = UseEntry(name);
  given.proposal.Fail(About(Cat("flag --", kExplainFlag), found.status()));
  if (!found.ok()) return;
  given.reports.emplace_back(
      [entry = *found] { return Explain(*entry).ToString() + "\n"; });
}

void AddPrintFlag(std::string_view text, GivenFlags& given) {
  const std::string format = Lower(Trim(text));
  std::vector<Report>& reports = given.reports;
  if (format == "text") {
    reports.emplace_back(
        [] { return TextTable(PeekWinners(EntriesByName())); });
  } else if (format == "json") {
    reports.emplace_back(
        [] { return JsonValues(PeekWinners(EntriesByName())); });
  } else if (format == "markdown") {
    reports.emplace_back([] { return MarkdownTable(EntriesByName()); });
  } else if (format == "schema") {
    reports.emplace_back([] { return JsonSchema(EntriesByName()); });
  } else {
    given.proposal.Fail(absl::InvalidArgumentError(
        Cat("flag --", kPrintFlag, ": bad value ", Excerpt(text),
            ": expected one of text, json, markdown, schema")));
  }
}

std::vector<Report>& WaitingReportsLocked()
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  static auto* const reports = new std::vector<Report>;
  return *reports;
}

}  // namespace

ABSL_CONST_INIT const std::array<BuiltinFlag, 4> kBuiltinFlags = {{
    {kFileFlag, "Loads a JSON config file. Repeatable.", &AddFileFlag},
    {kPresetFlag, "Applies a preset. Repeatable.", &AddPresetFlag},
    {kExplainFlag, "Prints why the named option has its value.",
     &AddExplainFlag},
    {kPrintFlag, "Prints every option, as text, json, markdown or schema.",
     &AddPrintFlag},
}};

const BuiltinFlag* FindBuiltinFlag(std::string_view name) {
  for (const BuiltinFlag& flag : kBuiltinFlags) {
    if (flag.name == name) return &flag;
  }
  return nullptr;
}

FlagArity KnobsFlagArity(std::string_view name) {
  if (FindBuiltinFlag(name) != nullptr) return FlagArity::kValue;
  const Entry* entry = FindEntry(name);
  if (entry == nullptr) return FlagArity::kNotAFlag;
  return IsBool(entry->type) ? FlagArity::kNoValue : FlagArity::kValue;
}

void GivenFlags::Add(std::string_view name, std::string_view text) {
  if (const BuiltinFlag* flag = FindBuiltinFlag(name)) {
    flag->add(text, *this);
  } else {
    ProposeValue(name, Input::Text(text), {kFromFlag, Cat("--", name)},
                 proposal);
  }
}

absl::Status PrintReports(const std::vector<Report>& reports) {
  if (reports.empty()) return absl::OkStatus();
  std::string output;
  for (const Report& report : reports) {
    const absl::StatusOr<std::string> text = report();
    if (!text.ok()) return text.status();
    output += *text;
  }
  return About("cannot print", Print(output));
}

absl::Status CommitFlag(std::string_view name, std::string_view text,
                        CommitChecks checks) {
  GivenFlags given;
  given.Add(name, text);
  absl::Status status = given.proposal.Commit(checks);
  if (!status.ok() || given.reports.empty()) return status;
  std::atexit([] { WarnUnlessOk(PrintWaitingReports()); });
  const MutexLock lock(registry_mutex);
  WaitingReportsLocked().push_back(std::move(given.reports.front()));
  return status;
}

absl::Status PrintWaitingReports() {
  std::vector<Report> reports;
  {
    const MutexLock lock(registry_mutex);
    reports.swap(WaitingReportsLocked());
  }
  return PrintReports(reports);
}

KNOBS_INTERNAL_END
