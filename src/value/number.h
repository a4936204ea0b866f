// Numbers as text, in the same way in every locale.
//
// A *quantity* is a number with a unit: knobs::Bytes or a std::chrono duration.
// Such a value is its count, and its `type` tells the unit.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "knobs/version.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN

// Reads an integer with no sign, such as "1_000", "0x10" or "1.5e3", and
// returns it times `factor`. The product must be a whole number that fits. With
// a point or an exponent and a factor of 1, it must be below 2^53: a tool that
// writes that form has been through a double, and may have rounded a larger
// number.
std::optional<uint64_t> ParseMagnitude(std::string_view text,
                                       uint64_t factor = 1);

// A number that is too small for the type is zero, and one too large is
// refused.
template <typename Float>
std::optional<Float> ParseFloat(std::string_view text);

// `text` has no whitespace around it.
absl::StatusOr<Value> ParseQuantity(const Domain& domain,
                                    std::string_view text);

// `value` measures the same as `type`, or is an integer if `type` is a size.
absl::StatusOr<Value> ConvertQuantity(const ItemType& type, const Value& value);

// Fingerprints hash this text, so it can never change.
std::string QuantityText(const Value& value);

// Returns the error "expected ...".
absl::Status ExpectedQuantity(const ItemType& type);

KNOBS_INTERNAL_END
