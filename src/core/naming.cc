#include "core/naming.h"

#include <array>
#include <atomic>
#include <forward_list>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/errors.h"
#include "core/registry.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Unlike a loop over an array, this compiles to a test of the name's length.
template <typename... Names>
bool IsAnyOf(std::string_view name, Names... names) {
  return ((name == names) || ...);
}

absl::Status Clash(const Entry& other, std::string_view why) {
  return AlreadyExists(
      Cat(other.name, " is defined at ", ToString(other.handle.site), why));
}

bool IsFirstWarning(std::string_view name) {
  std::atomic<bool>& warned = Names().FindName(name)->warned;
  return !warned.load() && !warned.exchange(true);
}

}  // namespace

bool IsIdentifier(std::string_view name) {
  static constexpr auto kIsAllowed = [] {
    std::array<bool, 256> is_allowed{};
    for (size_t c = '0'; c <= '9'; ++c) is_allowed[c] = true;
    for (size_t c = 'A'; c <= 'Z'; ++c) is_allowed[c] = true;
    for (size_t c = 'a'; c <= 'z'; ++c) is_allowed[c] = true;
    is_allowed['_'] = true;
    return is_allowed;
  }();
  bool is_identifier =
      !name.empty() &&
      !absl::ascii_isdigit(static_cast<unsigned char>(name[0]));
  KNOBS_INTERNAL_UNROLL
  for (const char c : name)
    is_identifier &= kIsAllowed[static_cast<unsigned char>(c)];
  return is_identifier;
}

KNOBS_INTERNAL_FLATTEN bool IsBuiltinName(std::string_view name) {
  return IsAnyOf(name, kFileFlag, kOptionalFileFlag, kUnknownKeysFlag,
                 kPresetFlag, kExplainFlag, kPrintFlag, kCheckFlag);
}

KNOBS_INTERNAL_FLATTEN bool IsAbseilsName(std::string_view name) {
  return IsAnyOf(name, "flagfile", "fromenv", "tryfromenv", "undefok", "help",
                 "helpfull", "helpmatch", "helpon", "helpshort", "helppackage",
                 "version", "only_check_args");
}

absl::Status CheckNameLocked(std::string_view name, const Type& type) {
  if (!IsIdentifier(name)) {
    return InvalidArgument(
        Cat(QuoteName(name),
            " is not a name: use letters, digits and _, with no digit first"));
  }
  if (IsBuiltinName(name)) {
    return AlreadyExists(Cat("--", name, " is a built-in flag"));
  }
  const NameTable& names = Names();
  if (const Entry* other = names.FindIgnoringCase(name)) {
    if (other->name == name) return Clash(*other, " too");
    return Clash(*other, SameIgnoringCase(other->name, name)
                             ? ", and case does not tell names apart"
                             : Cat(", with the alias ", name));
  }
  const Entry* negated =
      StartsWith(name, "no") ? names.Find(name.substr(2)) : nullptr;
  if (negated != nullptr && IsBool(negated->type)) {
    return Clash(*negated, Cat(", and --", name, " is its negation"));
  }
  const Entry* negation = IsBool(type) ? names.FindNegation(name) : nullptr;
  if (negation != nullptr) {
    return Clash(*negation, Cat(", and would hide the negation of --", name));
  }
  return absl::OkStatus();
}

absl::Status CheckAliasesLocked(const Domain& domain) {
  if (domain.spec->aliases.empty()) return absl::OkStatus();
  const Type& type = *domain.type;
  std::vector<std::string_view> seen = {domain.name};
  for (const std::string& alias : domain.spec->aliases) {
    absl::Status status = CheckNameLocked(alias, type);
    if (!status.ok()) return status;
    for (const std::string_view other : seen) {
      if (SameIgnoringCase(alias, other) ||
          (IsBool(type) &&
           (alias == Cat("no", other) || Cat("no", alias) == other))) {
        return AlreadyExists(Cat("alias ", alias, " clashes with ", other));
      }
    }
    seen.emplace_back(alias);
  }
  return absl::OkStatus();
}

void WarnIfAlias(const Entry& entry, std::string_view spelling) {
  for (const std::string& alias : entry.spec().aliases) {
    if (KeyMatches(spelling, alias) && IsFirstWarning(alias)) {
      Warn(Cat(alias, " is an old name; use ", entry.name));
    }
  }
}

void WarnIfDeprecated(const Entry& entry) {
  const std::string& notice = entry.spec().deprecated;
  if (!notice.empty() && IsFirstWarning(entry.name)) {
    Warn(Cat(entry.name, " is deprecated: ", PrintableProse(notice)));
  }
}

static std::atomic<const EnvPolicy*> env_policy{nullptr};

const EnvPolicy* CurrentEnvPolicy() { return env_policy.load(); }

const EnvPolicy* ExchangeEnvPolicy(const EnvPolicy* kept) {
  return env_policy.exchange(kept);
}

const EnvPolicy* KeepPolicy(EnvPolicy policy) {
  const MutexLock lock(registry_mutex);
  static auto* const kept = new std::forward_list<EnvPolicy>;
  return &kept->emplace_front(std::move(policy));
}

VariableList VariablesOf(const Entry& entry, const EnvPolicy* policy) {
  const Metadata& spec = entry.spec();
  VariableList variables;
  if (spec.env == "") return variables;
  const Adoption* const adoption = entry.adoption;
  const bool applies =
      policy != nullptr &&
      absl::c_none_of(policy->keep, [&](const std::string& start) {
        return absl::StartsWithIgnoreCase(ToAbsl(entry.name), start);
      });
  const auto add = [&](std::string_view name) {
    if (adoption != nullptr ? adoption->env_prefix.empty()
                            : applies && !policy->automatic)
      return;
    variables.push_back(Upper(name));
    if (adoption != nullptr || applies)
      variables.back().insert(0,
                              adoption ? adoption->env_prefix : policy->prefix);
  };
  if (spec.env.has_value()) {
    variables.push_back(*spec.env);
  } else {
    add(entry.name);
  }
  for (const std::string& alias : spec.aliases) add(alias);
  if (adoption != nullptr && !spec.env && !variables.empty() &&
      !EndsWith(variables.front(), entry.name))
    variables.push_back(Cat(adoption->env_prefix, entry.name));
  return variables;
}

void WarnIfVariableOfAlias(const Entry& entry, size_t index) {
  const std::vector<std::string>& aliases = entry.spec().aliases;
  if (index > 0 && index <= aliases.size())
    WarnIfAlias(entry, aliases[index - 1]);
}

std::string VariableOf(const Entry& entry) {
  const VariableList variables = VariablesOf(entry);
  return variables.empty() ? "" : variables.front();
}

absl::Status CheckVariableName(std::string_view text) {
  if (text.find_first_of(std::string_view("=\0", 2)) == std::string::npos)
    return absl::OkStatus();
  return InvalidArgument(Cat(QuoteName(text), " cannot name a variable"));
}

KNOBS_INTERNAL_END
