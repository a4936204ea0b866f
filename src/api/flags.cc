#include "knobs/flags.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/containers.h"
#include "base/errors.h"
#include "base/platform.h"
#include "flags/abseil_bridge.h"
#include "flags/flagfile.h"
#include "flags/mirror.h"
#include "flags/unknown_flags.h"
#include "sources/start_up.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

using internal::ExitOnUsageError;
using internal::GivenFlags;
using internal::Token;

std::vector<char*> ParseCommandLine(int argc, char** argv) {
  ExitOnUsageError(RegisterAbslFlags());
  const std::vector<Token> tokens =
      internal::ScanArguments({argv, static_cast<size_t>(std::max(argc, 0))},
                              &internal::AbseilFlagArity);
  WarnOfUnknownFlags(tokens, /*shared=*/false);
  ExitOnUsageError(CheckBeforeAbseil(tokens));
  internal::Parsed parsed = internal::ParseWithAbseil(argc, argv);

  const auto add = [&](GivenFlags& given) {
    for (const Token& token : tokens) {
      if (token.is != Token::Is::kFlagAfterFalseDash) continue;
      given.proposal.Fail(internal::InvalidArgument(FalseDashMessage(token)));
    }
    for (const auto& [name, text] : parsed.flags) given.Add(name, text);
  };
  const auto reports =
      internal::CommitFlags(add, [&](internal::Proposal& proposal) {
        // A program must tell its version even if it could not run as
        // configured.
        return parsed.version
                   ? proposal.Commit(internal::CommitChecks::kOptions)
                   : CommitAtStartUp(proposal);
      });
  ExitOnUsageError(reports.status());
  if (parsed.version) internal::PrintVersionAndExit();
  ExitOnUsageError(internal::PrintReports(*reports));
  if (parsed.only_check || !reports->empty()) std::exit(0);
  return std::move(parsed.positional);
}

absl::Status RegisterAbslFlags() { return internal::StartMirroring(); }

absl::StatusOr<std::vector<std::string>> ParseKnownFlags(
    int argc, const char* const* argv) {
  std::vector<const char*> rest(argv, argv + std::max(argc, 0));
  const std::vector<Token> tokens =
      internal::ScanArguments(rest, &internal::KnobsFlagArity);
  WarnOfUnknownFlags(tokens, /*shared=*/true);
  for (const Token& token : tokens) {
    if (token.is == Token::Is::kFlagAfterFalseDash) {
      internal::Warn(FalseDashMessage(token));
    } else if (token.is == Token::Is::kKnownFlag) {
      std::fill_n(&rest[token.index], token.count, nullptr);
    }
  }

  const auto add = [&](GivenFlags& given) {
    given.proposal.Reserve(tokens.size());
    for (const Token& token : tokens) {
      if (token.is != Token::Is::kKnownFlag) continue;
      given.proposal.Fail(token.error);
      if (token.error.ok()) given.Add(token.name, token.text);
    }
  };
  const auto reports = internal::CommitFlags(add, &internal::CommitAtStartUp);
  if (!reports.ok()) return reports.status();

  // The flags have taken effect, and an error must mean that nothing changed.
  internal::WarnUnlessOk(internal::PrintReports(*reports));
  internal::EraseIf(rest, std::logical_not<>());
  return std::vector<std::string>(rest.begin(), rest.end());
}

KNOBS_INTERNAL_END_PUBLIC
