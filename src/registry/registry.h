// The one registry: its state, its lock, and finding options in it.

#ifndef KNOBS_SRC_REGISTRY_REGISTRY_H_
#define KNOBS_SRC_REGISTRY_REGISTRY_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "knobs/config.h"
#include "registry/entry.h"
#include "registry/name_table.h"

namespace knobs::internal {

struct Rule;

// How the core reaches Abseil's flags, once they are in use. Abseil calls back
// under its own lock, so none of these may run under the registry's.
struct FlagBridge {
  absl::Status (*admit)(std::string_view name, const Type& type);
  absl::Status (*add_new_options)();
  absl::Status (*print_requested)();  // For --knobs_print and --knobs_explain.
};

using Presets = std::map<std::string, Preset, std::less<>>;

// Members that are not atomic need the lock, except `names.Find`.
struct Registry {
  // Recursive, because defaults, checks and rules run under it and may be the
  // first to read another option.
  std::recursive_mutex mutex;

  std::vector<Entry*> entries;  // By id, the retired too.
  size_t described = 0;         // So many of the first entries are.
  uint32_t slots = 0;           // The last index given out.
  std::vector<std::shared_ptr<Rule>> rules;
  Presets presets;
  std::atomic<const FlagBridge*> bridge{nullptr};

  alignas(kCacheLine) NameTable names;  // Off the lock's cache line.

  // Chains the options that have ever had an override.
  std::atomic<Entry*> last_overridden{nullptr};
};

// Never destroyed, so it serves static destructors and threads at exit.
Registry& MakeRegistry();
extern constinit std::atomic<Registry*> the_registry;

inline Registry& GetRegistry() {
  Registry* registry = the_registry.load(std::memory_order_acquire);
  return registry != nullptr ? *registry : MakeRegistry();
}

class RegistryLock {
 public:
  RegistryLock() : lock_(GetRegistry().mutex) {}
  void Release() { lock_.unlock(); }

 private:
  std::unique_lock<std::recursive_mutex> lock_;
};

// Every option, described, in the order of definition or of name.
std::vector<Entry*> AllEntries();
std::vector<Entry*> EntriesByName();

// The names to suggest. Aliases are left out.
std::vector<std::string_view> OptionNames();

enum class Case : uint8_t { kExact, kAny };

// Null for an unknown name. Locks only if the name is not found at once.
Name* FindName(std::string_view text, Case match = Case::kExact);

// The described option behind `name`. Warns once if that is an alias.
Entry& Use(Name& name);
void WarnOfAlias(std::string_view alias, const Entry& entry);

// FindName and Use, with an error that suggests the nearest names.
absl::StatusOr<Entry*> FindEntry(std::string_view text);
absl::Status UnknownOption(std::string_view text,
                           const std::vector<std::string_view>& known);

// Gives the option an index in each thread's table, if it has none.
uint32_t AssignSlot(Entry& entry);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_REGISTRY_REGISTRY_H_
