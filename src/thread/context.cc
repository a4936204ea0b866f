#include "knobs/context.h"

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <utility>

#include "absl/strings/str_join.h"
#include "platform.h"
#include "registry/entry.h"
#include "registry/registry.h"
#include "thread/overrides.h"
#include "thread/storage.h"
#include "value/text.h"
#include "value/type.h"
#include "value/value_text.h"

namespace knobs {
namespace internal {
namespace {

Context MakeContext(std::vector<Held> values) {
  // A context may outlive a plugin whose call sites it names.
  for (const Held& held : values) KeepMapped(held.site.file);
  Context context;
  if (!values.empty()) {
    Access::Rep(context) =
        std::make_shared<const OverrideSet>(std::move(values));
  }
  return context;
}

absl::StatusOr<Context> Extend(const Context& base, Entry& entry, Input input,
                               CallSite site) {
  const Scope for_the_check = EnterScope(Access::Rep(base).get());
  absl::StatusOr<BoxPtr> box = AdmitOverride(entry, input, site);
  if (!box.ok()) return box.status();
  std::vector<Held> values;
  if (const auto& set = Access::Rep(base)) values = set->values();
  std::erase_if(values, [&](const Held& held) { return held.entry == &entry; });
  values.push_back(entry.Hold(*std::move(box), site));
  return MakeContext(std::move(values));
}

bool EntryBefore(const Held& held, const Entry* entry) {
  return std::less<>()(held.entry, entry);
}

}  // namespace

HeldSet::HeldSet(std::vector<Held> values) : values_(std::move(values)) {
  std::sort(values_.begin(), values_.end(), [](const Held& a, const Held& b) {
    return EntryBefore(a, b.entry);
  });
}

const Held* HeldSet::Find(const Entry& entry) const {
  const auto it =
      std::lower_bound(values_.begin(), values_.end(), &entry, &EntryBefore);
  return it != values_.end() && it->entry == &entry ? &*it : nullptr;
}

OverrideSet::OverrideSet(std::vector<Held> overrides)
    : HeldSet(std::move(overrides)) {
  for (const Held& held : values()) {
    const size_t slot = held.entry->slot;
    table.resize(std::max(table.size(), slot + 1));
    table[slot] = &held;
  }
}

}  // namespace internal

using internal::CallSite;
using internal::Entry;
using internal::Input;

Context Context::Current() {
  const internal::ThreadState& thread = internal::this_thread;
  const internal::OverrideSet* scoped =
      thread.scope != nullptr ? thread.scope->overrides : nullptr;

  std::vector<internal::Held> values;
  for (Entry* entry = internal::GetRegistry().last_overridden; entry != nullptr;
       entry = entry->overridden_before) {
    const uint32_t slot = entry->slot;
    const internal::Guard* guard = internal::NewestGuard(slot);
    if (guard == nullptr || internal::FindOverride(slot) != guard) continue;
    values.push_back({*guard, entry,
                      internal::IsScalar(*entry->type)
                          ? nullptr
                          : entry->BoxOf(guard->word)});
  }
  if (scoped == nullptr) return internal::MakeContext(std::move(values));
  if (values.empty()) {
    Context same;
    same.rep_ = scoped->shared_from_this();
    return same;
  }
  for (const internal::Held& held : scoped->values()) {
    if (internal::FindOverride(held.entry->slot) == &held) {
      values.push_back(held);
    }
  }
  return internal::MakeContext(std::move(values));
}

absl::StatusOr<Context> Context::WithValue(internal::Entry& entry,
                                           const internal::Value& value,
                                           CallSite site) const {
  return internal::Extend(*this, entry, Input::Of(value), site);
}

absl::StatusOr<Context> Context::WithText(std::string_view name,
                                          std::string_view text,
                                          CallSite site) const {
  const absl::StatusOr<Entry*> entry = internal::FindEntry(name);
  if (!entry.ok()) return entry.status();
  return internal::Extend(*this, **entry, Input::Text(text), site);
}

absl::StatusOr<Context> Context::WithText(
    std::string_view name, std::string_view text,
    const std::vector<std::string>& allowed, CallSite site) const {
  internal::Name* found = internal::FindName(name);
  if (found == nullptr) {
    std::vector<std::string_view> known(allowed.begin(), allowed.end());
    std::erase_if(
        known, [](auto other) { return internal::FindName(other) == nullptr; });
    return internal::UnknownOption(name, known);
  }
  const bool listed = std::any_of(
      allowed.begin(), allowed.end(), [&](const std::string& listed_name) {
        const internal::Name* other = internal::FindName(listed_name);
        return other != nullptr && other->entry == found->entry;
      });
  if (!listed) {
    return absl::FailedPreconditionError(internal::Cat(
        name, ": not allowed here; allowed: ",
        allowed.empty() ? "nothing" : absl::StrJoin(allowed, ", ")));
  }
  return internal::Extend(*this, internal::Use(*found), Input::Text(text),
                          site);
}

std::string Context::ToString() const {
  if (rep_ == nullptr) return "";
  std::map<std::string, std::string> shown;
  for (const internal::Held& held : rep_->values()) {
    const Entry& entry = *held.entry;
    shown.emplace(entry.name, internal::Display(entry.domain(),
                                                entry.BoxOf(held.word)->value));
  }
  return absl::StrJoin(shown, ", ", absl::PairFormatter("="));
}

}  // namespace knobs
