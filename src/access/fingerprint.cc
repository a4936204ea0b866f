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
class Hasher {
 public:
  uint64_t hash() const { return hash_; }

  void AddText(std::string_view text) {
    AddBytes(Cat(text.size(), ":"));
    AddBytes(text);
  }

  void AddValue(const Domain& domain, const Value& value) {
    if (value.kind == Kind::kNull) return AddBytes("~");
    if (!value.has_items()) return AddText(ToText(domain, value));
    const bool is_map = value.kind == Kind::kMap;
    AddBytes(is_map ? "{" : "[");
    for (ItemReader items(value); const Value* item = items.Next();) {
      if (is_map) AddText(items.key());
      AddValue(domain, *item);
    }
    AddBytes(is_map ? "}" : "]");
  }

 private:
  void AddBytes(std::string_view bytes) {
    for (const char byte : bytes) {
      hash_ = (hash_ ^ static_cast<unsigned char>(byte)) * 0x100000001b3U;
    }
  }

  uint64_t hash_ = 0xcbf29ce484222325U;
};

// Reads the process-wide values of the fingerprinted options. The result has
// version 0 if it must not be used again: either the reads were tentative and
// latched nothing, or only an override is hiding a bad variable.
FingerprintCache ReadFingerprinted() {
  FingerprintCache cache;
  if (!UserCodeScope::IsTentative()) cache.version = fingerprint_version;
  std::vector<Entry*> entries = AllEntries();
  EraseIf(entries,
          [](Entry* entry) { return !entry->definition().in_fingerprint; });
  Variables variables;
  for (Entry* entry : entries) {
    ReadEnvironmentOnce(*entry, variables);
    if (!entry->published.ready() && FindOverrideWord(*entry) == nullptr) {
      ReadWinner(*entry);
    }
  }
  for (const LayerPtr& layer : GlobalWinners(EntriesByName(entries))) {
    cache.options.push_back({layer});
    if (!layer->error.ok()) cache.version = 0;
  }
  return cache;
}

}  // namespace

uint64_t ComputeFingerprint() {
  FingerprintCache& cache = GetFingerprintCache();
  // Most guards and scopes change no fingerprinted value, and need no new hash.
  bool changed = cache.version != fingerprint_version.load();
  if (changed) cache = ReadFingerprinted();
  for (auto& [global, hashed] : cache.options) {
    const Word* overriding = FindOverrideWord(global->entry);
    if (hashed && hashed->word == (overriding ? *overriding : global->word))
      continue;
    hashed = overriding ? global->entry.LayerAt(*overriding, {}) : global;
    changed = true;
  }
  if (changed) {
    Hasher hasher;
    for (const auto& [global, hashed] : cache.options) {
      hasher.AddText(hashed->entry.name);
      hasher.AddValue(hashed->entry.domain(), hashed->value);
    }
    this_thread.fingerprint = hasher.hash();
  }
  this_thread.fingerprint_version = cache.version;
  return this_thread.fingerprint;
}

KNOBS_INTERNAL_END
