// The two parsers of argv. ParseCommandLine has the whole line, and
// ParseKnownFlags shares it with another parser.

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_split.h"
#include "base/containers.h"
#include "base/warnings.h"
#include "core/checkpoint.h"
#include "core/commit.h"
#include "core/lookup.h"
#include "core/naming.h"
#include "core/start_up.h"
#include "core/validation.h"
#include "core/winners.h"
#include "files/flagfile_loader.h"
#include "flags/arguments.h"
#include "flags/bridge/parser.h"
#include "flags/bridge/program_flag.h"
#include "flags/flagfile.h"
#include "flags/gflags_hooks.h"
#include "flags/given_flags.h"
#include "flags/help.h"
#include "flags/open_parse.h"
#include "knobs/flags.h"
#include "value/format.h"

KNOBS_INTERNAL_BEGIN
namespace {

// The arguments that ParseKnownFlags returned, and the flagfile lines that it
// took.
struct LastKnownParse {
  std::vector<std::string> rest;
  std::set<std::string> lines;
  uint64_t restore_count = RestoreCount();  // A ConfigSaver undoes the parse.
};

LastKnownParse& LastParse() ABSL_EXCLUSIVE_LOCKS_REQUIRED(flags_mutex) {
  static auto* const last = new LastKnownParse;
  return *last;
}

std::string LineOf(const Token& token) {
  return Cat(token.place, " ", token.name, "=", token.text);
}

// The flagfile lines that ParseKnownFlags has taken already.
//
// It returns --flagfile for the next parser, and that may be one of knobs', as
// after a plugin has loaded. The lines that were taken must not then replace
// the flags that came after them, which are no longer among the arguments.
class TakenLines {
 public:
  // There are none unless `argv` is what ParseKnownFlags last returned.
  explicit TakenLines(absl::Span<const char* const> argv) {
    const MutexLock lock(flags_mutex);
    const LastKnownParse& last = LastParse();
    if (last.restore_count == RestoreCount() && absl::c_equal(last.rest, argv))
      lines_ = last.lines;
  }

  bool empty() const { return lines_.empty(); }

  // True if the token's line was taken, and its flag has not been reset since.
  bool Has(const Token& token) const {
    if (lines_.empty() || lines_.count(LineOf(token)) == 0) return false;
    const Entry* entry = FindOptionOfFlag(token.name);
    return entry == nullptr || FindLayer(*entry, kFromFlag) != nullptr;
  }

 private:
  std::set<std::string> lines_;
};

// Refuses only what Abseil would refuse, but with a place and without a secret.
absl::Status CheckUnadopted(const ProgramFlag& flag, const Token& token) {
  const absl::Status exposed = CheckNoSecretInside(token.name, token.text);
  if (!exposed.ok())
    return flag.Check(token.text).ok() ? absl::OkStatus() : exposed;
  if (token.place.empty() || flag.Parse(token.text).has_value())
    return absl::OkStatus();
  return InvalidArgument(Cat("Illegal value ", QuoteName(token.text, '\''),
                             " specified for flag '", token.name, "'"));
}

// True for a flag such as --help or --version.
bool IsUsageFlag(const Token& token) {
  return token.is == Token::Is::kUnknownFlag && token.error.ok() &&
         IsAbseilsName(token.name);
}

// Prepares the arguments that ParseCommandLine gives to Abseil's parser.
//
// Usage flags are left out, and flags that Abseil would not understand are
// written again. Where Abseil would read the flagfiles as knobs has, it is
// given --flagfile itself, because only then does FLAGS_flagfile list them.
// Otherwise it is given their lines.
class AbseilArguments {
 public:
  // `line` was read from `argv`. Both must outlive this object.
  AbseilArguments(absl::Span<const char* const> argv, const CommandLine& line)
      : spell_out_(!line.abseil_reads_alike()) {
    errors_.Add(line.status());
    if (argv.empty()) return;
    top_level_ = spelt_out_ = {argv[0]};
    const char* const* next = argv.begin() + 1;
    for (const Token& token : line.tokens()) {
      Add(token);
      if (token.place.empty()) next = token.argument + token.count;
    }
    top_level_.insert(top_level_.end(), next, argv.end());
    spelt_out_.insert(spelt_out_.end(), next, argv.end());
  }

  AbseilArguments(const AbseilArguments&) = delete;

  const std::vector<const char*>& argv() const {
    return spell_out_ ? spelt_out_ : top_level_;
  }

  // The mistakes that Abseil would miss, or report without their place, or
  // report with a secret.
  absl::Status status() const { return errors_.ToStatus(); }

 private:
  void Add(const Token& token) {
    const bool is_top_level = token.place.empty();
    if (token.unsafe_for_abseil || token.respelt || !is_top_level)
      errors_.Add(AtPlace(token.place, token.error));

    std::optional<std::string> text;
    if (token.is == Token::Is::kKnownFlag && token.error.ok())
      text = CheckValue(token);
    absl::Span<const char* const> arguments(token.argument, token.count);
    const char* rewritten = nullptr;
    if (text.has_value() || token.respelt) {
      rewritten = texts_
                      .emplace_back(
                          Cat("--", token.name, "=", text ? *text : token.text))
                      .c_str();
      arguments = {&rewritten, 1};
    }
    if (IsUsageFlag(token)) arguments = {};

    if (is_top_level)
      top_level_.insert(top_level_.end(), arguments.begin(), arguments.end());
    if (!is_top_level && arguments.data() != token.argument) spell_out_ = true;
    if (!NamesMoreFlags(token) || !token.error.ok())
      spelt_out_.insert(spelt_out_.end(), arguments.begin(), arguments.end());
  }

  // Returns other text for the flag if Abseil would refuse what knobs takes.
  // A program's own parser may count its calls, as one that gathers repeated
  // flags does. So bare text is checked here only if that is worth a second
  // call.
  std::optional<std::string> CheckValue(const Token& token) {
    const Entry* entry = FindOptionOfFlag(token.name);
    const bool in_flagfile = !token.place.empty();
    if (entry != nullptr && !entry->is_absl_flag(token.name)) {
      if (token.text.empty() && entry->type.optional && IsSwitch(*entry))
        return "null";
      return std::nullopt;
    }
    const std::optional<ProgramFlag> flag = ProgramFlag::Find(token.name);
    if (!flag.has_value()) return std::nullopt;
    if (entry == nullptr) {
      errors_.Add(AtPlace(token.place, CheckUnadopted(*flag, token)));
      return std::nullopt;
    }
    const absl::Status exposed = CheckNoSecretInside(token.name, token.text);
    errors_.Add(AtPlace(token.place, exposed));
    const bool may_be_bad = flag->is_bare_text()
                                ? in_flagfile || entry->secret()
                                : !flag->Parse(token.text).has_value();
    if (!exposed.ok() || !may_be_bad) return std::nullopt;

    const absl::StatusOr<Value> value =
        ValidateOutside(entry->domain(), Input::Text(token.text),
                        FlagOrigin(token.name, token.place), UserCheck::kRun);
    errors_.Add(value.status());
    if (!value.ok() || flag->is_bare_text()) return std::nullopt;
    return ToText(entry->domain(), *value);
  }

  std::vector<const char*> top_level_;
  std::vector<const char*> spelt_out_;
  bool spell_out_;
  std::deque<std::string> texts_;
  Errors errors_;
};

void ExitOnError(const absl::Status& status) {
  ReportUsageError(status);
  if (!status.ok()) std::exit(1);
}

// An OnUpdate may load a plugin, whose flags Abseil then finds later on the
// line.
absl::Status CheckUnknown(const std::vector<Token>& tokens, bool is_parsed) {
  std::vector<std::string> listed = AbseilUndefok();
  for (const Token& token : tokens) {
    if (!is_parsed && token.name == "undefok")
      listed = absl::StrSplit(ToAbsl(token.text), ',');
  }
  const std::set<std::string_view> undefok(listed.begin(), listed.end());
  const auto excused = [&](std::string_view name) {
    return undefok.count(name) != 0 || (is_parsed && AbseilSetFlag(name));
  };
  return CheckUnknownFlags(tokens, Line::kOwn, [&](const Token& token) {
    return IsAbseilsName(token.name) || excused(token.name) ||
           (StartsWith(token.name, "no") && excused(token.name.substr(2)));
  });
}

// Reports `errors`, and prints any help that was asked for. Either ends the
// program.
Usage HandleUsage(const std::vector<Token>& tokens,
                  const absl::Status& errors) {
  for (const Token& token : tokens) {
    if (IsUsageFlag(token)) SetUsageFlag(token.name, token.text);
  }
  Usage usage = UsageAskedFor();
  const bool helps =
      usage.is == Usage::Is::kHelp || usage.is == Usage::Is::kFullHelp;
  ReportUsageError(errors);
  if (helps) WarnUnlessOk(Print(HelpPage(usage)));
  if (helps || !errors.ok()) std::exit(1);
  return usage;
}

// Abseil hands flags back in the order of their tokens. It may have others too,
// from a flagfile that the program named with absl::SetFlag.
void AddFlags(const std::vector<Token>& tokens, const CollectedFlags& collected,
              const TakenLines& taken, GivenFlags& given) {
  std::vector<const Token*> expected;
  for (const Token& token : tokens) {
    if (token.is != Token::Is::kKnownFlag) continue;
    Entry* entry = FindOptionOfFlag(token.name);
    if (entry != nullptr && entry->is_absl_flag(token.name)) {
      given.AddParsed(*entry, token.text, token.place);
    } else if (entry != nullptr || FindBuiltinFlag(token.name) != nullptr) {
      expected.push_back(&token);
    }
  }
  auto next = expected.rbegin();
  const Token no_token;
  std::vector<const Token*> from(collected.size(), &no_token);
  for (size_t i = from.size(); i-- > 0 && next != expected.rend();) {
    if (collected[i].first == (*next)->name) from[i] = *next++;
  }
  for (size_t i = 0; i < from.size(); ++i) {
    if (!taken.Has(*from[i]))
      given.Add(collected[i].first, collected[i].second, from[i]->place);
  }
}

// A program must tell its version and its flags even if it could not run as
// configured.
bool AsksOnlyForDescriptions(const Usage& usage, const CollectedFlags& flags) {
  if (usage.is != Usage::Is::kNothing) return usage.is == Usage::Is::kVersion;
  bool found = false;
  for (const auto& [name, text] : flags) {
    if (name == kExplainFlag || name == kCheckFlag ||
        (name == kPrintFlag && !OnlyDescribes(text)))
      return false;
    found = found || name == kPrintFlag;
  }
  return found;
}

// knobs reads the line and its flagfiles, and reports what is wrong with them.
// Abseil then parses the same flags, so that each ABSL_FLAG is set as it always
// was. It hands the flags of knobs back, and those take effect together.
std::vector<char*> ParseOwnLine(absl::Span<const char* const> argv) {
  ExitOnError(RegisterAbslFlags());
  const CommandLine line(argv.subspan(argv.empty() ? 0 : 1), Line::kOwn,
                         argv.empty() ? "" : argv[0]);
  const AbseilArguments arguments(argv, line);
  if (!arguments.status().ok()) {
    ReportUsageError(arguments.status());
    ExitOnError(CheckUnknown(line.tokens(), /*is_parsed=*/false));
    std::exit(1);
  }

  CollectedFlags collected;
  std::vector<char*> positional = ParseWithAbseil(arguments.argv(), collected);
  const Usage usage = HandleUsage(
      line.tokens(), CheckUnknown(line.tokens(), /*is_parsed=*/true));
  const TakenLines taken(argv);
  InitializeAll();
  std::vector<Report> reports;
  bool checks = false;
  const auto propose = [&](Proposal& proposal) {
    GivenFlags given(proposal, kFromFlag);
    given.program = ProgramName();
    given.AddVariables();
    proposal.Reserve(collected.size());
    AddFlags(line.tokens(), collected, taken, given);
    reports = given.Finish();
    checks = given.settings.checks;
  };
  ExitOnError(AsksOnlyForDescriptions(usage, collected)
                  ? Commit(propose, CommitMode::kStep)
                  : CommitAtStartUp(propose, HiddenByFlag::kWarning));
  AfterStartUp();
  if (const GflagsHooks* gflags = gflags_hooks.load(); gflags && !argv.empty())
    gflags->set_argv(static_cast<int>(argv.size()),
                     const_cast<const char**>(argv.data()));
  ExitOnError(usage.is == Usage::Is::kVersion ? Print(ProgramVersion())
                                              : PrintReports(reports));
  if (usage.is != Usage::Is::kNothing || !reports.empty() || checks)
    std::exit(0);
  return positional;
}

// Abseil's parser would set an adopted flag from its flagfile line again, and
// knobs could not stop it. So an argument that replaces such a line is left for
// that parser too.
std::vector<std::string> Rest(absl::Span<const char* const> argv,
                              const std::vector<Token>& tokens) {
  std::vector<const char*> left(argv.begin(), argv.end());
  std::set<std::string_view> adopted_in_files;
  for (const Token& token : tokens) {
    if (!GivesValue(token)) continue;
    if (!token.place.empty()) {
      if (FindAdopted(token.name) != nullptr)
        adopted_in_files.insert(token.name);
    } else if (adopted_in_files.count(token.name) == 0) {
      std::fill_n(left.begin() + (token.argument - argv.data()), token.count,
                  nullptr);
    }
  }
  EraseIf(left, std::logical_not<>());
  return {left.begin(), left.end()};
}

// Records the lines that a later parse of `rest` must not take again.
void RememberTakenLines(absl::Span<const Token> tokens,
                        const std::vector<std::string>& rest) {
  LastKnownParse last;
  for (const Token& token : tokens) {
    if (GivesValue(token) && !token.place.empty() &&
        FindAdopted(token.name) == nullptr)
      last.lines.insert(LineOf(token));
  }
  if (!last.lines.empty()) last.rest = rest;
  const MutexLock lock(flags_mutex);
  LastParse() = std::move(last);
}

absl::StatusOr<std::vector<std::string>> ParseSharedLine(
    absl::Span<const char* const> argv) {
  const CommandLine line(argv.subspan(argv.empty() ? 0 : 1), Line::kShared);
  WarnOfUnknownFlags(line.tokens());
  for (const Token& token : line.tokens()) {
    if (token.miswritten && token.place.empty()) WarnUnlessOk(token.error);
  }

  const TakenLines taken(argv);
  InitializeAll();
  std::vector<Report> reports;
  bool checks = false;
  const auto propose = [&](Proposal& proposal) {
    GivenFlags given(proposal, kFromFlag);
    if (!argv.empty()) given.program = argv[0];
    given.AddVariables();
    proposal.Reserve(line.tokens().size());
    proposal.Fail(line.status());
    for (const Token& token : line.tokens()) {
      if (GivesValue(token) || (token.miswritten && !token.place.empty()))
        proposal.Fail(AtPlace(token.place, token.error));
      if (GivesValue(token) && token.error.ok() && !taken.Has(token))
        given.Add(token.name, token.text, token.place);
    }
    reports = given.Finish();
    checks = given.settings.checks;
  };
  absl::Status status = CommitAtStartUp(propose, HiddenByFlag::kWarning);
  if (checks) ExitAfterCheck(status.ok() ? PrintReports(reports) : status);
  if (!status.ok()) return status;
  AfterStartUp();
  // The flags have taken effect, and an error must mean that nothing changed.
  WarnUnlessOk(PrintReports(reports));
  std::vector<std::string> rest = Rest(argv, line.tokens());
  if (absl::c_none_of(line.tokens(), &GivesValue)) return rest;
  // Arguments from which nothing was taken cannot be told from what is
  // returned.
  const bool is_distinct = rest.size() < argv.size() || !taken.empty();
  RememberTakenLines(is_distinct ? line.tokens() : absl::Span<const Token>(),
                     rest);
  return rest;
}

absl::StatusOr<std::vector<const char*>> ArgumentsOf(int argc,
                                                     const char* const* argv) {
  return os::Utf8Arguments({argv, static_cast<size_t>(std::max(argc, 0))});
}

}  // namespace
KNOBS_INTERNAL_END

std::vector<char*> knobs::ParseCommandLine(int argc, char** argv) {
  const auto arguments = internal::ArgumentsOf(argc, argv);
  internal::ExitOnError(arguments.status());
  return internal::ParseOwnLine(*arguments);
}

absl::StatusOr<std::vector<std::string>> knobs::ParseKnownFlags(
    int argc, const char* const* argv) {
  const auto arguments = internal::ArgumentsOf(argc, argv);
  if (!arguments.ok()) return arguments.status();
  return internal::ParseSharedLine(*arguments);
}
