#include "flags/given_flags.h"

#include <memory>
#include <optional>
#include <utility>

#include "access/winner.h"
#include "base/errors.h"
#include "base/platform.h"
#include "flags/arguments.h"
#include "flags/bash_completion.h"
#include "flags/help_page.h"
#include "knobs/info.h"
#include "registry/lookup.h"
#include "registry/naming.h"
#include "registry/registry.h"
#include "report/html.h"
#include "report/json.h"
#include "report/json_schema.h"
#include "report/tables.h"
#include "sources/config_file.h"
#include "sources/first_reading.h"
#include "sources/presets.h"
#include "sources/values.h"
#include "value/format.h"
#include "value/parse.h"

KNOBS_INTERNAL_BEGIN
namespace {

Origin OriginOf(const GivenFlags& given, std::string_view name,
                std::string_view place) {
  if (given.setter == Setter::kCommandLine) return FlagOrigin(name, place);
  if (given.setter == Setter::kVariable)
    return {kFromFlagsInVariable, given.variable};
  return {given.setter == Setter::kNewDefault ? kFromNewDefault : kFromCode,
          Cat("ParseFrom of --", name)};
}

bool IsPlaceholder(Entry& entry, std::string_view text) {
  if (text == kErrorText) return !PeekWinner(entry)->error.ok();
  return text == kSecretText && entry.domain().secret;
}

// Nobody sees a blank at the end of a flagfile's line, but a string keeps it.
void WarnOfLastBlank(const Entry& entry, std::string_view text,
                     std::string_view place) {
  if (!place.empty() && !HasItems(entry.type) && IsFreeString(entry.domain()) &&
      (EndsWith(text, " ") || EndsWith(text, "\t"))) {
    WarnOnce(Cat(FlagOrigin(entry.name, place).ToString(),
                 " ends with a blank, which stays in the value"),
             Cat(entry.id, " ends with a blank in ",
                 place.substr(0, place.rfind(':'))));
  }
}

}  // namespace

Origin FlagOrigin(std::string_view name, std::string_view place) {
  return {kFromFlag, Cat("--", name, place.empty() ? "" : " in ", place)};
}

void GivenFlags::AddReport(std::string_view text) {
  const std::string format = Lower(Trim(text));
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
  } else if (format == "html") {
    reports.emplace_back(&StatusPage);
  } else if (format == "bash") {
    ++lists_;
    reports.emplace_back([name = program] { return BashCompletion(name); });
  } else if (format == "help") {
    ++lists_;
    reports.emplace_back(&HelpForOptions);
  } else {
    proposal.Fail(InvalidArgument(Cat("flag --", kPrintFlag, ": bad value ",
                                      Excerpt(text), ": expected one of ",
                                      Join(kPrintFormats, ", "))));
  }
}

void GivenFlags::AddBuiltin(std::string_view name, std::string_view text) {
  if (text == kNoneText) return;
  if (name == kFileFlag) return ProposeFile(std::string(text), {}, proposal);
  if (name == kPresetFlag) return ProposePreset(text, proposal);
  if (name == kPrintFlag) return AddReport(text);
  const absl::StatusOr<Entry*> found = UseEntry(text);
  proposal.Fail(About(Cat("flag --", kExplainFlag), found.status()));
  if (!found.ok()) return;
  reports.emplace_back(
      [entry = *found] { return Explain(*entry).ToString() + "\n"; });
}

// The second edit undoes the value, unless the first found the default.
void GivenFlags::AddIfDefault(Entry& entry, std::string_view text,
                              Origin origin) {
  const auto before = std::make_shared<State>();
  proposal.Add(entry, [before](const State& state) { *before = state; });
  ProposeValue(entry, Input::Text(text), std::move(origin), proposal);
  proposal.Add(entry, [before, &entry](State& state) {
    if (entry.Winner(*before)->origin.kind.source != Source::kDefault)
      state = *before;
  });
}

void GivenFlags::Add(std::string_view name, std::string_view text,
                     std::string_view place) {
  const bool is_parsing =
      setter == Setter::kCommandLine || setter == Setter::kVariable;
  if (is_parsing) {
    const absl::Status status = CheckNoSecretInside(name, text);
    if (!status.ok()) return proposal.Fail(AtPlace(place, status));
  }
  if (FindBuiltinFlag(name) != nullptr) return AddBuiltin(name, text);
  Origin origin = OriginOf(*this, name, place);
  Entry* entry = FindProposed(name, origin, proposal);
  if (entry == nullptr || IsPlaceholder(*entry, text)) return;
  if (setter == Setter::kCodeIfDefault)
    return AddIfDefault(*entry, text, std::move(origin));

  WarnOfLastBlank(*entry, text, place);

  // An adopted flag's text means what it did before the flag was adopted.
  const std::optional<Value> parsed =
      entry->adoption ? entry->adoption->ParseAsAbseil(text) : std::nullopt;
  const Input input = parsed ? Input::Of(*parsed) : Input::Text(text);
  if (!is_parsing || !HasItems(entry->type)) {
    ProposeValue(*entry, input, std::move(origin), proposal);
  } else if (std::optional<Value> items =
                 ValidateProposed(*entry, input, origin, proposal)) {
    repeated.Add(*entry, *std::move(items), std::move(origin));
  }
}

void GivenFlags::AddParsed(Entry& entry, std::string_view text,
                           std::string_view place) {
  // A list is parsed again, to find the items that a later flag loses.
  if (HasItems(entry.type)) return Add(entry.name, text, place);
  WarnOfLastBlank(entry, text, place);
  ReadEnvironmentOnce(entry, proposal.variables());
  proposal.Add(
      entry, [&entry, origin = FlagOrigin(entry.name, place)](State& state) {
        if (state.sighting == nullptr) return;
        state.layers.Put(
            entry.MakeLayer(Origin(origin), Value(state.sighting->value)));
      });
}

absl::StatusOr<std::vector<Report>> CommitFlags(
    const std::function<void(GivenFlags&)>& add,
    const std::function<absl::Status(Proposal&)>& commit) {
  while (true) {
    GivenFlags given;
    add(given);
    given.repeated.Propose(given.proposal);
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

KNOBS_INTERNAL_END
