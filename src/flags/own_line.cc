#include "flags/own_line.h"

#include <cstdlib>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_split.h"
#include "base/platform.h"
#include "flags/abseil_arguments.h"
#include "flags/bridge/option_flag.h"
#include "flags/bridge/parser.h"
#include "flags/given_flags.h"
#include "flags/help_page.h"
#include "flags/mirror.h"
#include "flags/taken_lines.h"
#include "flags/unknown_flags.h"
#include "registry/naming.h"
#include "registry/registry.h"
#include "sources/start_up.h"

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
    Entry* entry = GetRegistry().names.Find(token.name);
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

}  // namespace

std::vector<char*> ParseOwnLine(absl::Span<const char* const> argv) {
  ExitOnError(StartMirroring());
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
  ReadPlainOptions();
  bool only_describes = false;
  const auto add = [&](GivenFlags& given) {
    given.program = ProgramName();
    given.proposal.Reserve(collected.size());
    AddFlags(line.tokens(), collected, taken, given);
    only_describes =
        usage.is == Usage::Is::kVersion ||
        (usage.is == Usage::Is::kNothing && given.OnlyListsFlags());
  };
  const auto reports = CommitFlags(add, [&](Proposal& proposal) {
    // A program must tell its version and its flags even if it could not run as
    // configured.
    return only_describes ? proposal.Commit(CommitChecks::kOptions)
                          : CommitAtStartUp(proposal, HiddenByFlag::kWarning);
  });
  ExitOnError(reports.status());
  ExitOnError(usage.is == Usage::Is::kVersion ? Print(ProgramVersion())
                                              : PrintReports(*reports));
  if (usage.is != Usage::Is::kNothing || !reports->empty()) std::exit(0);
  return positional;
}

KNOBS_INTERNAL_END
