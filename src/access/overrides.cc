#include "access/overrides.h"

#include <cmath>
#include <limits>
#include <optional>

#include "base/errors.h"
#include "registry/naming.h"
#include "registry/validation.h"
#include "sources/first_reading.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Finds a range of words that are all valid, so that a guard on one of them
// needs no call. Words wrap round, so a signed range may start below zero.
std::optional<WordRange> FindValidRange(const Definition& definition) {
  const Domain& domain = definition.domain;
  const Type& type = *domain.type;
  if (!IsScalar(type) || domain.check) return std::nullopt;
  // Bounds that were computed from other options may be computed again.
  if (!definition.inputs.empty() && (domain.min || domain.max))
    return std::nullopt;
  // A duration that counts in a double is rounded.
  if (IsQuantity(type.item) && !IsInteger(type.item->kind)) return std::nullopt;
  Word low = 0;
  Word high = UINT64_MAX;
  if (IsInteger(type.item->kind)) {
    low = domain.min ? domain.min->bits : ToWord(LowestOf(*type.item));
    high = domain.max ? domain.max->bits : HighestOf(*type.item);
  } else if (!domain.choices.empty()) {
    low = high = domain.choices.front().bits;
    while (domain.FindChoice(low - 1) != nullptr) --low;
    while (domain.FindChoice(high + 1) != nullptr) ++high;
  } else if (domain.min || domain.max) {
    // Floats from +0 upwards are in the same order as their words.
    const Value zero = Encode(0.0);
    const Value infinity = Encode(std::numeric_limits<double>::infinity());
    const Value& top = domain.max ? *domain.max : infinity;
    if (std::signbit(Decode<double>(top))) return std::nullopt;
    const bool from_zero =
        !domain.min || std::signbit(Decode<double>(*domain.min));
    low = ToWord(type, from_zero ? zero : *domain.min);
    high = ToWord(type, top);
  }
  return WordRange{low, high - low};
}

const char* WhyNoOverrides(const Entry& entry) {
  if (entry.adoption != nullptr)
    return "it is an ABSL_FLAG, and absl::GetFlag could not see one";
  return entry.definition().mutability == Mutability::kProcess
             ? "its mutability is kProcess"
             : "its mutability is kStartup";
}

}  // namespace

absl::StatusOr<Value> ValidateOverride(Entry& entry, const Input& input,
                                       CallSite site) {
  UpdateDefinition(entry);
  const Origin origin = {kFromOverride, {}, site};
  const Mutability mutability = entry.definition().mutability;
  absl::StatusOr<Value> value =
      mutability == Mutability::kScoped
          ? ValidateOption(entry.domain(), input, origin, UserCheck::kRun)
          : FailedPrecondition(Cat(entry.name, ": allows no ",
                                   origin.ToString(), ": ",
                                   WhyNoOverrides(entry)));
  if (value.ok()) WarnIfDeprecated(entry);
  if (value.ok() && !entry.published.takes_overrides()) {
    // Read the variable now, because a read that finds an override never does.
    ReadEnvironmentOnce(entry);
    entry.published.EnableOverrides(FindValidRange(entry.definition()));
  }
  return value;
}

KNOBS_INTERNAL_END
