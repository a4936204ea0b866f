// Values kept apart from the registry, by a context or a snapshot.

#ifndef KNOBS_INTERNAL_HELD_H_
#define KNOBS_INTERNAL_HELD_H_

#include <memory>
#include <vector>

#include "knobs/internal/codec.h"
#include "knobs/internal/handle.h"
#include "knobs/internal/read.h"
#include "knobs/internal/thread_state.h"

namespace knobs::internal {

struct Held : Overlay {
  Entry* entry;
  std::shared_ptr<const Box> box;  // Owns what `word` points at, if anything.
};

// At most one value for each option.
class HeldSet {
 public:
  explicit HeldSet(std::vector<Held> values);

  const std::vector<Held>& values() const { return values_; }
  const Held* Find(const Entry& entry) const;

 private:
  std::vector<Held> values_;  // Ordered by entry.
};

// True for a kStartup option, of which the program may see only one value.
bool ReadLatches(const Entry& entry);

// The value in `set`, which may be null, or else the process-wide value.
template <typename T>
T ReadHeld(const HeldSet* set, Entry& entry) {
  const Held* held = set == nullptr ? nullptr : set->Find(entry);
  if (held == nullptr || ReadLatches(entry))
    return ReadEntry<T>(entry, Reach::kProcess);
  return FromWord<T>(held->word);
}

// A context's values, indexed for a Scope.
struct OverrideSet : HeldSet, std::enable_shared_from_this<OverrideSet> {
  explicit OverrideSet(std::vector<Held> overrides);

  std::vector<const Overlay*> table;
};

inline Scope EnterScope(const OverrideSet* set) {
  return Scope(set, set == nullptr ? Scope::Table() : set->table);
}

}  // namespace knobs::internal

#endif  // KNOBS_INTERNAL_HELD_H_
