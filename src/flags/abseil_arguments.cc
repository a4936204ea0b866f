#include "flags/abseil_arguments.h"

#include "core/lookup.h"
#include "core/naming.h"
#include "core/validation.h"
#include "flags/bridge/program_flag.h"
#include "flags/given_flags.h"
#include "flags/unknown_flags.h"
#include "value/format.h"

KNOBS_INTERNAL_BEGIN
namespace {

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

}  // namespace

bool IsUsageFlag(const Token& token) {
  return token.is == Token::Is::kUnknownFlag && token.error.ok() &&
         IsReservedName(token.name);
}

AbseilArguments::AbseilArguments(absl::Span<const char* const> argv,
                                 const CommandLine& line)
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

void AbseilArguments::Add(const Token& token) {
  const bool is_top_level = token.place.empty();
  if (token.is == Token::Is::kFlagAfterFalseDash)
    errors_.Add(FalseDashError(token));
  if (token.unsafe_for_abseil || token.respelt || !is_top_level)
    errors_.Add(AtPlace(token.place, token.error));

  std::optional<std::string> text;
  if (token.is == Token::Is::kKnownFlag && token.error.ok())
    text = CheckValue(token);
  absl::Span<const char* const> arguments(token.argument, token.count);
  const char* rewritten = nullptr;
  if (text.has_value() || token.respelt) {
    rewritten =
        texts_
            .emplace_back(Cat("--", token.name, "=", text ? *text : token.text))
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

// A program's own parser may count its calls, as one that gathers repeated
// flags does. So bare text is checked here only if that is worth a second call.
std::optional<std::string> AbseilArguments::CheckValue(const Token& token) {
  const Entry* entry = FindRegistered(token.name);
  const bool in_flagfile = !token.place.empty();
  if (entry != nullptr && entry->adoption == nullptr) return std::nullopt;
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
      ValidateFrom(entry->domain(), Input::Text(token.text),
                   FlagOrigin(token.name, token.place), UserCheck::kRun);
  errors_.Add(value.status());
  if (!value.ok() || flag->is_bare_text()) return std::nullopt;
  return ToText(entry->domain(), *value);
}

KNOBS_INTERNAL_END
