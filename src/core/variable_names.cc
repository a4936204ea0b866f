#include "core/variable_names.h"

#include <atomic>
#include <forward_list>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "base/errors.h"

KNOBS_INTERNAL_BEGIN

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
  const bool applies =
      policy != nullptr &&
      absl::c_none_of(policy->keep, [&](const std::string& start) {
        return absl::StartsWithIgnoreCase(ToAbsl(entry.name), start);
      });
  const auto add = [&](std::string_view name) {
    if (applies && !policy->automatic) return;
    variables.push_back(applies ? policy->prefix + Upper(name) : Upper(name));
  };
  if (spec.env.has_value()) {
    variables.push_back(*spec.env);
  } else {
    add(entry.name);
  }
  for (const std::string& alias : spec.aliases) add(alias);
  return variables;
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
