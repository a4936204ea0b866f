// Works out what a commit would do, on copies of the options' states.
//
// A commit is optimistic: copy, edit, settle, and then install if nothing that
// was copied has changed. Writers also hold commit_mutex, so only a reader can
// get in between, when it initializes or freezes an option or notices an
// absl::SetFlag. Each of those happens once, so the retries end.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "base/variables.h"
#include "core/observers.h"
#include "core/validation.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

// The state that a commit would give one option.
struct Draft {
  explicit Draft(Entry& option) ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex)
      : entry(&option),
        revision(option.revision()),
        state(option.state()),
        old_layers(state.layers),
        before(state.winner),
        was_initialized(state.initialized) {
    // knobs cannot see the program read an adopted flag, so it takes the end of
    // start-up for the first read.
    if (option.adoption != nullptr && option.has_started() && !state.frozen &&
        option.spec().mutability == Mutability::kStartup && before->error.ok())
      state.frozen = before;
  }

  // Runs the user's check on a layer, and adds it. An `unchanged` value is not
  // checked again unless it comes to win, because a check may read options.
  absl::Status Put(const LayerPtr& layer, uint64_t place = 0,
                   bool unchanged = false);

  // Replaces the layer from the environment, which may be an error.
  void ReadVariable(Variables& variables);

  Entry* entry;
  uint32_t revision;  // The entry's revision when its state was copied.
  State state;
  LayerStack old_layers;
  LayerPtr before;  // The winner before the commit.
  bool was_initialized;
  bool is_edited = false;  // If false, it is here as another's dependent.

  enum class Progress : uint8_t { kUnsettled, kSettling, kSettled };
  Progress progress = Progress::kUnsettled;
  const Layer* checked = nullptr;  // It has just passed the user's check.
  Garbage garbage;
};

class Drafts final : public Scenario {
 public:
  // What becomes of a new value for an option that is frozen.
  enum class IfFrozen : uint8_t { kLeaveToCaller, kHoldBack };

  explicit Drafts(Variables& variables) : variables_(variables) {}
  Drafts(const Drafts&) = delete;

  // Returns the index of the option's draft, which it adds if there is none.
  // Make all of these calls, and then AddDependents, under one lock.
  size_t Add(Entry& entry) ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);
  void AddDependents() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  // True if any option is held back, now or by these drafts.
  bool DiffersAfterRestart() const;

  // Adds the edited states of `other`, and every option that is held back, as
  // they would be after a restart.
  void AddForRestart(const Drafts& other)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  void Reserve(size_t count) { drafts_.reserve(count); }
  Draft& operator[](size_t index) { return drafts_[index]; }
  auto begin() { return drafts_.begin(); }
  auto end() { return drafts_.end(); }

  // Works out each option's winner from its layers. This initializes options,
  // evaluates the definitions whose inputs differ, and runs checks.
  void Settle(IfFrozen if_frozen) ABSL_LOCKS_EXCLUDED(registry_mutex);

  // For a saver, in place of Settle. It runs none of the user's code, and
  // leaves derived options to be initialized again.
  void SettleLater();

  void ListTransitions(Transitions& changes) const;

  // False if another commit has changed what these drafts were made from.
  bool IsCurrent() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  // Puts the drafts in force, which cannot fail. They then own the old states.
  void Install() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  Reading Read(Entry& entry) override;

 private:
  friend void CommitForReader(Entry&, Variables&,
                              const std::function<void(State&)>&);

  void Settle(Draft& draft);
  void ReadSources(Draft& draft);
  Draft* Find(const Entry& entry);

  Variables& variables_;
  absl::InlinedVector<Draft, 1> drafts_;
  std::unordered_map<const Entry*, size_t> index_;  // If any is derived.
  IfFrozen if_frozen_ = IfFrozen::kLeaveToCaller;
  bool for_reader_ = false;

  // The sources that gave an option a key that they had skipped, and what
  // SourceTable::skipped_version was.
  std::vector<LayerPtr> claimed_;
  std::optional<uint64_t> skipped_version_;
};

// The options whose values are held back until a restart, in no order.
std::vector<Entry*> HeldBackLocked()
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

// Evaluates an option and reads its sources, unless that is done. Until this
// returns, the option's own parser and check read it as if it had no variable.
// For an adopted flag, every call also follows the flag.
void Initialize(Entry& entry, Variables& variables);
void Initialize(Entry& entry);

// Initializes the options that seem to read others and to have limits, so that
// a change that would make one invalid is refused even before its first use.
void InitializeDependentsWithLimits();

// True if an evaluated option needs no commit to be initialized, as long as no
// variable of its own is set.
bool NeedsNoCommitLocked(const Entry& entry)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

// Initializes an option, and then makes an edit that changes no value, such as
// freezing it. This runs no rule, calls no callback and waits for no writer.
void CommitForReader(Entry& entry, Variables& variables,
                     const std::function<void(State&)>& edit = nullptr)
    ABSL_LOCKS_EXCLUDED(registry_mutex);

// True while this thread is initializing the option.
bool IsInitializing(const Entry& entry);

// Returns the process-wide value. This is no read by the program: it freezes
// nothing, and the result may have an error.
Reading PeekGlobal(Entry& entry);

KNOBS_INTERNAL_END
