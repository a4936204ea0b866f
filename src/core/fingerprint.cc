// Users keep fingerprints as cache keys, so the bytes that are hashed here can
// never change. docs/reference.md defines them.

#include "core/fingerprint.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/inlined_vector.h"
#include "base/containers.h"
#include "base/errors.h"
#include "base/warnings.h"
#include "core/drafts.h"
#include "core/lookup.h"
#include "core/winners.h"
#include "knobs/fingerprint.h"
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

// Tells apart the items of a Dynamic that have the same text.
char LetterOf(Kind kind) {
  if (kind == Kind::kBool) return 'b';
  if (kind == Kind::kFloat) return 'd';
  return kind == Kind::kString ? 's' : 'i';
}

void AppendValue(const Domain& domain, const Value& value, std::string& bytes) {
  if (value.kind == Kind::kNull) return bytes.push_back('~');
  if (!value.has_items()) {
    if (IsDynamic(*domain.type)) bytes += LetterOf(value.kind);
    return AppendText(ItemText(domain, value), bytes);
  }
  const bool is_map = value.kind == Kind::kMap;
  bytes += is_map ? '{' : '[';
  for (ItemReader items(value); const Value* item = items.Next();) {
    if (is_map) AppendText(items.key(), bytes);
    AppendValue(domain.Inside(items.key()), *item, bytes);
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
// version 0 if it must not be used again: either the reads were the user's
// code's and froze nothing, or only an override is hiding a bad variable.
ABSL_ATTRIBUTE_NOINLINE FingerprintCache ReadFingerprinted() {
  FingerprintCache cache;
  if (UserCodeScope::Current() == nullptr) cache.version = fingerprint_version;
  const std::vector<Entry*> entries = EntriesOfFingerprint("");
  Variables variables;
  for (Entry* entry : entries) {
    Initialize(*entry, variables);
    if (!entry->published.ready()) Read(*entry, Overrides::kUse);
    if (entry->derived()) cache.derived.push_back(entry);
  }
  for (const LayerPtr& layer : PeekGlobals(entries)) {
    cache.options.push_back({layer, BytesToHash(*layer)});
    if (!layer->error.ok()) cache.version = 0;
  }
  return cache;
}

// A value that a marked option has on this thread alone.
struct OwnValue {
  Entry* entry;
  Word word;
};
using OwnValues = absl::InlinedVector<OwnValue, 8>;

// Adds the overrides of marked options that no scope hides, newest first.
void AddOverrides(const FingerprintCache& cache, OwnValues& out) {
  const auto add_if_marked = [&](const auto& item) {
    if (item.entry->spec().in_fingerprint)
      out.push_back({item.entry, item.word});
  };
  const LayerSet* scoped = ForEachGuard(ThisThread().top, add_if_marked);
  if (scoped == nullptr) return;
  if (scoped->size() <= cache.options.size()) {
    return scoped->ForEach(add_if_marked);
  }
  for (const FingerprintCache::Marked& option : cache.options) {
    if (const LayerSet::Item* item = scoped->Find(option.global->entry))
      out.push_back({item->entry, item->word});
  }
}

// Equal values have equal keys. The key need not be stable, or very good.
uint64_t KeyOf(const OwnValues& values) {
  uint64_t key = 0;
  for (auto [entry, word] : values) {
    if (!IsScalar(entry->type)) {
      constexpr size_t kMostHashed = 64;
      const std::string_view text = Layer::At(word).value.text;
      word = std::hash<std::string_view>()(text.substr(0, kMostHashed));
    }
    key = (key + entry->id) * 0x9e3779b97f4a7c15U + word;
  }
  return key;
}

bool IsFor(const FingerprintCache::Result& result, const OwnValues& values) {
  return std::equal(
      values.begin(), values.end(), result.overrides.begin(),
      result.overrides.end(), [](const OwnValue& now, const Reading& old) {
        return old.entry == now.entry &&
               (old.word == now.word ||
                (old.layer &&
                 SameValue(old.layer->value, Layer::At(now.word).value)));
      });
}

ABSL_ATTRIBUTE_NOINLINE uint64_t HashAndRemember(FingerprintCache& cache,
                                                 const OwnValues& values,
                                                 uint64_t key) {
  uint64_t hash = kHashOfNothing;
  for (const FingerprintCache::Marked& option : cache.options) {
    Entry& entry = option.global->entry;
    const auto own = std::find_if(
        values.begin(), values.end(),
        [&](const OwnValue& value) { return value.entry == &entry; });
    hash = own == values.end()
               ? ExtendHash(hash, option.bytes)
               : ExtendHash(hash, BytesToHash(*entry.LayerAt(own->word, {})));
  }
  FingerprintCache::Result result = {key, {}, hash};
  for (const auto& [entry, word] : values) {
    result.overrides.push_back(
        {entry, word,
         IsScalar(entry->type) ? nullptr : entry->LayerAt(word, {})});
  }
  // Old values are destroyed last, because their destructors may use knobs.
  constexpr size_t kMostRemembered = 64;
  decltype(cache.recent) forgotten;
  if (cache.recent.size() == kMostRemembered) forgotten.swap(cache.recent);
  cache.recent.push_back(std::move(result));
  return hash;
}

uint64_t RecallOrHash(FingerprintCache& cache, OwnValues& values) {
  AddOverrides(cache, values);
  const uint64_t key = KeyOf(values);
  for (const FingerprintCache::Result& result : cache.recent) {
    if (result.key == key && IsFor(result, values)) return result.fingerprint;
  }
  return HashAndRemember(cache, values, key);
}

ABSL_ATTRIBUTE_NOINLINE uint64_t RecallOrHashDerived(FingerprintCache& cache,
                                                     OwnValues& values) {
  std::vector<Reading> alive;
  // NOLINTNEXTLINE(modernize-loop-convert): a read may renew the cache.
  for (size_t i = 0; i < cache.derived.size(); ++i) {
    alive.push_back(Read(*cache.derived[i], Overrides::kUse));
    values.push_back({alive.back().entry, alive.back().word});
  }
  return RecallOrHash(cache, values);
}

uint64_t HashOnThisThread(const std::vector<Entry*>& entries) {
  for (Entry* entry : entries) Read(*entry, Overrides::kUse);
  uint64_t hash = kHashOfNothing;
  for (const LayerPtr& layer : ReadableWinners(entries))
    hash = ExtendHash(hash, BytesToHash(*layer));
  return hash;
}

}  // namespace

std::vector<Entry*> EntriesOfFingerprint(std::string_view tag) {
  std::vector<Entry*> entries = AllEntries();
  EraseIf(entries, [&](Entry* entry) {
    const Metadata& spec = entry->spec();
    return tag.empty() ? !spec.in_fingerprint
                       : !absl::c_linear_search(spec.tags, tag);
  });
  return EntriesByName(entries);
}

static absl::Status NoSuchTag(std::string_view tag) {
  return NotFound(Cat("no option has the tag ", QuoteName(tag)));
}

std::vector<Entry*> EntriesWithTag(std::string_view tag) {
  std::vector<Entry*> entries = EntriesOfFingerprint(tag);
  if (entries.empty()) WarnOnce(std::string(NoSuchTag(tag).message()));
  return entries;
}

absl::StatusOr<uint64_t> TryFingerprint(std::string_view tag) {
  if (tag.empty() &&
      GetFingerprintCache().version == fingerprint_version.load())
    return Fingerprint();
  const std::vector<Entry*> entries = EntriesOfFingerprint(tag);
  if (entries.empty() && !tag.empty()) return NoSuchTag(tag);
  for (Entry* entry : entries) {
    absl::Status error = Peek(*entry, Overrides::kUse).error();
    if (!error.ok()) return error;
  }
  return tag.empty() ? Fingerprint() : HashOnThisThread(entries);
}

KNOBS_INTERNAL_FLATTEN ABSL_ATTRIBUTE_NOINLINE uint64_t ComputeFingerprint() {
  FingerprintCache& cache = GetFingerprintCache();
  if (cache.version != fingerprint_version.load()) cache = ReadFingerprinted();
  const uint64_t version = cache.version;
  OwnValues values;
  const uint64_t fingerprint = !cache.derived.empty() && MayHaveOverrides()
                                   ? RecallOrHashDerived(cache, values)
                                   : RecallOrHash(cache, values);
  ThisThread().fingerprint = fingerprint;
  ThisThread().fingerprint_top = ThisThread().top;
  ThisThread().fingerprint_version = version;
  return fingerprint;
}

KNOBS_INTERNAL_END

uint64_t knobs::FingerprintOf(std::string_view tag) {
  return internal::HashOnThisThread(internal::EntriesWithTag(tag));
}
