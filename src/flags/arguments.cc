#include "flags/arguments.h"

#include <algorithm>
#include <array>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/flags/commandlineflag.h"
#include "absl/flags/reflection.h"
#include "absl/strings/str_replace.h"
#include "base/errors.h"
#include "base/typos.h"
#include "base/warnings.h"
#include "core/lookup.h"
#include "core/naming.h"
#include "core/secrets.h"
#include "files/flagfile_loader.h"
#include "flags/help.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Word processors put these for "-" and "--".
constexpr std::array<std::string_view, 7> kFalseDashes = {
    "\u2010", "\u2011", "\u2012", "\u2013", "\u2014", "\u2015", "\u2212"};

absl::Status Misused(std::string_view flag, std::string_view how) {
  return InvalidArgument(Cat("flag --", flag, " ", how));
}

FlagArity AbseilFlagArity(std::string_view name) {
  const absl::CommandLineFlag* flag = absl::FindCommandLineFlag(ToAbsl(name));
  if (flag == nullptr) return FlagArity::kNotAFlag;
  return flag->IsOfType<bool>() ? FlagArity::kNoValue : FlagArity::kValue;
}

FlagArity ArityOf(std::string_view name, Line line) {
  if (line == Line::kOwn) return AbseilFlagArity(name);
  return name == kFlagfileFlag ? FlagArity::kValue : KnobsFlagArity(name);
}

// Returns "name" for "--name=value" and "-name", and "" for what is no flag.
std::string_view FlagNameIn(std::string_view argument) {
  if (!ConsumePrefix(argument, "-")) return {};
  ConsumePrefix(argument, "-");
  return argument.substr(0, argument.find('='));
}

std::string WithUnderscores(std::string_view name) {
  return absl::StrReplaceAll(ToAbsl(name), {{"-", "_"}});
}

// The flag that a name sets, which for "nox" may be "x".
struct Named {
  std::string_view name;
  FlagArity arity;
  bool negated = false;
  bool respelt = false;
};

Named FindExactly(std::string_view name, Line line) {
  const FlagArity arity = ArityOf(name, line);
  if (arity != FlagArity::kNotAFlag || !ConsumePrefix(name, "no"))
    return {name, arity};
  return {name, ArityOf(name, line), true};
}

Named FindFlag(std::string_view name, Line line) {
  const Named exact = FindExactly(name, line);
  if (exact.arity != FlagArity::kNotAFlag || line != Line::kOwn ||
      name.find('-') == std::string_view::npos) {
    return exact;
  }
  const std::string plain = WithUnderscores(name);
  const Named other = FindExactly(plain, line);
  if (KnobsFlagArity(other.name) == FlagArity::kNotAFlag) {
    if (!ConsumePrefix(name, "no-") || StartsWith(name, "no-")) return exact;
    const Named bare = FindFlag(name, line);
    if (bare.arity == FlagArity::kNotAFlag || bare.negated) return exact;
    return {bare.name, bare.arity, true, true};
  }
  // These copies of the name live for ever.
  const BuiltinFlag* builtin = FindBuiltinFlag(other.name);
  return {builtin ? builtin->name : FindName(other.name)->text, other.arity,
          other.negated, true};
}

// Returns the length of the flag's name in `text`, if a value may follow it
// after something other than "=": whitespace, or any odd character after a
// known name.
size_t LengthOfName(std::string_view text, Line line) {
  const auto word =
      static_cast<size_t>(absl::c_find_if_not(text, IsInKey) - text.begin());
  if (word < text.size() &&
      FindFlag(text.substr(0, word), line).arity != FlagArity::kNotAFlag)
    return word;
  return std::min(text.find_first_of(" \t"), text.size());
}

bool IsSecretName(std::string_view name) {
  const Entry* entry = FindEntry(name);
  return entry != nullptr && entry->secret();
}

// True if `next` is a flag of its own, as it is when an empty shell variable
// came after `flag`. An ABSL_FLAG, adopted or not, may still take any flag but
// a secret.
bool IsFlagAndNoValue(std::string_view flag, std::string_view next, Line line) {
  const std::string_view name = FlagNameIn(next);
  const std::string_view bare = SkipAnyDashes(next);
  if (bare != next &&
      GivesSecret(Cat("--", WithUnderscores(bare), " ."), Certainty::kSure))
    return true;
  if (name.empty() || FindFlag(name, line).arity == FlagArity::kNotAFlag)
    return false;
  const Entry* entry = FindOptionOfFlag(flag);
  if (entry != nullptr) return entry->adoption == nullptr;
  return FindBuiltinFlag(flag) != nullptr || line != Line::kOwn;
}

// The value may be another parser's flag, with a secret of its own after "=".
void WarnIfValueLooksLikeFlag(std::string_view flag, std::string_view value) {
  if (!StartsWith(value, "--") || value.size() == 2 ||
      KnobsFlagArity(flag) == FlagArity::kNotAFlag)
    return;
  const std::string shown = IsSecretName(flag)
                                ? "the next argument"
                                : QuoteName(WithoutSecret(value.substr(
                                      0, value.find_first_of("= \t"))));
  Warn(Cat(
      "--", flag, " takes ", shown,
      " as its value, though that looks like a flag; if you mean it, write --",
      flag, "=VALUE"));
}

bool MayBeValueOfSwitch(std::string_view flag, std::string_view next) {
  if (StartsWith(next, "-")) return false;
  const Entry* entry = FindOptionOfFlag(flag);
  return Validate({entry ? &entry->type : &kType<bool>}, Input::Text(next))
      .ok();
}

Token UnknownFlag(std::string_view argument, std::string_view name, Line line) {
  const std::string_view written = argument.substr(0, argument.find('='));
  const size_t length = LengthOfName(name, line);
  Token token;
  token.is = Token::Is::kUnknownFlag;
  token.name = name.substr(0, length);
  token.written = written.substr(0, written.size() - name.size() + length);
  if (written != argument) token.text = argument.substr(written.size() + 1);
  if (length == name.size()) return token;
  token.miswritten = FindFlag(token.name, line).arity != FlagArity::kNotAFlag;
  size_t end = length + 1;
  while (end < name.size() && ContinuesUtf8(name[end])) ++end;
  token.error = InvalidArgument(
      Cat("flag ", QuoteName(WithoutSecret(token.written)), " is followed by ",
          QuoteName(name.substr(length, end - length)),
          "; write --NAME=VALUE, with \"=\" and no space"));
  token.unsafe_for_abseil = true;
  return token;
}

Token Scan(std::string_view argument, std::optional<std::string_view> next,
           Line line) {
  const size_t equals = argument.find('=');
  const bool dashed = argument.size() > 1 && argument[0] == '-';
  Token token;
  token.written = argument.substr(0, equals);
  const std::string_view name =
      dashed ? FlagNameIn(argument) : SkipAnyDashes(token.written);
  if (name.size() == token.written.size()) return {};

  const auto [flag, arity, negated, respelt] = FindFlag(name, line);
  if (arity == FlagArity::kNotAFlag) {
    return dashed ? UnknownFlag(argument, name, line) : Token();
  }
  if (!dashed) {
    token.is = Token::Is::kUnknownFlag;
    token.name = name;
    token.miswritten = token.unsafe_for_abseil = true;
    token.error = InvalidArgument(
        Cat(QuoteName(token.written),
            " starts with a typographic dash; did you mean --", name, "?"));
    return token;
  }

  token.is = Token::Is::kKnownFlag;
  token.name = flag;
  token.respelt = respelt;
  if (negated && arity == FlagArity::kValue) {
    token.error = Misused(flag, "is no bool, so it has no --no form");
  } else if (equals != std::string_view::npos) {
    token.text = argument.substr(equals + 1);
    if (negated) token.error = Misused(name, "takes no value");
  } else if (arity == FlagArity::kNoValue) {
    token.text = negated ? "false" : "true";
    if (next.has_value() && MayBeValueOfSwitch(flag, *next)) {
      token.error = Misused(
          name, Cat("is followed by a word that may be its value; write --",
                    flag, "=VALUE, or put -- before a positional argument"));
      token.unsafe_for_abseil = true;
    }
  } else if (next.has_value() && !IsFlagAndNoValue(flag, *next, line)) {
    WarnIfValueLooksLikeFlag(flag, *next);
    token.text = *next;
    token.count = 2;
  } else {
    token.error = Misused(name, "is missing its value");
    token.unsafe_for_abseil = next.has_value();
  }
  return token;
}

// Returns `name` with "-" for each typographic dash.
std::string WithPlainDashes(std::string_view name) {
  std::string plain(name);
  for (const std::string_view dash : kFalseDashes) {
    absl::StrReplaceAll({{ToAbsl(dash), "-"}}, &plain);
  }
  return plain;
}

std::vector<std::string> FlagNames(Listing listing) {
  std::vector<std::string> names;
  for (const ListedFlag& flag : ListFlags(listing)) {
    if (flag.hidden || !flag.has_flag) continue;
    names.emplace_back(flag.name);
    if (flag.is_bool) names.push_back(Cat("no", flag.name));
  }
  return names;
}

}  // namespace

absl::Status AtPlace(std::string_view place, const absl::Status& status) {
  return place.empty() ? status : About(Printable(place), status);
}

FlagArity KnobsFlagArity(std::string_view name) {
  if (const BuiltinFlag* flag = FindBuiltinFlag(name))
    return flag->value.empty() ? FlagArity::kNoValue : FlagArity::kValue;
  const Entry* entry = FindEntry(name);
  if (entry == nullptr || !HasFlag(*entry, name)) return FlagArity::kNotAFlag;
  return IsSwitch(*entry) ? FlagArity::kNoValue : FlagArity::kValue;
}

absl::Status CheckNoSecretInside(std::string_view name, std::string_view text) {
  if (!GivesSecret(text, Certainty::kSure) || IsSecretName(name))
    return absl::OkStatus();
  return Misused(name,
                 "is missing its value, or runs on into a secret's flag; give "
                 "each flag as an argument or line of its own");
}

FlagArity ArityOfArgument(std::string_view argument) {
  return FindFlag(FlagNameIn(argument), Line::kOwn).arity;
}

std::string_view SkipAnyDashes(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    ConsumePrefix(text, "-");
    for (const std::string_view dash : kFalseDashes) ConsumePrefix(text, dash);
  }
  return text;
}

std::vector<Token> ScanArguments(absl::Span<const char* const> arguments,
                                 Line line) {
  std::vector<Token> tokens;
  tokens.reserve(arguments.size());
  for (size_t i = 0;
       i < arguments.size() && std::string_view(arguments[i]) != "--";
       i += tokens.back().count) {
    std::optional<std::string_view> next;
    if (i + 1 < arguments.size()) next = arguments[i + 1];
    tokens.push_back(Scan(arguments[i], next, line));
    tokens.back().argument = &arguments[i];
  }
  return tokens;
}

absl::Status CheckUnknownFlags(
    const std::vector<Token>& tokens, Line line,
    const std::function<bool(const Token&)>& excused) {
  Errors errors;
  std::vector<std::string> names;
  bool after_secret = false;
  for (const Token& token : tokens) {
    if (token.is == Token::Is::kKnownFlag)
      after_secret = IsSecretName(token.name);
    if (token.is != Token::Is::kUnknownFlag || token.miswritten ||
        excused(token))
      continue;
    if (names.empty())
      names = FlagNames(line == Line::kOwn ? Listing::kEveryFlag
                                           : Listing::kKnobsFlags);
    // Past the limit on errors, a suggestion would be made only to be dropped.
    std::string hint = errors.full()
                           ? ""
                           : DidYouMean(WithPlainDashes(token.name),
                                        {names.begin(), names.end()}, "--");
    if (line != Line::kOwn && ProgramFlag::Find(token.name)) {
      hint = "; it is an ABSL_FLAG, so call AdoptAbslFlags first";
    }
    // A space may have split a secret.
    const bool is_hidden =
        after_secret && hint.empty() && !StartsWith(token.written, "--");
    // The wording is Abseil's, which scripts may look for.
    errors.Add(
        AtPlace(token.place,
                NotFound(Cat("Unknown command line flag ",
                             QuoteName(is_hidden ? std::string(kSecretText)
                                                 : WithoutSecret(token.name),
                                       '\''),
                             hint))));
  }
  return errors.ToStatus();
}

void WarnOfUnknownFlags(const std::vector<Token>& tokens) {
  std::vector<const Token*> unknown;
  std::vector<std::string> given;
  for (const Token& token : tokens) {
    if (token.is != Token::Is::kUnknownFlag || IsAbseilsName(token.name) ||
        token.miswritten)
      continue;
    unknown.push_back(&token);
    given.push_back(WithPlainDashes(token.name));
  }
  if (unknown.empty()) return;

  const std::vector<std::string> names = FlagNames(Listing::kKnobsFlags);
  std::vector<std::vector<std::string_view>> near(unknown.size());
  TypoFinder finder({given.begin(), given.end()});
  for (const std::string_view name : names) {
    finder.Find(name, [&](size_t i) {
      if (near[i].empty() || near[i].back() != name) near[i].push_back(name);
    });
  }
  for (size_t i = 0; i < unknown.size(); ++i) {
    const Token& token = *unknown[i];
    // The flag may be one of the program's ABSL_FLAGs.
    if (near[i].empty() || AbseilFlagArity(token.name) != FlagArity::kNotAFlag)
      continue;
    WarnUnlessOk(AtPlace(
        token.place,
        NotFound(Cat("no option has the flag ", QuoteName(token.written),
                     DidYouMean(given[i], near[i], "--")))));
  }
}

KNOBS_INTERNAL_END
