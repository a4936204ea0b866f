#include "knobs/dynamic.h"

#include <array>
#include <cmath>

#include "value/quantity.h"
#include "value/type.h"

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
