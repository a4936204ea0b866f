#include "flags/given_flags.h"

#include <array>
#include <optional>
#include <utility>

#include "base/errors.h"
#include "base/platform.h"
#include "base/warnings.h"
#include "core/adoption.h"
#include "core/lookup.h"
#include "core/providers.h"
#include "core/winners.h"
#include "files/config_file.h"
#include "flags/arguments.h"
#include "flags/bash_completion.h"
#include "flags/help.h"
#include "knobs/files.h"
#include "report/report.h"
#include "value/parse.h"

KNOBS_INTERNAL_BEGIN
namespace {

bool IsPlaceholder(Entry& entry, std::string_view text) {
  if (text == kErrorText) return !PeekWinner(entry)->error.ok();
  return text == kSecretText && entry.secret();
}

// Nobody sees a space at the end of a flagfile's line, but a string keeps it.
void WarnOfLastSpace(const Entry& entry, std::string_view text,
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

bool OnlyDescribes(std::string_view format) {
  const std::string name = Lower(Trim(format));
  return name == "help" || name == "bash" || name == "markdown" ||
         name == "schema";
}

void GivenFlags::AddReport(std::string_view text) {
  const std::array<Report, kPrintFormats.size()> by_format = {
      &DumpText,       &DumpJson,
      &MarkdownTables, &ConfigFileSchema,
      &DumpHtml,       [name = program] { return BashCompletion(name); },
      &HelpForOptions};
  for (size_t i = 0; i < by_format.size(); ++i) {
    if (SameIgnoringCase(Trim(text), kPrintFormats[i]))
      return reports_.push_back(by_format[i]);
  }
  proposal_.Fail(
      InvalidArgument(Cat("flag --", kPrintFlag, ": bad value ", Excerpt(text),
                          ": expected one of ", Join(kPrintFormats, ", "))));
}

void GivenFlags::AddBuiltin(std::string_view name, std::string_view text) {
  if (text == kNoneText) return;
  if (name == kFileFlag)
    return ProposeFile(std::string(text), /*ignore_unknown=*/false, proposal_);
  if (name == kPresetFlag) return ProposePreset(text, proposal_);
  if (name == kPrintFlag) return AddReport(text);
  const absl::StatusOr<AnyOption> found = Config::Global().Find(text);
  proposal_.Fail(About(Cat("flag --", kExplainFlag), found.status()));
  if (!found.ok()) return;
  reports_.emplace_back(
      [option = *found] { return option.Explain().ToString() + "\n"; });
}

void GivenFlags::Add(std::string_view name, std::string_view text,
                     std::string_view place) {
  const bool is_flag = kind_.source == Source::kFlag;
  const bool is_parsing = is_flag || kind_.named;
  if (is_parsing) {
    const absl::Status status = CheckNoSecretInside(name, text);
    if (!status.ok()) return proposal_.Fail(AtPlace(place, status));
  }
  if (FindBuiltinFlag(name) != nullptr) return AddBuiltin(name, text);
  Origin origin =
      is_flag
          ? FlagOrigin(name, place)
          : Origin{kind_, is_parsing ? variable : Cat("ParseFrom of --", name)};
  Entry* entry = proposal_.Find(name, origin);
  if (entry == nullptr || IsPlaceholder(*entry, text)) return;
  if (only_if_default)
    return proposal_.PutIfDefault(*entry, Input::Text(text), std::move(origin));

  WarnOfLastSpace(*entry, text, place);

  // An adopted flag's text means what it did before the flag was adopted.
  const std::optional<Value> parsed =
      entry->adoption ? entry->adoption->ParseAsFlag(text) : std::nullopt;
  const Input input = parsed ? Input::Of(*parsed) : Input::Text(text);
  if (!is_parsing || !HasItems(entry->type))
    return proposal_.Put(*entry, input, std::move(origin));
  absl::StatusOr<Value> items = ValidateGiven(*entry, input, origin);
  proposal_.Fail(items.status());
  if (items.ok()) repeated.Add(*entry, *std::move(items), std::move(origin));
}

void GivenFlags::AddParsed(Entry& entry, std::string_view text,
                           std::string_view place) {
  // A list is parsed again, to find the items that a later flag loses.
  if (HasItems(entry.type)) return Add(entry.name, text, place);
  WarnOfLastSpace(entry, text, place);
  ProposeParsedFlag(entry, FlagOrigin(entry.name, place), proposal_);
}

std::vector<Report> GivenFlags::Finish() {
  repeated.Propose(proposal_);
  return std::move(reports_);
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
