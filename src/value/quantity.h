// Numbers with a unit: knobs::Bytes and std::chrono durations. Such a value is
// its count, and its `type` tells the unit.

#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "value/domain.h"

KNOBS_INTERNAL_BEGIN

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
