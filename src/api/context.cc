#include "knobs/context.h"

#include <map>
#include <set>

#include "absl/strings/str_join.h"
#include "base/errors.h"
#include "base/typos.h"
#include "core/fingerprint.h"
#include "core/lookup.h"
#include "core/naming.h"
#include "core/overrides.h"
#include "core/secrets.h"
#include "value/dynamic.h"
#include "value/format.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

using internal::CallSite;
using internal::Entry;
using internal::Input;
using internal::LayerPtr;

Context Context::Frozen() {
  return Context(FreezeOnThisThread(internal::EntriesOfFingerprint("")));
}

Context Context::Frozen(std::string_view tag) {
  return Context(FreezeOnThisThread(internal::EntriesWithTag(tag)));
}

absl::StatusOr<Context> Context::FromJson(std::string_view json,
                                          FromJsonOptions options,
                                          internal::Caller origin) {
  const absl::StatusOr<Dynamic> given = Dynamic::FromJson(json);
  if (!given.ok()) return internal::About("the context", given.status());
  if (given->map() == nullptr)
    return internal::InvalidArgument("the context is no JSON object");
  std::vector<std::pair<Entry*, internal::Value>> values;
  std::set<const Entry*> seen;
  for (const auto& [name, value] : *given->map()) {
    if (options.ignore_unknown && internal::FindEntry(name) == nullptr)
      continue;
    const absl::StatusOr<Entry*> entry = internal::UseEntry(name);
    if (!entry.ok()) return entry.status();
    if (!seen.insert(*entry).second)
      return internal::InvalidArgument(
          internal::Cat((*entry)->name, " is given under two names"));
    values.emplace_back(*entry, FromDynamic((*entry)->type, value));
  }
  absl::StatusOr<internal::LayerSetPtr> set =
      MakeContext(values, OriginOf(internal::kFromOverride, origin));
  if (!set.ok()) return set.status();
  return Context(*std::move(set));
}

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

Dynamic::Map Context::Overrides() const {
  std::vector<LayerPtr> layers;
  AppendLayers(rep_.get(), layers);
  Dynamic::Map values;
  for (const LayerPtr& layer : layers)
    values.emplace(layer->entry.name,
                   ToDynamic(layer->entry.domain(), layer->value));
  return values;
}

absl::StatusOr<std::string> Context::ToJson() const {
  std::string json = Dynamic(Overrides()).ToJson();
  const absl::StatusOr<Dynamic> read = Dynamic::FromJson(json);
  if (!read.ok())
    return internal::About("the context could not be read back", read.status());
  std::vector<LayerPtr> layers;
  AppendLayers(rep_.get(), layers);
  for (const LayerPtr& layer : layers) {
    const Entry& entry = layer->entry;
    if (entry.secret())
      return internal::FailedPrecondition(
          internal::Cat(entry.name, ": a secret cannot go into JSON"));
    const internal::Value back =
        FromDynamic(entry.type, read->map()->at(std::string(entry.name)));
    const absl::StatusOr<internal::Value> valid =
        Validate(entry.domain(), Input::Of(back), internal::UserCheck::kSkip);
    if (!valid.ok() || !SameValue(*valid, layer->value)) {
      return internal::InvalidArgument(
          internal::Cat(entry.name,
                        ": JSON cannot hold text that is not UTF-8, nor inf or "
                        "nan in a Dynamic"));
    }
  }
  return json;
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
