// Validates overrides and contexts, and starts the guards that inline code
// cannot.

#include "core/overrides.h"

#include <cmath>
#include <limits>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/cleanup/cleanup.h"
#include "base/errors.h"
#include "core/derivation.h"
#include "core/drafts.h"
#include "core/evaluation.h"
#include "core/keys.h"
#include "core/naming.h"
#include "core/validation.h"
#include "core/winners.h"
#include "knobs/internal/definition.h"
#include "knobs/internal/guard.h"
#include "thread/read_cache.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Finds a range of words that are all within the bounds and choices. Words wrap
// around, so a signed range may start below zero. A std::string's range is of
// no use, but shows that its guards may skip the rest of validation too.
std::optional<WordRange> FindValidRange(const Entry& entry) {
  const Domain domain = entry.domain();
  const Type& type = entry.type;
  if (entry.derived() || domain.spec->mutability != Mutability::kScoped)
    return std::nullopt;
  if (IsString(type)) return WordRange{};
  if (!IsScalar(type)) return std::nullopt;
  // A duration that counts in a double is rounded.
  if (IsQuantity(type.item) && !IsInteger(type.item->kind)) return std::nullopt;
  Word low = 0;
  Word high = UINT64_MAX;
  if (IsInteger(type.item->kind)) {
    low = domain.limits->min ? domain.limits->min.bits
                             : ToWord(LowestOf(*type.item));
    high = domain.limits->max ? domain.limits->max.bits : HighestOf(*type.item);
  } else if (!domain.limits->choices.empty()) {
    low = high = domain.limits->choices.front().bits;
    while (FindChoice(*domain.limits, low - 1) != nullptr) --low;
    while (FindChoice(*domain.limits, high + 1) != nullptr) ++high;
  } else if (domain.limits->min || domain.limits->max) {
    // Floats from +0 upwards are in the same order as their words.
    const Value zero = Encode(0.0);
    const Value infinity = Encode(std::numeric_limits<double>::infinity());
    const Value top = domain.limits->max ? *domain.limits->max : infinity;
    if (std::signbit(Decode<double>(top))) return std::nullopt;
    const bool from_zero = !domain.limits->min ||
                           std::signbit(Decode<double>(*domain.limits->min));
    low = ToWord(type, from_zero ? zero : *domain.limits->min);
    high = ToWord(type, top);
  }
  return WordRange{low, high - low};
}

const char* WhyNoOverrides(const Entry& entry) {
  if (entry.adoption != nullptr)
    return "it is an adopted flag, whose readers could not see one";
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
      guard.Push(ThisThread(), entry, entry.published.slot(), layer->word,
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

void EnableOverridesOnce(Entry& entry) {
  if (entry.published.takes_overrides()) return;
  // Read the variable now, because a read that finds an override never does.
  Initialize(entry);
  if (ThisThread().user_code == nullptr) InitializeDependentsWithLimits();
  entry.published.EnableOverrides(
      FindValidRange(entry), entry.limits().check || !IsScalar(entry.type));
}

bool IsFixedOnceRead(const Entry& entry) {
  return entry.adoption != nullptr ||
         entry.spec().mutability == Mutability::kStartup;
}

}  // namespace

absl::StatusOr<Value> ValidateOverride(Entry& entry, const Input& input,
                                       const Origin& origin) {
  EvaluateOnce(entry);
  absl::Status status;
  DerivationPtr derivation;
  if (entry.spec().mutability != Mutability::kScoped) {
    status =
        FailedPrecondition(Cat(entry.name, ": allows no ", origin.ToString(),
                               ": ", WhyNoOverrides(entry)));
  } else if (entry.derived()) {
    derivation = DeriveOnThisThread(entry).derivation;
    status = derivation->limits_error;
  }
  absl::StatusOr<Value> value =
      status.ok() ? ValidateOutside(entry.domain(derivation.get()), input,
                                    origin, UserCheck::kRun)
                  : status;
  if (!value.ok()) return value;
  WarnIfDeprecated(entry);
  EnableOverridesOnce(entry);
  if (entry.published.has_dependents())
    status = CheckFollowers(entry, *value, origin);
  if (!status.ok()) value = status;
  return value;
}

LayerSetPtr FreezeOnThisThread(const std::vector<Entry*>& entries) {
  for (Entry* entry : entries) {
    TryRead(*entry, Overrides::kUse);  // That fixes a kStartup option.
    if (!IsFixedOnceRead(*entry)) EnableOverridesOnce(*entry);
  }
  std::vector<LayerPtr> layers = VisibleOverrides();
  for (const LayerPtr& layer : ReadableWinners(entries)) {
    Entry& entry = layer->entry;
    if (entry.adoption != nullptr) continue;
    layers.push_back(entry.MakeLayer({kFromFreezing, layer->origin.ToString()},
                                     Value(layer->value)));
  }
  return LayerSet::Of(layers);
}

absl::StatusOr<LayerSetPtr> MakeContext(
    const std::vector<std::pair<Entry*, Value>>& values, const Origin& origin) {
  Errors errors;
  std::vector<LayerPtr> layers;
  for (const auto& [entry, given] : values) {
    absl::StatusOr<Value> value = ValidateOutside(
        entry->domain(), Input::Of(given), origin, UserCheck::kSkip);
    errors.Add(value.status());
    if (!value.ok()) continue;
    if (!IsFixedOnceRead(*entry)) {
      EnableOverridesOnce(*entry);
    } else if (const Reading now = TryRead(*entry, Overrides::kIgnore);
               !now.error().ok() || !SameValue(LayerOf(now)->value, *value)) {
      errors.Add(FailedPrecondition(
          Cat(entry->name, ": allows no ", origin.ToString(),
              " with another value: ", WhyNoOverrides(*entry))));
    }
    if (entry->adoption == nullptr)
      layers.push_back(entry->MakeLayer(Origin(origin), *std::move(value)));
  }
  if (!errors.empty()) return errors.ToStatus();

  // Checks, and bounds that read other options, see all of the values.
  LayerSetPtr set = LayerSet::Of(layers);
  const Scope scope(set.get());
  std::set<Entry*> followers;
  for (const LayerPtr& layer : layers) {
    Entry& entry = layer->entry;
    if (IsFixedOnceRead(entry)) continue;
    const DerivationPtr own =
        entry.derived() ? DeriveOnThisThread(entry).derivation : nullptr;
    errors.Add(CheckedLayer(layer, own.get(), *layer)->error);
    for (Entry* follower : FollowersOf(entry)) followers.insert(follower);
  }
  for (Entry* follower : followers) {
    if (set.get()->Find(*follower) == nullptr)
      errors.Add(ErrorOnThisThread(*follower));
  }
  if (!errors.empty()) return errors.ToStatus();
  return set;
}

namespace {

// A thread keeps no longer text than this for its next guard.
constexpr size_t kLongestReused = 256;

bool NeedsOnlyCheck(const Handle& handle) {
  return handle.guard_slot.load(std::memory_order_acquire) == kCheckSlot;
}

Value ValidOrDie(Entry& entry, const Value& value, CallSite site) {
  absl::StatusOr<Value> valid =
      ValidateOverride(entry, Input::Of(value), {kFromOverride, {}, site});
  DieUnlessOk(valid.status());
  return *std::move(valid);
}

// The long way makes a message that shows no secret, by running the check
// again.
[[noreturn]] ABSL_ATTRIBUTE_NOINLINE void DieOfCheck(Entry& entry,
                                                     const Value& value,
                                                     CallSite site) {
  ValidOrDie(entry, value, site);
  Fatal(
      Cat(entry.name, ": its check refused the override at ", ToString(site)));
}

// `value` is within the option's other limits.
void PassCheckOrDie(Entry& entry, const Value& value, CallSite site) {
  {
    const UserCodeScope scope;
    if (RunCheck(entry.limits(), value).ok() && scope.error.ok()) return;
  }
  DieOfCheck(entry, value, site);
}

std::shared_ptr<Layer> PushNewLayer(Guard& guard, Entry& entry, Value&& valid,
                                    CallSite site) {
  auto layer =
      std::make_shared<Layer>(entry, entry.type, OriginAt(kFromOverride, site),
                              std::move(valid), absl::OkStatus());
  ReachSlot(entry.published.slot());
  guard.Push(ThisThread(), entry, entry.published.slot(), layer->word, site);
  return layer;
}

ABSL_ATTRIBUTE_NOINLINE void PassTextCheckOrDie(Entry& entry,
                                                std::string_view text,
                                                CallSite site) {
  PassCheckOrDie(entry, Value(text), site);
}

ABSL_ATTRIBUTE_NOINLINE LayerPtr PushNewText(Guard& guard, Entry& entry,
                                             std::string_view text,
                                             bool is_valid, CallSite site) {
  std::shared_ptr<Layer> layer = PushNewLayer(
      guard, entry,
      is_valid ? Value(text) : ValidOrDie(entry, Value(text), site), site);
  if (NeedsOnlyCheck(entry.handle) && text.size() <= kLongestReused &&
      layer->origin.site.file != nullptr)
    KeepForReuse(ThisThread().slots[guard.slot], layer);
  return layer;
}

ABSL_ATTRIBUTE_NOINLINE void WordIsValidOrDie(Entry& entry, Word bits,
                                              CallSite site) {
  ValidOrDie(entry, ToValue(entry.type, bits), site);
}

}  // namespace

KNOBS_INTERNAL_FLATTEN uint32_t ValidateGuard(const Handle& handle, Word bits,
                                              CallSite site) {
  Entry& entry = EntryOf(handle);
  if (NeedsOnlyCheck(handle) && bits - handle.guard_low <= handle.guard_span) {
    PassCheckOrDie(entry, ToValue(entry.type, bits), site);
  } else {
    WordIsValidOrDie(entry, bits, site);
  }
  ReachSlot(entry.published.slot());
  return entry.published.slot();
}

LayerPtr PushValue(Guard& guard, const Handle& handle, const Value& value,
                   CallSite site) {
  Entry& entry = EntryOf(handle);
  return PushNewLayer(guard, entry, ValidOrDie(entry, value, site), site);
}

KNOBS_INTERNAL_FLATTEN ABSL_ATTRIBUTE_NOINLINE LayerPtr PushText(
    Guard& guard, const Handle& handle, std::string_view text, CallSite site) {
  Entry& entry = EntryOf(handle);
  const bool is_valid =
      NeedsOnlyCheck(handle) && IsChoice(entry.limits(), text);
  if (is_valid && entry.limits().check) PassTextCheckOrDie(entry, text, site);
  ThreadState& thread = ThisThread();
  const uint32_t slot = entry.published.slot();
  Layer* idle =
      is_valid && text.size() <= kLongestReused && TablesReach(thread, slot)
          ? IdleLayer(thread.slots[slot])
          : nullptr;
  if (idle != nullptr &&
      (site.file == idle->origin.site.file || StaysLoaded(site.file))) {
    // This acquires the count, so it follows other threads' use of the layer.
    LayerPtr shared = idle->shared_from_this();
    idle->Overwrite(text, site);
    guard.Push(thread, entry, slot, idle->word, site);
    return shared;
  }
  return PushNewText(guard, entry, text, is_valid, site);
}

KNOBS_INTERNAL_END
