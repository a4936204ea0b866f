#include "knobs/flags.h"

#include <algorithm>

#include "flags/adopt.h"
#include "flags/mirror.h"
#include "flags/own_line.h"
#include "flags/shared_line.h"
#include "flags/variable_line.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

std::vector<char*> ParseCommandLine(int argc, char** argv) {
  return internal::ParseOwnLine({argv, static_cast<size_t>(std::max(argc, 0))});
}

absl::Status RegisterAbslFlags() { return internal::StartMirroring(); }

absl::StatusOr<std::vector<std::string>> ParseKnownFlags(
    int argc, const char* const* argv) {
  return internal::ParseSharedLine(
      {argv, static_cast<size_t>(std::max(argc, 0))});
}

absl::Status AdoptAbslFlags(const AdoptOptions& options) {
  return internal::AdoptFlags(options.env_prefix, options.secrets);
}

absl::Status ReadFlagsFromVariable(std::string_view variable) {
  return internal::ParseVariableLine(std::string(variable));
}

KNOBS_INTERNAL_END_PUBLIC
