#include "value/quantity.h"

#include <cmath>
#include <cstdint>

#include "absl/time/time.h"
#include "base/errors.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

absl::Duration ToDuration(const Value& value) {
  const absl::Duration tick = absl::Nanoseconds(value.type->tick);
  if (value.kind == Kind::kFloat) return tick * Decode<double>(value);
  if (value.kind == Kind::kUnsigned && value.bits > INT64_MAX)
    return absl::InfiniteDuration();
  return tick * Decode<int64_t>(value);
}

absl::StatusOr<Value> FromDuration(const ItemType& type,
                                   absl::Duration duration) {
  const absl::Duration tick = absl::Nanoseconds(type.tick);
  Value value(type.kind, 0, &type);
  if (type.kind == Kind::kFloat) {
    value.bits = ToWord(absl::FDivDuration(duration, tick));
  } else {
    const int64_t count = duration / tick;
    if (count < LowestOf(type) || count > static_cast<int64_t>(HighestOf(type)))
      return ExpectedQuantity(type);
    value.bits = ToWord(count);
  }
  if (ToDuration(value) != duration) return ExpectedQuantity(type);
  return value;
}

}  // namespace

absl::StatusOr<Value> ParseQuantity(const Domain& domain,
                                    std::string_view text) {
  const ItemType& type = *domain.type->item;
  if (type.measure == Measure::kBytes) {
    Bytes size;
    std::string error;
    if (AbslParseFlag(ToAbsl(text), &size, &error))
      return ConvertQuantity(type, Encode(size));
    return error.empty() || domain.secret ? ExpectedQuantity(type)
                                          : InvalidArgument(error);
  }
  absl::Duration duration;
  if (!absl::ParseDuration(ToAbsl(text), &duration))
    return ExpectedQuantity(type);
  return FromDuration(type, duration);
}

absl::StatusOr<Value> ConvertQuantity(const ItemType& type,
                                      const Value& value) {
  if (type.measure == Measure::kBytes) {
    if (value.bits > INT64_MAX) return ExpectedQuantity(type);
    return Value(type.kind, value.bits, &type);
  }
  // A duration saturates, so only an infinite count may give an infinite one.
  const absl::Duration duration = ToDuration(value);
  const absl::Duration infinite = absl::InfiniteDuration();
  if ((duration == infinite || duration == -infinite) &&
      (value.kind != Kind::kFloat || !std::isinf(Decode<double>(value)))) {
    return ExpectedQuantity(type);
  }
  return FromDuration(type, duration);
}

std::string QuantityText(const Value& value) {
  return value.type->measure == Measure::kBytes
             ? AbslUnparseFlag(Decode<Bytes>(value))
             : absl::FormatDuration(ToDuration(value));
}

absl::Status ExpectedQuantity(const ItemType& type) {
  return InvalidArgument(
      type.measure == Measure::kBytes
          ? "expected a size (whole bytes from 0 to below 8EiB, such as 4096, "
            "512MiB or 100MB)"
          : Cat("expected a duration (such as 250ms or 1h30m) that ",
                TypeName(type), " can hold exactly"));
}

KNOBS_INTERNAL_END
