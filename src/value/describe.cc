#include "value/describe.h"

#include <cmath>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "base/text.h"
#include "knobs/internal/fields.h"
#include "value/dynamic.h"
#include "value/format.h"
#include "value/merge.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN
namespace {

void AllowType(Dynamic::Map& schema, const char* type) {
  Dynamic& types = schema["type"];
  Dynamic::List list = types.list() ? *types.list() : Dynamic::List(1, types);
  list.emplace_back(type);
  types = std::move(list);
}

void AllowNonFinite(const Domain& domain, Dynamic::Map& schema) {
  const Type one_item = {domain.type->item};
  std::vector<std::string> allowed;
  for (const char* text : kNonFinite) {
    if (Validate({&one_item, "", domain.limits}, Input::Text(text),
                 UserCheck::kSkip)
            .ok())
      allowed.emplace_back(text);
  }
  if (allowed.empty()) return;
  AllowType(schema, "string");
  schema["pattern"] = Cat("^(", Join(allowed, "|"), ")$");
}

Dynamic::Map ItemSchema(const Domain& domain) {
  const ItemType& type = *domain.type->item;
  if (type.kind == Kind::kDynamic) return {};
  Dynamic::Map schema = {{"type", "string"}};
  if (type.measure == Measure::kTime || type.kind == Kind::kCustom)
    return schema;
  if (type.kind == Kind::kBool) {
    schema["type"] = "boolean";
  } else if (type.kind == Kind::kFloat) {
    schema["type"] = "number";
  } else if (IsInteger(type.kind)) {
    schema = {{"type", "integer"},
              {"minimum", LowestOf(type)},
              {"maximum", HighestOf(type)}};
  }
  for (const auto& [keyword, bound] :
       {std::pair("minimum", domain.limits->min),
        std::pair("maximum", domain.limits->max)}) {
    if (!bound || domain.secret_bounds) continue;
    const Dynamic number =
        IsQuantity(&type) ? Dynamic(bound.bits) : ToDynamic(domain, *bound);
    if (std::isfinite(*number.As<double>())) schema[keyword] = number;
  }
  if (IsQuantity(&type)) AllowType(schema, "string");
  if (type.kind == Kind::kFloat) AllowNonFinite(domain, schema);
  return schema;
}

// The records that are being described, outermost first.
using OpenRecords = std::vector<const Fields*>;

Dynamic::Map RecordSchema(const Fields& record,
                          const std::vector<OptionInfo>& fields) {
  Dynamic::Map schema = {{"type", "object"}};
  if (fields.empty()) return schema;
  Dynamic::Map properties;
  Dynamic::List required;
  for (const OptionInfo& field : fields) {
    Dynamic::Map property = *field.schema.map();
    property["description"] = field.help;
    properties[field.name] = std::move(property);
    if (field.required) required.emplace_back(field.name);
  }
  schema["properties"] = std::move(properties);
  schema["additionalProperties"] = record.ignore_unknown;
  if (!required.empty()) schema["required"] = std::move(required);
  return schema;
}

Dynamic::Map JsonSchemaOf(const Domain& domain,
                          const std::vector<OptionInfo>& fields) {
  const Type& type = *domain.type;
  Dynamic::Map schema;
  if (HasItems(type)) {
    schema = {{"type", IsList(type) ? "array" : "object"},
              {IsList(type) ? "items" : "additionalProperties",
               JsonSchemaOf(domain.Inside(""), fields)}};
  } else if (IsRecord(type)) {
    schema = RecordSchema(type.item->fields(), fields);
  } else {
    schema = ItemSchema(domain);
    Dynamic::List names;
    for (const Choice& choice : domain.limits->choices)
      names.emplace_back(choice.name);
    if (!names.empty() && type.optional) names.emplace_back();
    if (!names.empty()) schema["enum"] = names;
  }
  if (type.optional) AllowType(schema, "null");
  return schema;
}

std::vector<OptionInfo> DescribeFields(const Domain& domain,
                                       const Fields& record, OpenRecords open);

void DescribeWithin(const Domain& domain, const Value* fallback,
                    const OpenRecords& open, OptionInfo& info) {
  info.type = TypeName(*domain.type);
  info.secret = domain.secret;
  info.value_name = ValueName(domain);
  LimitsAsText limits = LimitsOf(domain);
  info.limits = limits.ToString("");
  info.min = std::move(limits.min);
  info.max = std::move(limits.max);
  info.choices = std::move(limits.choices);
  const auto record = domain.type->item->fields;
  if (record != nullptr && !absl::c_linear_search(open, &record()))
    info.fields = DescribeFields(domain, record(), open);

  Dynamic::Map schema = JsonSchemaOf(domain, info.fields);
  if (domain.spec->merge && !IsList(*domain.type)) {
    schema["properties"] = Dynamic::Map{
        {std::string(kReplaceKey), Dynamic::Map{{"type", "boolean"}}}};
  }
  if (fallback != nullptr) {
    info.default_value = PublicText(domain, *fallback);
    if (!domain.secret) schema["default"] = ToDynamic(domain, *fallback);
  }
  info.schema = std::move(schema);
}

std::vector<OptionInfo> DescribeFields(const Domain& domain,
                                       const Fields& record, OpenRecords open) {
  open.push_back(&record);
  FieldDefaults defaults(domain, record);
  std::vector<OptionInfo> fields;
  for (const auto& field : record.list()) {
    Value storage;
    Domain inner = defaults.DomainOf(*field, storage);
    // A struct's own defaults show nothing of a secret option.
    if (domain.default_record == nullptr)
      inner.secret = field->secret || HasSecretField(*field->type);
    const absl::StatusOr<Value> fallback =
        Validate(inner, Input::Of(defaults.Of(*field)));
    OptionInfo& info = fields.emplace_back();
    info.name = field->name;
    info.help = field->help;
    info.required = !fallback.ok();
    info.has_flag = false;
    DescribeWithin(inner, fallback.ok() ? &*fallback : nullptr, open, info);
  }
  return fields;
}

}  // namespace

ABSL_ATTRIBUTE_COLD void Describe(const Domain& domain, const Value* fallback,
                                  OptionInfo& info) {
  DescribeWithin(domain, fallback, {}, info);
}

ABSL_ATTRIBUTE_COLD std::vector<OptionInfo> Fields::Describe() const {
  return DescribeFields({}, *this, {});
}

KNOBS_INTERNAL_END
