// knobs reads the line and its flagfiles, and reports what is wrong with them.
// Abseil then parses the same flags, so that each ABSL_FLAG is set as it always
// was. It hands the flags of knobs back, and those take effect together.

#include <algorithm>
#include <cstdlib>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_split.h"
#include "base/platform.h"
#include "base/warnings.h"
#include "core/commit.h"
#include "core/lookup.h"
#include "core/naming.h"
#include "core/start_up.h"
#include "flags/abseil_arguments.h"
#include "flags/bridge/option_flag.h"
#include "flags/bridge/parser.h"
#include "flags/given_flags.h"
#include "flags/help.h"
#include "flags/taken_lines.h"
#include "flags/unknown_flags.h"
#include "knobs/flags.h"

KNOBS_INTERNAL_BEGIN
namespace {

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
    return IsReservedName(token.name) || excused(token.name) ||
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
    Entry* entry = FindRegistered(token.name);
    if (entry != nullptr && entry->adoption != nullptr) {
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
    if (name == kExplainFlag || (name == kPrintFlag && !OnlyDescribes(text)))
      return false;
    found = found || name == kPrintFlag;
  }
  return found;
}

std::vector<char*> ParseOwnLine(absl::Span<const char* const> argv) {
  ExitOnError(RegisterAbslFlags());
  const CommandLine line(argv.subspan(argv.empty() ? 0 : 1), Line::kOwn);
  const AbseilArguments arguments(argv, line);
  if (!arguments.status().ok()) {
    ReportUsageError(arguments.status());
    ExitOnError(CheckUnknown(line.tokens(), /*is_parsed=*/false));
    std::exit(1);
  }

  std::vector<char*> positional;
  const CollectedFlags collected =
      CollectFlags([&] { positional = ParseWithAbseil(arguments.argv()); });
  const Usage usage = HandleUsage(
      line.tokens(), CheckUnknown(line.tokens(), /*is_parsed=*/true));
  const TakenLines taken(argv);
  InitializeAll();
  std::vector<Report> reports;
  const auto propose = [&](Proposal& proposal) {
    GivenFlags given(proposal, kFromFlag);
    given.program = ProgramName();
    proposal.Reserve(collected.size());
    AddFlags(line.tokens(), collected, taken, given);
    reports = given.Finish();
  };
  ExitOnError(AsksOnlyForDescriptions(usage, collected)
                  ? Commit(CommitMode::kStep, propose).status()
                  : CommitAtStartUp(propose, HiddenByFlag::kWarning));
  ExitOnError(usage.is == Usage::Is::kVersion ? Print(ProgramVersion())
                                              : PrintReports(reports));
  if (usage.is != Usage::Is::kNothing || !reports.empty()) std::exit(0);
  return positional;
}

}  // namespace
KNOBS_INTERNAL_END

std::vector<char*> knobs::ParseCommandLine(int argc, char** argv) {
  return internal::ParseOwnLine({argv, static_cast<size_t>(std::max(argc, 0))});
}
