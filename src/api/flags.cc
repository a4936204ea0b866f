#include "knobs/flags.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/containers.h"
#include "base/platform.h"
#include "flags/abseil_bridge.h"
#include "flags/mirror.h"
#include "flags/unknown_flags.h"
#include "sources/environment.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

using internal::Token;

std::vector<char*> ParseCommandLine(int argc, char** argv) {
  internal::ExitOnUsageError(RegisterAbslFlags());
  std::vector<char*> arguments(argv, argv + std::max(argc, 0));
  const std::vector<Token> tokens = internal::ScanArguments(
      {argv, arguments.size()}, &internal::AbseilFlagArity);
  WarnOfUnknownFlags(tokens, /*shared=*/false);

  internal::GivenFlags given;
  bool only_check = false;
  for (const Token& token : tokens) {
    if (token.is == Token::Is::kFlagAfterFalseDash) {
      given.proposal.Fail(absl::InvalidArgumentError(FalseDashMessage(token)));
    }
    // Abseil would exit on this flag before the options' values were validated.
    if (token.name != "only_check_args") continue;
    arguments[token.index] = nullptr;
    only_check = true;
  }
  internal::EraseIf(arguments, std::logical_not<>());

  std::vector<char*> positional = ParseWithAbseil(std::move(arguments), given);
  internal::ExitOnUsageError(CommitAtStartUp(given.proposal));
  internal::ExitOnUsageError(internal::PrintReports(given.reports));
  if (only_check || !given.reports.empty()) std::exit(0);
  return positional;
}

absl::Status RegisterAbslFlags() { return internal::StartMirroring(); }

absl::StatusOr<std::vector<std::string>> ParseKnownFlags(
    int argc, const char* const* argv) {
  std::vector<const char*> rest(argv, argv + std::max(argc, 0));
  const std::vector<Token> tokens =
      internal::ScanArguments(rest, &internal::KnobsFlagArity);
  WarnOfUnknownFlags(tokens, /*shared=*/true);

  internal::GivenFlags given;
  given.proposal.Reserve(tokens.size());
  for (const Token& token : tokens) {
    if (token.is == Token::Is::kFlagAfterFalseDash) {
      internal::Warn(FalseDashMessage(token));
    }
    if (token.is != Token::Is::kKnownFlag) continue;
    std::fill_n(&rest[token.index], token.count, nullptr);
    given.proposal.Fail(token.error);
    if (token.error.ok()) given.Add(token.name, token.text);
  }
  absl::Status status = CommitAtStartUp(given.proposal);
  if (!status.ok()) return status;

  // The flags have taken effect, and an error must mean that nothing changed.
  internal::WarnUnlessOk(internal::PrintReports(given.reports));
  internal::EraseIf(rest, std::logical_not<>());
  return std::vector<std::string>(rest.begin(), rest.end());
}

KNOBS_INTERNAL_END_PUBLIC
