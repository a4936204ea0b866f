// Users keep fingerprints as cache keys, so the bytes that are hashed here can
// never change. docs/threads.md defines them.

#include "knobs/fingerprint.h"

#include <string_view>
#include <vector>

#include "access/winner.h"
#include "base/containers.h"
#include "registry/lookup.h"
#include "registry/user_code.h"
#include "sources/first_reading.h"
#include "thread/override_stack.h"
#include "thread/read_cache.h"
#include "value/format.h"

KNOBS_INTERNAL_BEGIN
namespace {

// 64-bit FNV-1a. Neither Abseil nor the standard library has a public hash that
// stays the same from build to build.
constexpr uint64_t kHashOfNothing = 0xcbf29ce484222325U;
uint64_t ExtendHash(uint64_t hash, std::string_view bytes) {
  for (const char byte : bytes) {
    hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3U;
  }
  return hash;
}

void AppendText(std::string_view text, std::string& bytes) {
  absl::StrAppend(&bytes, text.size(), ":", ToAbsl(text));
}

void AppendValue(const Domain& domain, const Value& value, std::string& bytes) {
  if (value.kind == Kind::kNull) return bytes.push_back('~');
  if (!value.has_items()) return AppendText(ToText(domain, value), bytes);
  const bool is_map = value.kind == Kind::kMap;
  bytes += is_map ? '{' : '[';
  for (ItemReader items(value); const Value* item = items.Next();) {
    if (is_map) AppendText(items.key(), bytes);
    AppendValue(domain, *item, bytes);
  }
  bytes += is_map ? '}' : ']';
}

std::string BytesToHash(const Layer& layer) {
  std::string bytes;
  AppendText(layer.entry.name, bytes);
  AppendValue(layer.entry.domain(), layer.value, bytes);
  return bytes;
}

// Reads the process-wide values of the fingerprinted options. The result has
// version 0 if it must not be used again: either the reads were tentative and
// latched nothing, or only an override is hiding a bad variable.
ABSL_ATTRIBUTE_NOINLINE FingerprintCache ReadFingerprinted() {
  FingerprintCache cache;
  if (!UserCodeScope::IsTentative()) cache.version = fingerprint_version;
  std::vector<Entry*> entries = AllEntries();
  EraseIf(entries, [](Entry* entry) { return !entry->in_fingerprint(); });
  Variables variables;
  for (Entry* entry : entries) {
    ReadEnvironmentOnce(*entry, variables);
    if (!entry->published.ready() && FindOverrideWord(*entry) == nullptr) {
      ReadWinner(*entry);
    }
  }
  for (const LayerPtr& layer : GlobalWinners(EntriesByName(entries))) {
    cache.options.push_back({layer, BytesToHash(*layer)});
    if (!layer->error.ok()) cache.version = 0;
  }
  return cache;
}

// Calls `use` with the entry and word of each override of a marked option that
// no scope hides.
template <typename Use>
void ForEachMarkedOverride(const FingerprintCache& cache, Use use) {
  const auto use_if_marked = [&](const auto& item) {
    if (item.entry->in_fingerprint()) use(*item.entry, item.word);
  };
  const LayerSet* scoped = ForEachGuard(this_thread.top, use_if_marked);
  if (scoped == nullptr) return;
  if (scoped->size() <= cache.options.size()) {
    for (const LayerSet::Item& item : *scoped) use_if_marked(item);
    return;
  }
  for (const FingerprintCache::Marked& option : cache.options) {
    if (const LayerSet::Item* item = scoped->Find(option.global->entry))
      use(*item->entry, item->word);
  }
}

// Equal overrides have equal keys. The key need not be stable, or very good.
uint64_t KeyOfOverrides(const FingerprintCache& cache) {
  uint64_t key = 0;
  ForEachMarkedOverride(cache, [&](const Entry& entry, Word word) {
    if (!IsScalar(entry.type)) {
      constexpr size_t kMostHashed = 64;
      const std::string_view text = Layer::At(word).value.text;
      word = std::hash<std::string_view>()(text.substr(0, kMostHashed));
    }
    key = (key + entry.id) * 0x9e3779b97f4a7c15U + word;
  });
  return key;
}

bool IsForTheseOverrides(const FingerprintCache& cache,
                         const FingerprintCache::Result& result) {
  auto old = result.overrides.begin();
  bool same = true;
  ForEachMarkedOverride(cache, [&](const Entry& entry, Word word) {
    same =
        same && old != result.overrides.end() && old->entry == &entry &&
        (old->word == word ||
         (old->layer && SameValue(old->layer->value, Layer::At(word).value)));
    if (same) ++old;
  });
  return same && old == result.overrides.end();
}

ABSL_ATTRIBUTE_NOINLINE uint64_t HashAndRemember(FingerprintCache& cache,
                                                 uint64_t key) {
  uint64_t hash = kHashOfNothing;
  for (const auto& [global, bytes] : cache.options) {
    const Word* word = FindOverrideWord(global->entry);
    hash =
        word == nullptr
            ? ExtendHash(hash, bytes)
            : ExtendHash(hash, BytesToHash(*global->entry.LayerAt(*word, {})));
  }
  FingerprintCache::Result result = {key, {}, hash};
  ForEachMarkedOverride(cache, [&](Entry& entry, Word word) {
    result.overrides.push_back(
        {&entry, word,
         IsScalar(entry.type) ? nullptr : entry.LayerAt(word, {})});
  });
  // Old values are destroyed last, because their destructors may use knobs.
  constexpr size_t kMostRemembered = 64;
  decltype(cache.recent) forgotten;
  if (cache.recent.size() == kMostRemembered) forgotten.swap(cache.recent);
  cache.recent.push_back(std::move(result));
  return hash;
}

uint64_t RecallOrHash(FingerprintCache& cache) {
  const uint64_t key = KeyOfOverrides(cache);
  for (const FingerprintCache::Result& result : cache.recent) {
    if (result.key == key && IsForTheseOverrides(cache, result))
      return result.fingerprint;
  }
  return HashAndRemember(cache, key);
}

}  // namespace

ABSL_ATTRIBUTE_NOINLINE uint64_t ComputeFingerprint() {
  FingerprintCache& cache = GetFingerprintCache();
  if (cache.version != fingerprint_version.load()) cache = ReadFingerprinted();
  const uint64_t version = cache.version;
  const uint64_t fingerprint = RecallOrHash(cache);
  this_thread.fingerprint = fingerprint;
  this_thread.fingerprint_top = this_thread.top;
  this_thread.fingerprint_version = version;
  return fingerprint;
}

KNOBS_INTERNAL_END
