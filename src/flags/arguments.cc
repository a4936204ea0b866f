#include "flags/arguments.h"

#include <array>
#include <optional>

#include "absl/strings/str_replace.h"
#include "base/platform.h"
#include "value/parse.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Word processors put these for "-" and "--".
constexpr std::array<std::string_view, 7> kFalseDashes = {
    "\u2010", "\u2011", "\u2012", "\u2013", "\u2014", "\u2015", "\u2212"};

std::string_view SkipAnyDashes(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    ConsumePrefix(text, "-");
    for (const std::string_view dash : kFalseDashes) ConsumePrefix(text, dash);
  }
  return text;
}

absl::Status Misused(std::string_view flag, std::string_view how) {
  return absl::InvalidArgumentError(Cat("flag --", flag, " ", how));
}

Token Scan(std::string_view argument, std::optional<std::string_view> next,
           FlagArity (*lookup)(std::string_view)) {
  const size_t equals = argument.find('=');
  const bool dashed = argument.size() > 1 && argument[0] == '-';
  Token token;
  token.written = argument.substr(0, equals);
  const std::string_view name =
      dashed ? token.written.substr(StartsWith(argument, "--") ? 2 : 1)
             : SkipAnyDashes(token.written);
  if (name.size() == token.written.size()) return {};

  const bool negated =
      StartsWith(name, "no") && lookup(name) == FlagArity::kNotAFlag;
  const FlagArity arity = lookup(name.substr(negated ? 2 : 0));
  if (arity == FlagArity::kNotAFlag && !dashed) return {};
  if (arity == FlagArity::kNotAFlag || !dashed) {
    token.is =
        dashed ? Token::Is::kUnknownFlag : Token::Is::kFlagAfterFalseDash;
    token.name = name;
    return token;
  }

  token.is = Token::Is::kKnownFlag;
  token.name = name.substr(negated ? 2 : 0);
  if (negated && arity == FlagArity::kValue) {
    token.error = Misused(token.name, "is no bool, so it has no --no form");
  } else if (equals != std::string_view::npos) {
    token.text = argument.substr(equals + 1);
    if (negated) token.error = Misused(name, "takes no value");
  } else if (arity == FlagArity::kNoValue) {
    token.text = negated ? "false" : "true";
    if (next.has_value() && ParseItem({&kType<bool>}, *next).ok()) {
      Warn(Cat("--", name, " means ", token.text,
               ", and the word after it is a positional argument; to give a "
               "value, write --",
               token.name, "=VALUE"));
    }
  } else if (next.has_value() && *next != "--") {
    token.text = *next;
    token.count = 2;
  } else {
    token.error = Misused(name, "is missing its value");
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

std::vector<Token> ScanArguments(absl::Span<const char* const> argv,
                                 FlagArity (*lookup)(std::string_view name)) {
  std::vector<Token> tokens;
  tokens.reserve(argv.size());
  for (size_t i = 1; i < argv.size() && std::string_view(argv[i]) != "--";
       i += tokens.back().count) {
    std::optional<std::string_view> next;
    if (i + 1 < argv.size()) next = argv[i + 1];
    tokens.push_back(Scan(argv[i], next, lookup));
    tokens.back().index = i;
  }
  return tokens;
}

KNOBS_INTERNAL_END
