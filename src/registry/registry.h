// The data of the one registry.

#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "knobs/internal/thread_state.h"
#include "knobs/preset.h"
#include "option/entry.h"
#include "registry/name_table.h"

KNOBS_INTERNAL_BEGIN

struct Observer;

// How knobs::core reaches Abseil's flags, which it does not link.
struct FlagHooks {
  absl::Status (*check_names)(const Definition& definition);
  absl::Status (*add_new_options)();
  absl::Status (*print_reports)();  // For --knobs_print and --knobs_explain.
};

using Presets = std::map<std::string, Preset, std::less<>>;

struct Registry {
  // Every entry in the order of registration, the retired ones too.
  std::vector<Entry*> entries ABSL_GUARDED_BY(registry_mutex);

  // Entries below this index have had their definitions evaluated.
  size_t evaluated ABSL_GUARDED_BY(registry_mutex) = 0;

  // Callbacks under their option, and rules under null, oldest first.
  std::multimap<const Entry*, std::shared_ptr<Observer>> observers
      ABSL_GUARDED_BY(registry_mutex);

  Presets presets ABSL_GUARDED_BY(registry_mutex);

  // The variables that have drawn a warning.
  std::set<std::string> misspelt_variables ABSL_GUARDED_BY(registry_mutex);

  // This is null until RegisterAbslFlags is called.
  std::atomic<const FlagHooks*> flag_hooks{nullptr};

  // This starts a cache line, because readers use it without the lock.
  alignas(kCacheLine) NameTable names;
};

// The registry is never destroyed, so it serves static destructors, and threads
// that are still running at exit.
Registry& GetRegistry();

// Gives the option's name, and its aliases if they are known, to `owner`, which
// is the option or null.
void AssignNamesLocked(const Entry& entry, Entry* owner)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

KNOBS_INTERNAL_END
