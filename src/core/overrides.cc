#include "core/overrides.h"

#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/cleanup/cleanup.h"
#include "base/errors.h"
#include "core/derivation.h"
#include "core/drafts.h"
#include "core/evaluation.h"
#include "core/naming.h"
#include "core/validation.h"
#include "core/winners.h"
#include "thread/read_cache.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Finds a range of words that are all valid, so that a guard on one of them
// needs no call. Words wrap around, so a signed range may start below zero.
std::optional<WordRange> FindValidRange(const Entry& entry) {
  const Domain domain = entry.domain();
  const Type& type = entry.type;
  if (!IsScalar(type) || domain.spec->check || entry.derived())
    return std::nullopt;
  // A duration that counts in a double is rounded.
  if (IsQuantity(type.item) && !IsInteger(type.item->kind)) return std::nullopt;
  Word low = 0;
  Word high = UINT64_MAX;
  if (IsInteger(type.item->kind)) {
    low = domain.spec->min ? domain.spec->min->bits
                           : ToWord(LowestOf(*type.item));
    high = domain.spec->max ? domain.spec->max->bits : HighestOf(*type.item);
  } else if (!domain.spec->choices.empty()) {
    low = high = domain.spec->choices.front().bits;
    while (domain.FindChoice(low - 1) != nullptr) --low;
    while (domain.FindChoice(high + 1) != nullptr) ++high;
  } else if (domain.spec->min || domain.spec->max) {
    // Floats from +0 upwards are in the same order as their words.
    const Value zero = Encode(0.0);
    const Value infinity = Encode(std::numeric_limits<double>::infinity());
    const Value& top = domain.spec->max ? *domain.spec->max : infinity;
    if (std::signbit(Decode<double>(top))) return std::nullopt;
    const bool from_zero =
        !domain.spec->min || std::signbit(Decode<double>(*domain.spec->min));
    low = ToWord(type, from_zero ? zero : *domain.spec->min);
    high = ToWord(type, top);
  }
  return WordRange{low, high - low};
}

const char* WhyNoOverrides(const Entry& entry) {
  if (entry.adoption != nullptr)
    return "it is an ABSL_FLAG, and absl::GetFlag could not see one";
  return entry.spec().mutability == Mutability::kProcess
             ? "its mutability is kProcess"
             : "its mutability is kStartup";
}

// Returns the options that follow this one's overrides, directly or not.
std::vector<Entry*> FollowersOf(Entry& entry) {
  std::vector<Entry*> found = {&entry};
  const MutexLock lock(registry_mutex);
  for (size_t i = 0; i < found.size(); ++i) {
    for (Entry* dependent : found[i]->dependents()) {
      if (dependent->spec().mutability == Mutability::kScoped &&
          !absl::c_linear_search(found, dependent))
        found.push_back(dependent);
    }
  }
  found.erase(found.begin());
  return found;
}

absl::Status ErrorOnThisThread(Entry& entry) {
  const OnThisThread own = DeriveOnThisThread(entry);
  const std::vector<LayerPtr> overrides = VisibleOverrides(&entry);
  if (overrides.empty() && own.winner == own.default_layer)
    return own.winner->error;
  const LayerPtr& layer = overrides.empty() ? own.winner : overrides.front();
  return CheckedLayer(layer, own.derivation.get(), *layer)->error;
}

// Tries an override, and returns the first error that it causes in a default or
// a bound that reads the option.
absl::Status CheckFollowers(Entry& entry, const Value& value,
                            const Origin& origin) {
  const LayerPtr layer = entry.MakeLayer(Origin(origin), Value(value));
  for (Entry* follower : FollowersOf(entry)) {
    absl::Status error;
    {
      Guard guard;
      ReachSlot(entry.published.slot());
      guard.Push(this_thread, entry, entry.published.slot(), layer->word,
                 CallSite::Here());
      const absl::Cleanup pop = [&guard] { guard.Pop(); };
      error = ErrorOnThisThread(*follower);
    }
    if (!error.ok() && ErrorOnThisThread(*follower).ok()) {
      return About(Cat(entry.name, ": cannot take the ", origin.ToString()),
                   error);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Value> ValidateOverride(Entry& entry, const Input& input,
                                       const Origin& origin) {
  EvaluateOnce(entry);
  if (entry.spec().mutability != Mutability::kScoped) {
    return FailedPrecondition(Cat(entry.name, ": allows no ", origin.ToString(),
                                  ": ", WhyNoOverrides(entry)));
  }
  const DerivationPtr derivation =
      entry.derived() ? DeriveOnThisThread(entry).derivation : nullptr;
  if (derivation && !derivation->limits_error.ok())
    return derivation->limits_error;
  absl::StatusOr<Value> value = ValidateFrom(entry.domain(derivation.get()),
                                             input, origin, UserCheck::kRun);
  if (!value.ok()) return value;
  WarnIfDeprecated(entry);
  if (!entry.published.takes_overrides()) {
    // Read the variable now, because a read that finds an override never does.
    Initialize(entry);
    entry.published.EnableOverrides(FindValidRange(entry));
  }
  if (entry.published.has_dependents()) {
    if (absl::Status error = CheckFollowers(entry, *value, origin); !error.ok())
      return error;
  }
  return value;
}

KNOBS_INTERNAL_END
