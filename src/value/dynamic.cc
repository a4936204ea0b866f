// Users keep dumps, so what ToDynamic gives must load in every later release.

#include "value/dynamic.h"

#include <array>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "base/text.h"
#include "value/format.h"
#include "value/number.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN
namespace {

// JSON has no such numbers, so a dump gives them as strings.
constexpr std::array<const char*, 3> kNonFinite = {"nan", "inf", "-inf"};

// The float 0.1 becomes 0.1, not 0.10000000149. The long form is needed only if
// reading the short one through a double gives a different float.
double ShortestDouble(const Domain& domain, const Value& value) {
  const auto exact = Decode<double>(value);
  if (domain.type->item->size == sizeof(double)) return exact;
  const double brief = *ParseFloat<double>(ToText(domain, value));
  return static_cast<float>(brief) == Decode<float>(value) ? brief : exact;
}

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
    if (Validate({&one_item, "", domain.spec}, Input::Text(text),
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
       {std::pair("minimum", domain.spec->min),
        std::pair("maximum", domain.spec->max)}) {
    if (!bound || domain.secret_bounds) continue;
    const Dynamic number =
        IsQuantity(&type) ? Dynamic(bound->bits) : ToDynamic(domain, *bound);
    if (std::isfinite(*number.As<double>())) schema[keyword] = number;
  }
  if (IsQuantity(&type)) AllowType(schema, "string");
  if (type.kind == Kind::kFloat) AllowNonFinite(domain, schema);
  return schema;
}

}  // namespace

Dynamic ToDynamic(const Domain& domain, const Value& value) {
  if (IsQuantity(value.type)) return ToText(domain, value);
  switch (value.kind) {
    case Kind::kNull:
      return {};
    case Kind::kBool:
      return Decode<bool>(value);
    case Kind::kSigned:
      return Decode<int64_t>(value);
    case Kind::kUnsigned:
      return value.bits;
    case Kind::kFloat:
      return ShortestDouble(domain, value);
    case Kind::kList: {
      Dynamic::List list;
      for (ItemReader items(value); const Value* item = items.Next();)
        list.push_back(ToDynamic(domain, *item));
      return list;
    }
    case Kind::kMap: {
      Dynamic::Map map;
      for (ItemReader items(value); const Value* item = items.Next();)
        map.emplace_hint(map.end(), items.key(), ToDynamic(domain, *item));
      return map;
    }
    default:
      return ToText(domain, value);
  }
}

Value FromDynamic(const Type& type, const Dynamic& dynamic) {
  if (const Dynamic::List* items = dynamic.list()) {
    Value list = Value::List();
    for (const Dynamic& item : *items) list.Append(FromDynamic(type, item));
    return list;
  }
  if (const Dynamic::Map* items = dynamic.map()) {
    Value map = Value::Map();
    for (const auto& [key, item] : *items)
      map.Append(FromDynamic(type, item), key);
    return map;
  }
  if (const auto text = dynamic.As<std::string>()) {
    const bool is_number = type.item->kind == Kind::kFloat &&
                           !IsQuantity(type.item) &&
                           absl::c_linear_search(kNonFinite, *text);
    return is_number ? Encode(ParseFloat<double>(*text)) : Value(*text);
  }
  if (const auto truth = dynamic.As<bool>()) return Encode(truth);
  if (const auto number = dynamic.As<int64_t>()) return Encode(number);
  if (const auto number = dynamic.As<uint64_t>()) return Encode(number);
  return Encode(dynamic.As<double>());
}

Dynamic::Map JsonSchemaOf(const Domain& domain) {
  const Type& type = *domain.type;
  Dynamic::Map schema = ItemSchema(domain);
  Dynamic::List names;
  for (const Choice& choice : domain.spec->choices)
    names.emplace_back(choice.name);
  if (!names.empty() && type.optional && !HasItems(type)) names.emplace_back();
  if (!names.empty()) schema["enum"] = names;
  if (IsList(type)) {
    schema = {{"type", "array"}, {"items", schema}};
  } else if (HasItems(type)) {
    schema = {{"type", "object"}, {"additionalProperties", schema}};
  }
  if (type.optional) AllowType(schema, "null");
  return schema;
}

KNOBS_INTERNAL_END

KNOBS_INTERNAL_BEGIN_PUBLIC

Dynamic::Dynamic(const char* text) {
  if (text != nullptr) rep_ = std::string(text);
}

Dynamic::Dynamic(List items)
    : rep_(std::make_shared<const List>(std::move(items))) {}

Dynamic::Dynamic(Map items)
    : rep_(std::make_shared<const Map>(std::move(items))) {}

Dynamic Dynamic::Of(const internal::Value& item) {
  if (IsQuantity(item.type)) return QuantityText(item);
  Dynamic result;
  switch (item.kind) {
    case internal::Kind::kBool:
      result.rep_ = item.bits != 0;
      break;
    case internal::Kind::kUnsigned:
      result.rep_ = item.bits;
      if (item.bits > INT64_MAX) break;
      [[fallthrough]];
    case internal::Kind::kSigned:
      result.rep_ = static_cast<int64_t>(item.bits);
      break;
    case internal::Kind::kFloat:
      result.rep_ = internal::Decode<double>(item);
      break;
    case internal::Kind::kString:
      return item.text;
    case internal::Kind::kEnum:
      return item.type->unparse(&item.bits);
    case internal::Kind::kCustom:
      return item.type->unparse(item.object.get());
    default:
      break;
  }
  return result;
}

Dynamic::Kind Dynamic::kind() const {
  static constexpr std::array<Kind, 8> kByIndex = {
      Kind::kNull,   Kind::kBool,   Kind::kInteger, Kind::kInteger,
      Kind::kDouble, Kind::kString, Kind::kList,    Kind::kMap};
  return kByIndex[rep_.index()];
}

const Dynamic::List* Dynamic::list() const {
  const auto* shared = std::get_if<std::shared_ptr<const List>>(&rep_);
  return shared != nullptr ? shared->get() : nullptr;
}

const Dynamic::Map* Dynamic::map() const {
  const auto* shared = std::get_if<std::shared_ptr<const Map>>(&rep_);
  return shared != nullptr ? shared->get() : nullptr;
}

bool Dynamic::Equals(const Dynamic& other) const {
  if (list() && other.list()) return *list() == *other.list();
  if (map() && other.map()) return *map() == *other.map();
  const double* a = std::get_if<double>(&rep_);
  const double* b = std::get_if<double>(&other.rep_);
  if (a == nullptr || b == nullptr) return rep_ == other.rep_;
  return internal::ToWord(*a) == internal::ToWord(*b) ||
         (std::isnan(*a) && std::isnan(*b));
}

KNOBS_INTERNAL_END_PUBLIC
