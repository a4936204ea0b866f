#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "knobs/internal/fields.h"
#include "value/domain.h"
#include "value/faults.h"
#include "value/nearest.h"
#include "value/text.h"
#include "value/value_text.h"

namespace knobs::internal {
namespace {

absl::StatusOr<Value> Admit(const Domain& domain, Input input) {
  absl::StatusOr<Value> value = input.Accept(domain);
  if (!value.ok() || !domain.check) return value;
  absl::Status status = domain.check(*value);
  if (!status.ok()) return status;
  return value;
}

absl::Status AssignField(const Field& field, Input input,
                         std::string_view origin, void* object) {
  const absl::StatusOr<Value> value = Admit(field.domain, input);
  if (!value.ok()) {
    return input.Refuse(field.name, field.domain, origin, value.status());
  }
  field.assign(*value, object);
  return absl::OkStatus();
}

}  // namespace

void Fields::Add(Field field) {
  absl::Status status = FinishDomain(field.domain, field.default_value);
  if (by_name_.contains(field.name)) {
    status = absl::AlreadyExistsError("the schema has this field twice");
  }
  if (!status.ok()) {
    fault_.Update(About(Cat("field ", QuoteName(field.name)), status));
    return;
  }
  auto shared = std::make_shared<const Field>(std::move(field));
  by_name_.emplace(shared->name, shared);
}

absl::Status Fields::Assign(const std::vector<Argument>& arguments,
                            void* object) const {
  if (!fault_.ok()) return fault_;
  std::map<std::string_view, std::vector<Input>> given;
  std::vector<std::string_view> known;
  for (const auto& [name, field] : by_name_) {
    given[name];
    known.push_back(name);
  }
  for (const auto& [name, value, text] : arguments) {
    given[name].push_back(value != nullptr ? Input::Of(*value)
                                           : Input::Text(text));
  }

  Faults faults;
  for (const auto& [name, inputs] : given) {
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) {
      faults.Add(absl::NotFoundError(
          Cat("unknown option ", QuoteName(name), DidYouMean(name, known))));
      continue;
    }
    const Field& field = *found->second;
    if (inputs.size() > 1) {
      faults.Add(
          absl::InvalidArgumentError(Cat(name, ": given more than once")));
    } else if (inputs.empty()) {
      faults.Add(AssignField(field, Input::Of(field.default_value),
                             "the default, as none was given", object));
    } else {
      faults.Add(AssignField(field, inputs[0], "", object));
    }
  }
  return faults.ToStatus();
}

std::string Fields::Help() const {
  std::string help;
  for (const auto& [name, field] : by_name_) {
    const Domain& domain = field->domain;
    const auto value = Admit(domain, Input::Of(field->default_value));
    help +=
        Cat(Printable(name), " (", Summary(domain), "; ",
            value.ok() ? Cat("default ", Display(domain, *value)) : "required",
            "): ", Printable(field->help), "\n");
  }
  return help;
}

}  // namespace knobs::internal
