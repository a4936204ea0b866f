#include "report/json_value.h"

#include <cmath>
#include <cstdint>

#include "value/format.h"
#include "value/parse.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN

static Json FloatToJson(const Domain& domain, const Value& value) {
  const auto exact = Decode<double>(value);
  if (!std::isfinite(exact)) return ToText(domain, value);
  if (domain.type->item->size == sizeof(double)) return exact;
  // Write the float 0.1 as 0.1, not as 0.10000000149. The long form is needed
  // only if reading the short one through a double gives a different float.
  const auto brief =
      Decode<double>(*ParseItem({&kType<double>}, ToText(domain, value)));
  return static_cast<float>(brief) == Decode<float>(value) ? brief : exact;
}

Json ToJson(const Domain& domain, const Value& value) {
  if (IsQuantity(value.type)) return ToText(domain, value);
  switch (value.kind) {
    case Kind::kNull:
      return nullptr;
    case Kind::kBool:
      return Decode<bool>(value);
    case Kind::kSigned:
      return Decode<int64_t>(value);
    case Kind::kUnsigned:
      return value.bits;
    case Kind::kFloat:
      return FloatToJson(domain, value);
    case Kind::kList: {
      Json list = Json::array();
      for (ItemReader items(value); const Value* item = items.Next();) {
        list.push_back(ToJson(domain, *item));
      }
      return list;
    }
    case Kind::kMap: {
      Json map = Json::object();
      for (ItemReader items(value); const Value* item = items.Next();) {
        map[std::string(items.key())] = ToJson(domain, *item);
      }
      return map;
    }
    default:
      return ToText(domain, value);
  }
}

KNOBS_INTERNAL_END
