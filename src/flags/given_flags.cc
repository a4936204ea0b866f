#include "flags/given_flags.h"

#include <array>
#include <atomic>
#include <cstdio>
#include <optional>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "base/errors.h"
#include "base/variables.h"
#include "base/warnings.h"
#include "core/adoption.h"
#include "core/checkpoint.h"
#include "core/providers.h"
#include "core/winners.h"
#include "files/config_file.h"
#include "flags/adopt.h"
#include "flags/arguments.h"
#include "flags/help.h"
#include "knobs/files.h"
#include "report/report.h"
#include "value/format.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN
namespace {

bool IsPlaceholder(Entry& entry, std::string_view text) {
  if (text == kErrorText) return !PeekWinner(entry)->error.ok();
  return text == kSecretText && entry.secret();
}

// Returns the text of a built-in flag's variable, or "".
std::string FromVariable(std::string_view flag) {
  const EnvPolicy* policy = CurrentEnvPolicy();
  std::string_view prefix = LastAdoptedPrefix();
  if (policy != nullptr && policy->automatic && !policy->prefix.empty())
    prefix = policy->prefix;
  return prefix.empty()
             ? ""
             : os::GetVariable(Cat(prefix, Upper(flag))).value_or("");
}

// One more than RestoreCount was then, as a ConfigSaver undoes a parse.
std::atomic<uint64_t> variables_taken_at{0};

}  // namespace

bool VariablesAreDue() {
  return variables_taken_at.load() != RestoreCount() + 1 &&
         absl::c_any_of(kBuiltinFlags, [](const BuiltinFlag& flag) {
           return !FromVariable(flag.name).empty();
         });
}

void NoteVariablesTaken() {
  if (VariablesAreDue()) variables_taken_at = RestoreCount() + 1;
}

void GivenFlags::AddVariables() {
  if (!VariablesAreDue()) return;
  for (const BuiltinFlag& flag : kBuiltinFlags) {
    const std::string text = FromVariable(flag.name);
    // Finish reads that one, for every parse.
    if (!text.empty() && flag.name != kUnknownKeysFlag) Add(flag.name, text);
  }
}

void RepeatedFlags::Add(Entry& entry, Value items, Origin origin) {
  Given& given =
      by_id_.try_emplace(entry.id, Given{&entry, {}, &origin.kind, ""})
          .first->second;
  given.items.Add(entry.domain(), std::move(items),
                  [&] { return origin.ToString(); });
  given.origin = std::move(origin.name);
}

void RepeatedFlags::Propose(Proposal& proposal) {
  for (auto& [id, given] : by_id_) {
    proposal.Put(*given.entry,
                 Input::Of(given.items.Finish(given.entry->domain())),
                 {*given.kind, given.origin});
  }
}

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
  if (name == kFileFlag || name == kOptionalFileFlag) {
    files_.emplace_back(text, name == kOptionalFileFlag);
    return;
  }
  if (name == kUnknownKeysFlag) {
    const std::string word = Lower(Trim(text));
    settings.unknown =
        word == "warn" ? UnknownKeys::kWarn : UnknownKeys::kRefuse;
    if (word == "warn" || word == "error") return;
    return proposal_.Fail(
        InvalidArgument(Cat("flag --", name, ": bad value ", Excerpt(text),
                            ": expected error or warn")));
  }
  if (name == kCheckFlag) {
    absl::StatusOr<Value> truth = ParseItem({&kType<bool>}, text);
    settings.checks = truth.ok() && truth->bits != 0;
    if (settings.checks && kind_.source != Source::kFlag)
      truth = InvalidArgument("it belongs on the command line");
    return proposal_.Fail(About(Cat("flag --", name), truth.status()));
  }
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
          : Origin{kind_, is_parsing ? variable : Cat(setter, " of --", name)};
  Entry* entry = proposal_.Find(name, origin);
  if (entry == nullptr || IsPlaceholder(*entry, text)) return;
  if (only_if_default)
    return proposal_.PutIfDefault(*entry, Input::Text(text), std::move(origin));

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
  // A parser may gather its calls, and then no one text gives the value.
  const bool is_first = parsed_.insert(&entry).second;
  ProposeParsedFlag(entry, is_first ? std::optional(text) : std::nullopt,
                    FlagOrigin(entry.name, place), proposal_);
}

std::vector<Report> GivenFlags::Finish() {
  if (!files_.empty() && !settings.unknown &&
      !FromVariable(kUnknownKeysFlag).empty())
    AddBuiltin(kUnknownKeysFlag, FromVariable(kUnknownKeysFlag));
  for (const auto& [argument, is_optional] : files_) {
    ProposeFileArgument(
        argument,
        {settings.unknown.value_or(UnknownKeys::kRefuse), "", is_optional},
        proposal_);
  }
  repeated.Propose(proposal_);
  return std::move(reports_);
}

absl::Status Print(std::string_view text) { return os::Print(text, stdout); }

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
