#include "registry/variable_names.h"

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "base/errors.h"

KNOBS_INTERNAL_BEGIN

VariableList VariablesOf(const Entry& entry, const EnvPolicy* policy) {
  const SpecTexts& texts = entry.texts();
  VariableList variables;
  if (texts.env == "") return variables;
  const bool applies =
      policy != nullptr &&
      absl::c_none_of(policy->keep, [&](const std::string& start) {
        return absl::StartsWithIgnoreCase(ToAbsl(entry.name), start);
      });
  const auto add = [&](std::string_view name) {
    if (applies && !policy->automatic) return;
    variables.push_back(applies ? policy->prefix + Upper(name) : Upper(name));
  };
  if (texts.env.has_value()) {
    variables.push_back(*texts.env);
  } else {
    add(entry.name);
  }
  for (const std::string& alias : texts.aliases) add(alias);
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
