#include "value/validate.h"

#include <string>
#include <utility>

#include "base/errors.h"
#include "base/text.h"
#include "base/variables.h"
#include "knobs/env.h"
#include "knobs/internal/fields.h"
#include "value/format.h"
#include "value/merge.h"
#include "value/number.h"
#include "value/validator.h"

KNOBS_INTERNAL_BEGIN
namespace {

// For a Service named my-app, Kubernetes sets MY_APP_PORT=tcp://HOST:PORT in
// every pod of the namespace. Its other variables tell that from the user's
// own.
bool IsServiceLink(std::string_view variable, std::string_view text) {
  if (!EndsWith(variable, "_PORT")) return false;
  const std::string_view service = variable.substr(0, variable.rfind('_'));
  std::string host =
      os::GetVariable(Cat(service, "_SERVICE_HOST")).value_or("");
  if (host.find(':') != std::string::npos) host = Cat("[", host, "]");
  const std::string port =
      os::GetVariable(Cat(service, "_SERVICE_PORT"))
          .value_or(std::string(text.substr(text.rfind(':') + 1)));
  const std::string_view scheme = text.substr(0, text.find(':'));
  return (scheme == "tcp" || scheme == "udp" || scheme == "sctp") &&
         text == Cat(scheme, "://", host, ":", port);
}

}  // namespace

absl::StatusOr<Value> Validate(const Domain& domain, const Input& input,
                               UserCheck check, Faults* faults) {
  Faults unwanted;
  if (faults == nullptr) faults = &unwanted;
  Validator validator(input, *faults);
  std::optional<Value> value = input.value != nullptr
                                   ? validator.Visit(domain, *input.value)
                                   : validator.VisitText(domain, input.text);
  if (value && domain.limits->check && domain.has_limits &&
      check == UserCheck::kRun && !IsEdit(*value)) {
    absl::Status status = RunCheck(*domain.limits, *value);
    if (!status.ok())
      faults->push_back(FaultOf(domain, input, std::move(status)));
  }
  if (!faults->empty()) return faults->front().reason;
  return *std::move(value);
}

Value SomeValidValue(const Domain& domain) {
  const Limits& limits = *domain.limits;
  const ItemType& type = *domain.type->item;
  if (domain.type->optional || IsDynamic(*domain.type)) return {};
  if (HasItems(*domain.type)) return NoItems(*domain.type);
  if (type.kind == Kind::kRecord) {
    Value record = Value::Map();
    for (const auto& field : type.fields().list())
      record.Append(SomeValidValue(domain.Inside(*field)), field->name);
    return record;
  }
  if (limits.min || limits.max) return limits.min ? *limits.min : *limits.max;
  if (!limits.choices.empty())
    return *ParseItem(domain, limits.choices[0].name);
  if (type.kind == Kind::kCustom)
    return *ToItem(domain, {type, domain.default_object});
  return ParseItem(domain, "1").value_or(Value(type.kind, 0, &type));
}

bool CountsAsUnset(const Domain& domain, std::string_view variable,
                   std::string_view text) {
  if (IsServiceLink(variable, text)) return true;
  return Trim(text).empty() && !HasItems(*domain.type) &&
         !domain.type->optional && !IsFreeString(domain);
}

Value WithOwnTypes(const Domain& domain, const Value& value) {
  const ItemType& type = *domain.type->item;
  if (value.has_items()) {
    Value copy(value.kind, 0);
    for (ItemReader items(value); const Value* item = items.Next();)
      copy.Append(WithOwnTypes(domain.Inside(items.key()), *item), items.key());
    return copy;
  }
  if (value.type == nullptr) return value;
  if (type.kind == Kind::kDynamic) return *ToDynamicItem(value);
  if (value.kind == Kind::kCustom) return {type, value.object.get()};
  if (value.kind == Kind::kEnum) return {Kind::kEnum, value.bits, &type};
  // One that the type cannot hold becomes text, for Validate to refuse.
  return ConvertQuantity(type, value)
      .value_or(Value(Cat(QuantityText(value), " (out of range)")));
}

absl::StatusOr<Value> GetEnvValue(std::string_view variable, const Type& type,
                                  const Value& fallback) {
  Domain domain = {&type, variable};
  domain.default_object = fallback.class_object();
  domain.secret = HasSecretField(type);
  if (IsRecord(type) && fallback.has_items()) domain.default_record = &fallback;
  const auto validate = [&](Input input, const char* origin) {
    Faults faults;
    absl::StatusOr<Value> value =
        Validate(domain, input, UserCheck::kRun, &faults);
    if (!value.ok())
      value = BadValue(variable, faults, [&](int /*line*/) { return origin; });
    return value;
  };
  absl::StatusOr<Value> if_unset =
      validate(Input::Of(fallback), "the fallback");
  const std::optional<std::string> text =
      os::GetVariable(std::string(variable));
  if (!if_unset.ok() || !text.has_value() ||
      CountsAsUnset(domain, variable, *text)) {
    return if_unset;
  }
  return validate(Input::Text(*text), "the environment");
}

KNOBS_INTERNAL_END
