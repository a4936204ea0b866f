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

KNOBS_INTERNAL_BEGIN
namespace {

// The float 0.1 becomes 0.1, not 0.10000000149. The long form is needed only if
// reading the short one through a double gives a different float.
double ShortestDouble(const Domain& domain, const Value& value) {
  const auto exact = Decode<double>(value);
  if (domain.type->item->size != sizeof(float)) return exact;
  const double brief = *ParseFloat<double>(ToText(domain, value));
  return static_cast<float>(brief) == Decode<float>(value) ? brief : exact;
}

// Past the limit on depth, this leaves a flaw for Validate to refuse.
Value FromDynamicAt(const Domain& domain, const Dynamic& dynamic,
                    size_t depth) {
  if (depth > kMaxDepth) return Value::Flaw("it is nested too deeply");
  if (const Dynamic::List* items = dynamic.list()) {
    Value list = Value::List();
    const Domain inner = domain.Inside("");
    for (const Dynamic& item : *items)
      list.Append(FromDynamicAt(inner, item, depth + 1));
    return list;
  }
  if (const Dynamic::Map* items = dynamic.map()) {
    Value map = Value::Map();
    for (const auto& [key, item] : *items)
      map.Append(FromDynamicAt(domain.Inside(key), item, depth + 1), key);
    return map;
  }
  if (const auto text = dynamic.As<std::string>()) {
    const ItemType& item = *domain.type->item;
    const bool is_number = item.kind == Kind::kFloat && !IsQuantity(&item) &&
                           absl::c_linear_search(kNonFinite, *text);
    return is_number ? Encode(ParseFloat<double>(*text)) : Value(*text);
  }
  if (const auto truth = dynamic.As<bool>()) return Encode(truth);
  if (const auto number = dynamic.As<int64_t>()) return Encode(number);
  if (const auto number = dynamic.As<uint64_t>()) return Encode(number);
  return Encode(dynamic.As<double>());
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
      list.reserve(value.bits);
      for (ItemReader items(value); const Value* item = items.Next();)
        list.push_back(ToDynamic(domain.Inside(""), *item));
      return list;
    }
    case Kind::kMap: {
      Dynamic::Map map;
      for (ItemReader items(value); const Value* item = items.Next();)
        map.emplace_hint(map.end(), items.key(),
                         ToDynamic(domain.Inside(items.key()), *item));
      return map;
    }
    default:
      return ItemText(domain, value);
  }
}

Value FromDynamic(const Type& type, const Dynamic& dynamic) {
  return FromDynamicAt({&type}, dynamic, 1);
}

Value EncodeDynamic(const Dynamic& dynamic) {
  return FromDynamic(kAnyType, dynamic);
}

void DecodeDynamic(const Value& valid, Dynamic& dynamic) {
  dynamic = ToDynamic({&kAnyType}, valid);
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
