#include "registry/replacements.h"

#include "registry/registry.h"

KNOBS_INTERNAL_BEGIN

void Replacements::Add(const Origin& source, const Replacement& how,
                       size_t first_step) {
  sources_[{source.kind.family, source.name}] = {how, first_step, ++added_};
}

const Replacements::Replaced* Replacements::Find(const Origin& origin) const {
  if (origin.kind.family == Family::kNone) return nullptr;
  const auto found = sources_.find(Key(origin.kind.family, origin.name));
  return found != sources_.end() ? &found->second : nullptr;
}

std::optional<uint64_t> Replacements::PlaceFor(const Origin& origin,
                                               size_t step) const {
  const Replaced* source = Find(origin);
  if (source == nullptr) return 0;
  if (step < source->first_step) return std::nullopt;
  return source->place;
}

static bool IsSameLoad(const std::optional<LoadedFile>& old,
                       const LoadedFile& next) {
  return old.has_value() && old->content_hash == next.content_hash &&
         old->options.ignore_unknown == next.options.ignore_unknown &&
         old->options.nested_json == next.options.nested_json;
}

// Record raises sources_version past every place that this gives. So a new
// place is later than all places in use.
Replacements::Plan Replacements::Prepare() {
  Plan plan;
  const NamedSources& records = GetRegistry().sources;
  for (auto& [key, source] : sources_) {
    source.place = sources_version + source.order;
    const auto found = records.find(key);
    if (found == records.end()) continue;
    const NamedSource& old = found->second;
    const Replacement& how = source.how;
    plan.may_have_layers = true;
    if (how.keeps_place && old.place != 0) source.place = old.place;
    plan.outdated |= how.file && old.version > how.version_seen &&
                     !IsSameLoad(old.file, *how.file);
  }
  return plan;
}

void Replacements::Record() const {
  const uint64_t version = sources_version += added_;
  for (const auto& [key, source] : sources_) {
    GetRegistry().sources[key] = {source.place, version, source.how.file};
  }
}

KNOBS_INTERNAL_END
