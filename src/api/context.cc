#include "knobs/context.h"

#include <map>

#include "absl/strings/str_join.h"
#include "base/errors.h"
#include "base/typos.h"
#include "core/lookup.h"
#include "core/naming.h"
#include "core/overrides.h"
#include "core/secrets.h"
#include "value/dynamic.h"
#include "value/format.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

using internal::CallSite;
using internal::Entry;
using internal::Input;
using internal::LayerPtr;

absl::StatusOr<Context> Context::WithInput(Entry& entry, Input input,
                                           internal::Caller caller) const {
  // The user's check sees the context's other overrides.
  const internal::Scope scope(rep_.get());
  internal::Origin origin = OriginOf(internal::kFromOverride, caller);
  absl::StatusOr<internal::Value> value =
      ValidateOverride(entry, input, origin);
  if (!value.ok()) return value.status();
  const LayerPtr layer = entry.MakeLayer(std::move(origin), *std::move(value));
  return Context(internal::LayerSetPtr(internal::LayerSet::Over(
      rep_.get(), 1, /*references=*/1, [&](internal::LayerSet& set) {
        set.Add(entry, layer->word, {}, layer);
      })));
}

absl::StatusOr<Context> Context::With(AnyOption option, const Dynamic& value,
                                      internal::Caller origin) const {
  Entry& entry = *internal::Access::Rep(option);
  return WithInput(entry, Input::Of(FromDynamic(entry.type, value)), origin);
}

absl::StatusOr<Context> Context::WithText(std::string_view name,
                                          std::string_view text,
                                          CallSite site) const {
  const absl::StatusOr<Entry*> entry = internal::UseEntry(name);
  if (!entry.ok()) return entry.status();
  return WithInput(**entry, Input::Text(text), site);
}

absl::StatusOr<Context> Context::WithText(
    std::string_view name, std::string_view text,
    const std::vector<std::string>& allowed, CallSite site) const {
  Entry* entry = internal::FindEntry(name);
  std::vector<std::string_view> known;
  for (const std::string& allowed_name : allowed) {
    const Entry* other = internal::FindEntry(allowed_name);
    if (other == nullptr) continue;
    if (other == entry) {
      WarnIfAlias(*entry, name);
      return WithInput(*entry, Input::Text(text), site);
    }
    known.emplace_back(allowed_name);
  }
  if (entry == nullptr)
    return internal::UnknownOption(internal::WithoutSecret(name), known);
  return internal::FailedPrecondition(internal::Cat(
      name, ": not allowed here; allowed: ",
      allowed.empty() ? "nothing"
                      : internal::Printable(internal::Join(allowed, ", "))));
}

std::string Context::ToString() const {
  std::vector<LayerPtr> layers;
  AppendLayers(rep_.get(), layers);
  std::map<std::string, std::string> shown;
  for (const LayerPtr& layer : layers) {
    shown[std::string(layer->entry.name)] =
        Display(layer->entry.domain(), layer->value);
  }
  return absl::StrJoin(shown, ", ", absl::PairFormatter("="));
}

KNOBS_INTERNAL_END_PUBLIC
