#include "flags/arguments.h"

#include <array>
#include <optional>

#include "absl/strings/str_replace.h"
#include "knobs/internal/codec.h"
#include "platform.h"
#include "value/text.h"
#include "value/value_text.h"

namespace knobs::internal {
namespace {

// Word processors put these for "-" and "--".
constexpr std::array<std::string_view, 7> kFalseDashes = {
    "\u2010", "\u2011", "\u2012", "\u2013", "\u2014", "\u2015", "\u2212"};

std::string_view SkipAnyDashes(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    if (text.starts_with('-')) text.remove_prefix(1);
    for (const std::string_view dash : kFalseDashes) {
      if (text.starts_with(dash)) text.remove_prefix(dash.size());
    }
  }
  return text;
}

absl::Status Misused(std::string_view flag, std::string_view how) {
  return absl::InvalidArgumentError(Cat("flag --", flag, " ", how));
}

bool IsBoolWord(std::string_view text) {
  return ParseText({.type = &kType<bool>}, text).ok();
}

Token Scan(std::string_view argument, std::optional<std::string_view> next,
           Takes (*lookup)(std::string_view)) {
  const size_t equals = argument.find('=');
  const bool dashed = argument.size() > 1 && argument[0] == '-';
  std::string_view written = argument.substr(0, equals);
  if (dashed) {
    written.remove_prefix(written.starts_with("--") ? 2 : 1);
  } else {
    const std::string_view bare = SkipAnyDashes(written);
    if (bare.size() == written.size()) return {};
    written = bare;
  }

  const bool negated =
      written.starts_with("no") && lookup(written) == Takes::kNotAFlag;
  Token token = {.is = Token::Is::kKnownFlag,
                 .name = written.substr(negated ? 2 : 0)};
  const Takes takes = lookup(token.name);
  if (takes == Takes::kNotAFlag) {
    if (!dashed) return {};
    return {.is = Token::Is::kUnknownFlag, .name = written};
  }
  if (!dashed) return {.is = Token::Is::kFlagAfterFalseDash, .name = written};

  if (negated && takes == Takes::kValue) {
    token.fault = Misused(token.name, "is no bool, so it has no --no form");
  } else if (equals != std::string_view::npos) {
    token.text = argument.substr(equals + 1);
    if (negated) token.fault = Misused(written, "takes no value");
  } else if (takes == Takes::kNoValue) {
    token.text = negated ? "false" : "true";
    if (next.has_value() && IsBoolWord(*next)) {
      Warn(Cat("--", written, " means ", token.text,
               ", and the word after it is a positional argument; to give a "
               "value, write --",
               token.name, "=VALUE"));
    }
  } else if (next.has_value() && *next != "--") {
    token.text = *next;
    token.count = 2;
  } else {
    token.fault = Misused(written, "is missing its value");
  }
  return token;
}

}  // namespace

std::string WithPlainDashes(std::string_view name) {
  std::string plain(name);
  for (const std::string_view dash : kFalseDashes) {
    absl::StrReplaceAll({{ToAbsl(dash), "-"}}, &plain);
  }
  return plain;
}

std::vector<Token> ScanArguments(std::span<const char* const> argv,
                                 Takes (*lookup)(std::string_view name)) {
  std::vector<Token> tokens;
  for (size_t i = 1; i < argv.size() && std::string_view(argv[i]) != "--";
       i += tokens.back().count) {
    std::optional<std::string_view> next;
    if (i + 1 < argv.size()) next = argv[i + 1];
    tokens.push_back(Scan(argv[i], next, lookup));
    tokens.back().index = i;
  }
  return tokens;
}

}  // namespace knobs::internal
