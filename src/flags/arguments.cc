#include "flags/arguments.h"

#include <algorithm>
#include <array>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "base/errors.h"
#include "base/platform.h"
#include "registry/lookup.h"
#include "registry/naming.h"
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
  return InvalidArgument(Cat("flag --", flag, " ", how));
}

using Lookup = FlagArity (*)(std::string_view);

// Returns "name" for "--name=value" and "-name", and "" for what is no flag.
std::string_view FlagNameIn(std::string_view argument) {
  if (!ConsumePrefix(argument, "-")) return {};
  ConsumePrefix(argument, "-");
  return argument.substr(0, argument.find('='));
}

// Returns the flag that `name` sets, which for "nox" may be "x".
std::string_view WithoutNo(std::string_view name, Lookup lookup) {
  const bool negated =
      StartsWith(name, "no") && lookup(name) == FlagArity::kNotAFlag;
  return name.substr(negated ? 2 : 0);
}

// True if `next` is a flag of its own, as it is when an empty shell variable
// came after `flag`. An ABSL_FLAG may still take any flag but a secret.
bool IsFlagAndNoValue(std::string_view flag, std::string_view next,
                      Lookup lookup) {
  const std::string_view name = FlagNameIn(next);
  return IsSecretFlag(next) ||
         (!name.empty() &&
          lookup(WithoutNo(name, lookup)) != FlagArity::kNotAFlag &&
          KnobsFlagArity(flag) != FlagArity::kNotAFlag);
}

// Returns the length of the flag's name in `text`, if a value may follow it
// after something other than "=": a blank, or any odd character after a known
// name.
size_t LengthOfName(std::string_view text, Lookup lookup) {
  const auto word =
      static_cast<size_t>(absl::c_find_if_not(text,
                                              [](unsigned char c) {
                                                return absl::ascii_isalnum(c) ||
                                                       c == '_' || c == '-' ||
                                                       c == '.';
                                              }) -
                          text.begin());
  if (word < text.size() &&
      lookup(text.substr(0, word)) != FlagArity::kNotAFlag)
    return word;
  return std::min(text.find_first_of(" \t"), text.size());
}

Token UnknownFlag(std::string_view written, std::string_view name,
                  Lookup lookup) {
  const size_t length = LengthOfName(name, lookup);
  Token token;
  token.is = Token::Is::kUnknownFlag;
  token.name = name.substr(0, length);
  token.written = written.substr(0, written.size() - name.size() + length);
  if (length == name.size()) return token;
  size_t end = length + 1;
  while (end < name.size() && ContinuesUtf8(name[end])) ++end;
  token.error = InvalidArgument(Cat(
      "flag ", QuoteName(token.written), " is followed by ",
      QuoteName(name.substr(length, end - length)), "; write --NAME=VALUE"));
  token.unsafe_for_abseil = true;
  return token;
}

Token Scan(std::string_view argument, std::optional<std::string_view> next,
           Lookup lookup) {
  const size_t equals = argument.find('=');
  const bool dashed = argument.size() > 1 && argument[0] == '-';
  Token token;
  token.written = argument.substr(0, equals);
  const std::string_view name =
      dashed ? FlagNameIn(argument) : SkipAnyDashes(token.written);
  if (name.size() == token.written.size()) return {};

  token.name = WithoutNo(name, lookup);
  const bool negated = token.name.size() < name.size();
  const FlagArity arity = lookup(token.name);
  if (arity == FlagArity::kNotAFlag) {
    return dashed ? UnknownFlag(token.written, name, lookup) : Token();
  }
  if (!dashed) {
    token.is = Token::Is::kFlagAfterFalseDash;
    token.name = name;
    return token;
  }

  token.is = Token::Is::kKnownFlag;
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
  } else if (next.has_value() && !IsFlagAndNoValue(name, *next, lookup)) {
    token.text = *next;
    token.count = 2;
  } else {
    token.error = Misused(name, "is missing its value");
    token.unsafe_for_abseil = next.has_value();
  }
  return token;
}

}  // namespace

FlagArity KnobsFlagArity(std::string_view name) {
  if (IsBuiltinName(name)) return FlagArity::kValue;
  const Entry* entry = FindEntry(name);
  if (entry == nullptr) return FlagArity::kNotAFlag;
  return IsBool(entry->type) ? FlagArity::kNoValue : FlagArity::kValue;
}

bool IsSecretFlag(std::string_view argument) {
  const std::string_view written = argument.substr(0, argument.find('='));
  const std::string_view name = SkipAnyDashes(written);
  if (name.size() == written.size()) return false;
  const Entry* entry =
      FindEntry(name.substr(0, LengthOfName(name, &KnobsFlagArity)));
  return entry != nullptr && entry->domain().secret;
}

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
