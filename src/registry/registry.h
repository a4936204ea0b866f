// The data of the one registry.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <forward_list>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "knobs/env_policy.h"
#include "knobs/internal/guard_and_scope.h"
#include "knobs/preset.h"
#include "option/entry.h"
#include "registry/name_table.h"
#include "registry/named_sources.h"

KNOBS_INTERNAL_BEGIN

struct Observer;
using ObserverTable = std::multimap<const Entry*, std::shared_ptr<Observer>>;

// How knobs::core reaches Abseil's flags, which it does not link.
struct FlagHooks {
  absl::Status (*check_names)(const Definition& definition);
  absl::Status (*add_new_options)();
  absl::Status (*end_parse)(bool succeeded);  // Config::Validate calls this.
};

using Presets = std::map<std::string, Preset, std::less<>>;

// The arguments that ParseKnownFlags returned, and the flagfile lines that it
// took.
struct LastKnownParse {
  std::vector<std::string> rest;
  std::set<std::string> lines;
};

struct Registry {
  // Every entry in the order of registration, the retired ones too.
  std::deque<Entry*> entries ABSL_GUARDED_BY(registry_mutex);

  // The entries of KNOBS_OPTIONs, allocated a few at a time.
  std::deque<Entry> storage ABSL_GUARDED_BY(registry_mutex);

  // The option that is written with each alias, before it is evaluated.
  std::map<const Name*, Entry*> expected ABSL_GUARDED_BY(registry_mutex);

  // Entries below this index have had their definitions evaluated.
  size_t evaluated ABSL_GUARDED_BY(registry_mutex) = 0;

  // Entries below this index have no aliases that are still unknown.
  size_t aliases_known ABSL_GUARDED_BY(registry_mutex) = 0;

  // The secret options, the adopted ones, and those whose definitions read
  // other options.
  std::vector<Entry*> adopted ABSL_GUARDED_BY(registry_mutex);
  std::vector<Entry*> secrets ABSL_GUARDED_BY(registry_mutex);
  std::vector<Entry*> computed ABSL_GUARDED_BY(registry_mutex);

  // Callbacks under their option, and rules and listeners under null, oldest
  // first.
  ObserverTable observers ABSL_GUARDED_BY(registry_mutex);
  ObserverTable listeners ABSL_GUARDED_BY(registry_mutex);

  Presets presets ABSL_GUARDED_BY(registry_mutex);

  // The policy is null until one is set. Readers take no lock, so each is kept.
  std::atomic<const EnvPolicy*> env_policy{nullptr};
  std::forward_list<EnvPolicy> env_policies ABSL_GUARDED_BY(registry_mutex);

  LastKnownParse last_known_parse ABSL_GUARDED_BY(registry_mutex);

  NamedSources sources ABSL_GUARDED_BY(registry_mutex);

  // What WarnOnce has printed.
  std::set<std::string> warnings ABSL_GUARDED_BY(registry_mutex);

  // This is null until RegisterAbslFlags is called.
  std::atomic<const FlagHooks*> flag_hooks{nullptr};

  // This starts a cache line, because readers use it without the lock.
  alignas(kCacheLine) NameTable names;
};

// The registry is never destroyed, so it serves static destructors, and threads
// that are still running at exit.
Registry& GetRegistry();

// Warnings with the same `key`, or else the same message, count as one.
void WarnOnce(const std::string& message, const std::string& key = "")
    ABSL_LOCKS_EXCLUDED(registry_mutex);

// Joins a handle to its entry. The entry's first handle registers it.
void AddHandleLocked(Entry& entry, const Handle& handle)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

// Gives the option's name, and its aliases if they are known, to `owner`, which
// is the option or null.
void AssignNamesLocked(const Entry& entry, Entry* owner)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

KNOBS_INTERNAL_END
