#include "value/parse.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/algorithm/container.h"
#include "base/errors.h"
#include "base/text.h"
#include "value/convert.h"
#include "value/format.h"
#include "value/number.h"
#include "value/quantity.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

absl::StatusOr<Value> ParseBool(const Domain& domain, std::string_view text) {
  static constexpr std::array<std::string_view, 12> kFalseThenTrue = {
      "n", "no", "f", "false", "off", "0", "y", "yes", "t", "true", "on", "1"};
  const auto found = absl::c_find(kFalseThenTrue, Lower(text));
  if (found == kFalseThenTrue.end()) return Expected(domain);
  return Encode(found >= kFalseThenTrue.begin() + kFalseThenTrue.size() / 2);
}

absl::StatusOr<Value> ParseInteger(const Domain& domain,
                                   std::string_view text) {
  const bool negative = ConsumePrefix(text, "-");
  if (!negative) ConsumePrefix(text, "+");
  const std::optional<uint64_t> size = ParseMagnitude(text);
  if (!size || (negative && *size > uint64_t{1} << 63U))
    return Expected(domain);
  return ConvertItem(
      domain, negative ? Value(Kind::kSigned, 0 - *size) : Encode(*size));
}

template <typename Number>
absl::StatusOr<Value> ParseFloatItem(const Domain& domain,
                                     std::string_view text) {
  const std::optional<Number> number = ParseFloat<Number>(text);
  return number ? ConvertItem(domain, Encode(*number)) : Expected(domain);
}

absl::StatusOr<Value> ParseChoice(const Domain& domain, std::string_view text) {
  const ItemType& type = *domain.type->item;
  for (const Choice& choice : domain.spec->choices) {
    if (!SameIgnoringCase(Trim(text), choice.name)) continue;
    return type.kind == Kind::kEnum ? Value(Kind::kEnum, choice.bits, &type)
                                    : Value(choice.name);
  }
  return Expected(domain);
}

absl::StatusOr<Value> ParseWithUsersParser(const Domain& domain,
                                           std::string_view text) {
  const ItemType& type = *domain.type->item;
  Value value(type.kind, 0, &type);
  void* object = &value.bits;
  if (type.kind == Kind::kCustom) {
    object = type.copy(domain.default_object);
    value.object.reset(object, type.destroy);
  }
  std::string error;
  if (type.parse(text, object, &error)) return ConvertItem(domain, value);
  if (error.empty() || domain.secret) return Expected(domain);
  return InvalidArgument(Cat(Expected(domain).message(), ": ",
                             Printable(Shorten(error, kMessageBytes))));
}

}  // namespace

absl::StatusOr<Value> ParseItem(const Domain& domain, std::string_view text) {
  const ItemType& type = *domain.type->item;
  if (!domain.spec->choices.empty()) return ParseChoice(domain, text);
  if (type.kind == Kind::kString) return Value(text);
  if (type.parse != nullptr) return ParseWithUsersParser(domain, text);
  if (IsQuantity(&type)) return ParseQuantity(domain, Trim(text));
  if (type.kind == Kind::kBool) return ParseBool(domain, Trim(text));
  if (type.kind != Kind::kFloat) return ParseInteger(domain, Trim(text));
  return type.size == sizeof(float)
             ? ParseFloatItem<float>(domain, Trim(text))
             : ParseFloatItem<double>(domain, Trim(text));
}

bool IsFreeString(const Domain& domain) {
  return domain.type->item->kind == Kind::kString &&
         domain.spec->choices.empty();
}

bool CountsAsUnset(const Domain& domain, std::string_view text) {
  return Trim(text).empty() && !HasItems(*domain.type) &&
         !domain.type->optional && !IsFreeString(domain);
}

KNOBS_INTERNAL_END
