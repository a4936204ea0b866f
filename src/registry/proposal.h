// The one way to change process-wide values. Every source collects its values
// in a proposal, which checks them together and then makes all changes or none.

#ifndef KNOBS_SRC_REGISTRY_PROPOSAL_H_
#define KNOBS_SRC_REGISTRY_PROPOSAL_H_

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "registry/entry.h"
#include "registry/registry.h"
#include "value/domain.h"
#include "value/faults.h"

namespace knobs::internal {

// What a commit demands, beyond valid values.
struct Demands {
  bool readable = true;         // No bad variable comes to win.
  bool good_variables = false;  // No variable at all is bad.
  bool rules = true;
};
inline constexpr Demands kAtStartUp = {.good_variables = true};

class Proposal {
 public:
  void Give(Entry& entry, Input input, Origin origin);
  void Give(std::string_view name, Input input, Origin origin);
  void Withdraw(Entry& entry, Source source);

  // Withdraws what a file or preset gave to any option.
  void WithdrawEverywhere(Origin origin);

  // Reads the option's variables again.
  void ReloadEnv(Entry& entry);

  // Makes the commit fail, unless `fault` is OK.
  void Fail(const absl::Status& fault) { faults_.Add(fault); }
  void FailUnknown(std::string_view name, const Origin& origin);

  // Calls callbacks once the lock is released.
  absl::Status Commit(Demands demands = {});

 private:
  struct Edit {
    Entry* entry;  // Null: every entry.
    Layer layer;   // Without a value: withdraw its origin, or read it again.
  };

  std::vector<Edit> edits_;
  Faults faults_;
};

struct Change {
  Entry* entry;
  State state;
};

// The half of a commit that cannot fail: swaps in the states, publishes them,
// releases `lock` and calls the callbacks.
void Install(std::vector<Change> changes, RegistryLock& lock);

// Runs a rule on the values as they would be after `changes`. Needs the lock.
absl::Status RunRule(const Rule& rule, const std::vector<Change>& changes);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_REGISTRY_PROPOSAL_H_
