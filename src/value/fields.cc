#include "knobs/internal/fields.h"

#include <utility>

#include "base/errors.h"
#include "base/typos.h"
#include "value/format.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN
namespace {

Domain DomainOf(const Field& field) {
  return {field.type, field.name, &field.spec,
          field.default_value.class_object()};
}

absl::Status AssignField(const Field& field, Input input,
                         std::string_view origin, void* object) {
  const absl::StatusOr<Value> value = Validate(DomainOf(field), input);
  if (!value.ok())
    return BadValue(DomainOf(field), input, origin, value.status());
  field.assign(*value, object);
  return absl::OkStatus();
}

}  // namespace

void Fields::Add(Field field) {
  absl::Status status = CheckChoices(DomainOf(field));
  status.Update(CompleteBounds(DomainOf(field), field.spec));
  if (by_name_.count(field.name) != 0) {
    status = AlreadyExists("the schema has this field twice");
  }
  error_.Update(About(Cat("field ", QuoteName(field.name)), status));
  if (!status.ok()) return;
  const auto shared = std::make_shared<Field>(std::move(field));
  by_name_.emplace(shared->name, shared);
}

absl::Status Fields::Assign(const NamedInputs& inputs, void* object) const {
  if (!error_.ok()) return error_;
  std::map<std::string_view, std::vector<Input>> by_name;
  std::vector<std::string_view> known;
  for (const auto& [name, field] : by_name_) {
    by_name[name] = {};
    known.push_back(name);
  }
  for (const auto& [name, input] : inputs) by_name[name].push_back(input);

  Errors errors;
  for (const auto& [name, given] : by_name) {
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) {
      errors.Add(UnknownOption(name, known));
    } else if (given.size() > 1) {
      errors.Add(InvalidArgument(Cat(name, ": given more than once")));
    } else if (const Field& field = *found->second; given.empty()) {
      errors.Add(AssignField(field, Input::Of(field.default_value),
                             "the default, as none was given", object));
    } else {
      errors.Add(AssignField(field, given[0], "", object));
    }
  }
  return errors.ToStatus();
}

std::string Fields::Help() const {
  std::string help;
  for (const auto& [name, field] : by_name_) {
    const Domain domain = DomainOf(*field);
    const auto value = Validate(domain, Input::Of(field->default_value));
    help +=
        Cat(Printable(name), " (", Summary(domain), "; ",
            value.ok() ? Cat("default ", Display(domain, *value)) : "required",
            "): ", PrintableProse(field->help), "\n");
  }
  return help;
}

KNOBS_INTERNAL_END
