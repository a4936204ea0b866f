// Options one at a time: Option, with its type, and AnyOption, without.

#include "knobs/option.h"

#include <optional>
#include <utility>
#include <variant>

#include "base/warnings.h"
#include "core/commit.h"
#include "core/drafts.h"
#include "core/overrides.h"
#include "core/winners.h"
#include "knobs/any_option.h"
#include "thread/read_cache.h"
#include "value/dynamic.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Such a proposal is never outdated, so it is made only once.
absl::Status Write(Entry& entry, const Value& value, Origin&& origin) {
  return Commit([&](Proposal& proposal) {
    proposal.Put(entry, Input::Of(value), std::move(origin));
  });
}

// Calls may be merged, so each takes the latest value and not its commit's.
template <typename Callback>
Subscription WhenChanged(Entry& entry, Callback callback) {
  entry.CopyState();  // From now on, its callbacks can share one layer.
  return AddObserver(
      &entry, [&entry, callback = std::move(callback),
               delivered = LayerPtr()](const Committed& /*commit*/) mutable {
        const Scope no_overrides;
        LayerPtr layer = PeekGlobals({&entry}).front();
        if (layer->error.ok() && (delivered == nullptr ||
                                  !SameValue(delivered->value, layer->value))) {
          delivered = std::move(layer);
          callback(*delivered);
        }
        return absl::OkStatus();
      });
}

// Bindings use bools and numbers most, and a Dynamic holds those as their words
// do.
Kind PlainKindOf(const Type& type) {
  const ItemType& item = *type.item;
  const bool is_plain =
      item.kind == Kind::kBool || item.kind == Kind::kSigned ||
      (item.kind == Kind::kFloat && item.size == sizeof(double));
  return is_plain && IsScalar(type) && !IsQuantity(&item) ? item.kind
                                                          : Kind::kNull;
}

// Returns the word of such a value, if a guard on it needs no validation.
std::optional<Word> SurelyValidWord(const Entry& entry, const Dynamic& value) {
  const Handle& handle = entry.handle;
  if (handle.guard_slot.load(std::memory_order_acquire) >= kCheckSlot)
    return std::nullopt;
  const Kind kind = PlainKindOf(entry.type);
  const auto word_if = [&](Kind wanted,
                           const auto* given) -> std::optional<Word> {
    if (kind != wanted || given == nullptr ||
        *given != *given ||  // NOLINT(misc-redundant-expression): NaN.
        ToWord(*given) - handle.guard_low > handle.guard_span)
      return std::nullopt;
    return ToWord(*given);
  };
  const auto* rep = &Access::Rep(value);
  if (kind == Kind::kBool) return word_if(kind, std::get_if<bool>(rep));
  if (kind == Kind::kSigned) return word_if(kind, std::get_if<int64_t>(rep));
  return word_if(Kind::kFloat, std::get_if<double>(rep));
}

// A loop makes the same guards again and again, so the thread keeps their
// layers.
LayerPtr LayerOfValidWord(Entry& entry, Word word, const Caller& caller) {
  SlotCache& slot = ReachSlot(entry.published.slot());
  for (const std::shared_ptr<Layer>& layer : slot.reusable) {
    const Origin& origin = layer->origin;
    if (layer->word == word && origin.name == caller.text &&
        (!caller.text.empty() || (origin.site.file == caller.site.file &&
                                  origin.site.line == caller.site.line)))
      return layer;
  }
  auto layer = std::make_shared<Layer>(
      entry, entry.type, OriginOf(kFromOverride, caller),
      ToValue(entry.type, word), absl::OkStatus());
  KeepForReuse(slot, layer);
  return layer;
}

ABSL_ATTRIBUTE_NOINLINE absl::StatusOr<Dynamic> GetAnyValue(
    Entry& entry, Overrides overrides) {
  const Reading reading = TryRead(entry, overrides);
  if (!reading.error().ok()) return reading.error();
  if (reading.layer) return ToDynamic(entry.domain(), reading.layer->value);
  return ToDynamic(entry.domain(), ToValue(entry.type, reading.word));
}

absl::StatusOr<Dynamic> PlainDynamic(Kind kind, Word word) {
  absl::StatusOr<Dynamic> value = Dynamic();
  auto& rep = Access::Rep(*value);
  if (kind == Kind::kBool) rep.emplace<bool>(word != 0);
  if (kind == Kind::kSigned) rep.emplace<int64_t>(FromWord<int64_t>(word));
  if (kind == Kind::kFloat) rep.emplace<double>(FromWord<double>(word));
  return value;
}

KNOBS_INTERNAL_FLATTEN absl::StatusOr<Dynamic> GetDynamic(Entry& entry,
                                                          Overrides overrides) {
  const Kind kind = PlainKindOf(entry.type);
  if (kind == Kind::kNull || !entry.published.ready() ||
      entry.published.indirect() || ThisThread().user_code != nullptr)
    return GetAnyValue(entry, overrides);
  const Word* own =
      overrides == Overrides::kUse ? FindOverride(entry) : nullptr;
  return PlainDynamic(kind,
                      LoadWord(own != nullptr ? *own : entry.published.word()));
}

}  // namespace

std::string_view NameOf(const Entry& entry) { return entry.name; }

absl::Status SetValue(Entry& entry, const Value& value, CallSite site) {
  return Write(entry, value, OriginAt(kFromCode, site));
}

absl::Status SetDefaultValue(Entry& entry, const Value& value, CallSite site) {
  return Write(entry, value, OriginAt(kFromNewDefault, site));
}

absl::Status ResetValue(Entry& entry) {
  Initialize(entry);
  return Commit([&](Proposal& proposal) {
    proposal.Edit(entry, [](Draft& draft) {
      draft.state.layers.Withdraw({kFromFlag});
      draft.state.layers.Withdraw({kFromCode});
      return absl::OkStatus();
    });
  });
}

Subscription Subscribe(Entry& entry,
                       std::function<void(Word, const void* object)> callback) {
  Read(entry, Overrides::kIgnore);  // The callback is given the value.
  return WhenChanged(entry, [call = std::move(callback)](const Layer& layer) {
    call(layer.word, layer.object.get());
  });
}

KNOBS_INTERNAL_END

KNOBS_INTERNAL_BEGIN_PUBLIC

void SetWarningHandler(std::function<void(std::string_view)> handler) {
  internal::ReplaceWarningHandler(std::move(handler));
}

void SetWaitHook(void (*hook)(const std::function<void()>& wait)) {
  internal::wait_hook = hook;
}

void AnyOverride::End() {
  if (rep_ != nullptr) EndMovableGuard(rep_.get());
}

AnyOverride AnyOverride::Repeat() const {
  if (rep_ == nullptr) return {};
  internal::ReachSlot(rep_->layer->entry.published.slot());
  return AnyOverride(PushMovableGuard(rep_->layer));
}

absl::StatusOr<Dynamic> AnyOption::Get() const {
  return internal::GetDynamic(*rep_, internal::Overrides::kUse);
}

absl::StatusOr<Dynamic> AnyOption::GetGlobal() const {
  return internal::GetDynamic(*rep_, internal::Overrides::kIgnore);
}

absl::Status AnyOption::Set(const Dynamic& value,
                            internal::Caller origin) const {
  return internal::Write(*rep_, FromDynamic(rep_->type, value),
                         OriginOf(internal::kFromCode, origin));
}

absl::Status AnyOption::SetDefault(const Dynamic& value,
                                   internal::Caller origin) const {
  return internal::Write(*rep_, FromDynamic(rep_->type, value),
                         OriginOf(internal::kFromNewDefault, origin));
}

absl::Status AnyOption::Reset() const { return ResetValue(*rep_); }

Subscription AnyOption::OnChange(
    std::function<void(const Dynamic&)> callback) const {
  if (!callback) return {};
  TryRead(*rep_, internal::Overrides::kIgnore);
  return internal::WhenChanged(
      *rep_, [call = std::move(callback)](const internal::Layer& layer) {
        call(ToDynamic(layer.entry.domain(), layer.value));
      });
}

absl::StatusOr<AnyOverride> AnyOption::Override(const Dynamic& value,
                                                internal::Caller origin) const {
  if (const std::optional<internal::Word> word =
          internal::SurelyValidWord(*rep_, value)) {
    return internal::Access::Make<AnyOverride>(
        PushMovableGuard(internal::LayerOfValidWord(*rep_, *word, origin)));
  }
  internal::Origin from = OriginOf(internal::kFromOverride, origin);
  absl::StatusOr<internal::Value> valid = ValidateOverride(
      *rep_, internal::Input::Of(FromDynamic(rep_->type, value)), from);
  if (!valid.ok()) return valid.status();
  internal::LayerPtr layer =
      rep_->MakeLayer(std::move(from), *std::move(valid));
  internal::ReachSlot(rep_->published.slot());
  return internal::Access::Make<AnyOverride>(
      PushMovableGuard(std::move(layer)));
}

// A type from an anonymous namespace must be the very one, and not a namesake.
internal::Handle* AnyOption::HandleFor(const internal::Type& type) const {
  if (rep_->adoption != nullptr || !SameType(rep_->type, type)) return nullptr;
  const internal::MutexLock lock(internal::registry_mutex);
  return const_cast<internal::Handle*>(
      IsInAnonymousNamespace(*type.item) ? rep_->published.HandleOf(*type.item)
                                         : &rep_->handle);
}

KNOBS_INTERNAL_END_PUBLIC
