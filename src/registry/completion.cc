#include "registry/completion.h"

#include <string>
#include <utility>

#include "base/errors.h"
#include "registry/secrets.h"
#include "registry/user_code.h"
#include "registry/validation.h"
#include "registry/variable_names.h"
#include "value/format.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Returns text such as ", with a = 1 from variable A".
std::string DescribeInputs(const Definition& definition) {
  std::string text;
  for (const LayerPtr& input : definition.inputs) {
    if (input->origin.kind.source == Source::kDefault) continue;
    text += Cat(text.empty() ? ", with " : ", ", input->entry.name, " = ",
                DisplayBriefly(input->entry.domain(), input->value), " from ",
                input->origin.ToString());
  }
  return text;
}

// A definition that read other options may be invalid because of a variable.
// Like a bad variable, that is not fatal until the option is read.
absl::Status CompleteDefault(Entry& entry, Definition& definition,
                             const Value& given,
                             const absl::Status& bad_input) {
  Domain& domain = definition.domain;
  const bool is_computed = !definition.inputs.empty();
  absl::Status error = CompleteBounds(domain);
  if (!error.ok()) {
    if (!is_computed) return error;
    domain.min = domain.max = nullptr;
    domain.check = [error](const Value& /*value*/) { return error; };
  }
  Origin origin = {kFromDefault, {}, entry.handle.site};
  absl::StatusOr<Value> value =
      error.ok()
          ? ValidateOption(domain, Input::Of(given), origin, UserCheck::kSkip)
          : About(entry.name, error);
  if (!value.ok()) {
    if (!is_computed) return value.status();
    error = Reword(value.status(),
                   Cat(value.status().message(), DescribeInputs(definition)));
    value = NearestValue(domain, given);
  }
  if (!bad_input.ok()) {
    error = About(Cat(entry.name,
                      ": needs a value of its own, because its default reads a "
                      "bad value"),
                  bad_input);
  }
  definition.default_layer =
      entry.MakeLayer(std::move(origin), *std::move(value), std::move(error));
  return absl::OkStatus();
}

}  // namespace

absl::Status CompleteDefinition(Entry& entry, Definition& definition,
                                const Value& default_value,
                                const absl::Status& bad_input) {
  Domain& domain = definition.domain;
  domain.type = &entry.type;
  domain.name = entry.name;
  if (domain.check) {
    domain.check = [&entry, &domain,
                    check = std::move(domain.check)](const Value& value) {
      const absl::Status status = check(value);
      if (status.ok()) return absl::OkStatus();
      UserCodeScope::NoteRead(entry);  // The check was given its own value.
      return HideSecrets(status, {{domain, value}});
    };
  }

  if (definition.repeatable && !HasItems(entry.type)) {
    return InvalidArgument("only a list or map can be .repeatable");
  }
  absl::Status status = CompleteDomain(domain, default_value);
  if (definition.texts().env.has_value())
    status.Update(CheckVariableName(*definition.texts().env));
  if (!status.ok()) return status;
  return CompleteDefault(entry, definition, default_value, bad_input);
}

absl::Status CannotDefine(std::string_view name, CallSite site,
                          const absl::Status& reason) {
  if (reason.ok()) return reason;
  return About(Cat("cannot define ", QuoteName(name), " at ", ToString(site)),
               reason);
}

KNOBS_INTERNAL_END
