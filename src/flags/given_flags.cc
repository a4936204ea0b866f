#include "flags/given_flags.h"

#include <cstdlib>
#include <memory>
#include <utility>

#include "absl/strings/ascii.h"
#include "access/winner.h"
#include "base/errors.h"
#include "base/platform.h"
#include "knobs/info.h"
#include "registry/lookup.h"
#include "registry/naming.h"
#include "report/json.h"
#include "report/tables.h"
#include "sources/config_file.h"
#include "sources/presets.h"
#include "sources/values.h"
#include "value/format.h"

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
    given.proposal.Fail(InvalidArgument(
        Cat("flag --", kPrintFlag, ": bad value ", Excerpt(text),
            ": expected one of text, json, markdown, schema")));
  }
}

Origin OriginOf(std::string_view name, Setter setter) {
  if (setter == Setter::kCommandLine) return {kFromFlag, Cat("--", name)};
  return {setter == Setter::kNewDefault ? kFromNewDefault : kFromCode,
          Cat("ParseFrom of --", name)};
}

// True if a secret was given inside the value of a flag that would show it.
bool HoldsSecretFlag(std::string_view name, std::string_view text) {
  constexpr size_t kLongestFlag = 256;
  bool in_word = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    // A flag starts with a dash, perhaps a typographic one.
    if (!in_word && (byte == '-' || !absl::ascii_isascii(byte))) {
      const std::string_view rest = text.substr(i, kLongestFlag);
      if (rest.find_first_of("= \t\n") != std::string_view::npos &&
          IsSecretFlag(rest)) {
        return !IsSecretFlag(Cat("--", name));
      }
    }
    in_word = absl::ascii_isalnum(byte) || byte == '-' || byte == '_';
  }
  return false;
}

bool IsPlaceholder(Entry& entry, std::string_view text) {
  if (text == kErrorText) return !PeekWinner(entry)->error.ok();
  return text == kSecretText && entry.domain().secret;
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

void GivenFlags::Add(std::string_view name, std::string_view text,
                     Setter setter) {
  if (setter == Setter::kCommandLine && HoldsSecretFlag(name, text)) {
    return proposal.Fail(InvalidArgument(
        Cat("flag --", name,
            " is missing its value, or runs on into a secret's flag; "
            "give each flag as an argument or line of its own")));
  }
  if (const BuiltinFlag* flag = FindBuiltinFlag(name)) {
    if (text != kNoneText) flag->add(text, *this);
    return;
  }
  Origin origin = OriginOf(name, setter);
  Entry* entry = FindEntry(name);
  if (entry == nullptr) return RefuseUnknown(name, origin, proposal);
  if (IsPlaceholder(*entry, text)) return;
  WarnIfAlias(*entry, name);
  if (setter != Setter::kCodeIfDefault) {
    return ProposeValue(*entry, Input::Text(text), std::move(origin), proposal);
  }
  // The second edit undoes the value, unless the first found the default.
  const auto before = std::make_shared<State>();
  proposal.Add(*entry, [before](const State& state) { *before = state; });
  ProposeValue(*entry, Input::Text(text), std::move(origin), proposal);
  proposal.Add(*entry, [before, entry](State& state) {
    if (entry->Winner(*before)->origin.kind.source != Source::kDefault)
      state = *before;
  });
}

absl::StatusOr<std::vector<Report>> CommitFlags(
    const std::function<void(GivenFlags&)>& add,
    const std::function<absl::Status(Proposal&)>& commit) {
  while (true) {
    GivenFlags given;
    add(given);
    absl::Status status = commit(given.proposal);
    if (status.ok()) return std::move(given.reports);
    if (!given.proposal.outdated()) return status;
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
                        Setter setter) {
  const bool parsing = setter == Setter::kCommandLine;
  auto reports =
      CommitFlags([&](GivenFlags& given) { given.Add(name, text, setter); },
                  [&](Proposal& proposal) {
                    // Abseil sets flags one by one, so a rule may not hold
                    // until it is done.
                    return proposal.Commit(parsing ? CommitChecks::kReadable
                                                   : CommitChecks::kRules);
                  });
  if (!reports.ok() || reports->empty()) return reports.status();
  std::atexit([] { WarnUnlessOk(PrintWaitingReports()); });
  const MutexLock lock(registry_mutex);
  WaitingReportsLocked().push_back(std::move(reports->front()));
  return absl::OkStatus();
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
