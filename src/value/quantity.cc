#include "value/quantity.h"

#include <cmath>
#include <cstdint>

#include "absl/time/time.h"
#include "base/errors.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

bool IsInfinite(absl::Duration duration) {
  return duration == absl::InfiniteDuration() ||
         duration == -absl::InfiniteDuration();
}

// A count past the limit gives an infinite duration. A double's whole ticks and
// its fraction are converted apart, so that a round trip gives the same double.
absl::Duration ToDuration(const Value& value) {
  const absl::Duration tick = absl::Nanoseconds(value.type->tick);
  if (value.kind == Kind::kUnsigned && value.bits > INT64_MAX)
    return absl::InfiniteDuration();
  if (value.kind != Kind::kFloat) return tick * Decode<int64_t>(value);
  const auto count = Decode<double>(value);
  if (!(std::abs(count) < 0x1p63)) return absl::InfiniteDuration() * count;
  return tick * static_cast<int64_t>(count) +
         tick * (count - std::trunc(count));
}

absl::StatusOr<Value> FromDuration(const ItemType& type,
                                   absl::Duration duration) {
  const absl::Duration tick = absl::Nanoseconds(type.tick);
  absl::Duration rest;
  const int64_t count = absl::IDivDuration(duration, tick, &rest);
  if (type.kind == Kind::kFloat) {
    Value value(
        type.kind,
        ToWord(static_cast<double>(count) + absl::FDivDuration(rest, tick)),
        &type);
    if (IsInfinite(ToDuration(value)) != IsInfinite(duration))
      return ExpectedQuantity(type);
    return value;
  }
  if (count < LowestOf(type) || count > static_cast<int64_t>(HighestOf(type)) ||
      tick * count != duration) {
    return ExpectedQuantity(type);
  }
  return Value(type.kind, ToWord(count), &type);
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
  if (IsInfinite(duration) &&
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
                TypeName(type), " can hold exactly, below 2^63 seconds"));
}

KNOBS_INTERNAL_END
