// One option, as the compiled library sees it.

#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "base/locks.h"
#include "knobs/internal/definition.h"
#include "option/adoption.h"
#include "option/published.h"
#include "option/state.h"

KNOBS_INTERNAL_BEGIN

// What evaluating an option's arguments adds to them.
struct Evaluated {
  Word default_word = 0;  // A scalar needs no layer for its default.
  LayerPtr default_layer{};
  DerivationPtr derivation{};
  bool read_secret = false;
};

// Every option has one life cycle:
//
//   registered    It has a name and a type.
//   evaluated     It has its help, its spec and its default.
//   initialized   It has read its sources. From then on, commits change it.
//
// Most options never leave their defaults. Such an entry allocates no State,
// because its published value says all that one would.
//
// An entry that has been registered is never freed, so reads are safe at exit.
class Entry {
 public:
  // The name must live as long as the entry.
  Entry(std::string_view option_name, const Handle& first_handle,
        const Adoption* flag = nullptr)
      : name(option_name),
        type(*first_handle.type),
        handle(first_handle),
        adoption(flag) {}

  // The description. Any thread may use these members without a lock.

  const std::string_view name;
  const Type& type;
  const Handle& handle;  // The first one. It has the site and the arguments.
  const Adoption* const adoption;  // Null unless the option is an adopted flag.
  const uint32_t id = next_id_++;  // A small number that no other entry has.

  // True if Abseil has a flag of its own for the option, under `flag_name`.
  bool is_absl_flag(std::string_view flag_name) const {
    return adoption && adoption->flag->library().is_abseil && flag_name == name;
  }
  bool has_started() const { return id < started_ids.load(); }

  bool made_at_run_time() const { return handle.evaluate == nullptr; }
  bool evaluated() const { return evaluated_.load(std::memory_order_acquire); }
  bool initialized() const { return initialized_.load(); }

  // These are empty until the option is evaluated. A derived option's bounds
  // and check are not here, but in each Derivation.
  const Metadata& spec() const { return *spec_.load(); }
  const Limits& limits() const { return *limits_.load(); }
  std::string_view help() const { return help_; }
  Domain domain(const Derivation* derivation = nullptr) const;

  // True if the definition reads other options, and if the option is marked as
  // a secret or has had a value made from one. Neither ever becomes false
  // again.
  bool derived() const { return derived_.load(std::memory_order_relaxed); }
  bool secret() const { return spec().secret || read_secret_.load(); }
  void NoteSecretInput() ABSL_LOCKS_EXCLUDED(registry_mutex);

  // `value` must be valid for this option.
  LayerPtr MakeLayer(Origin&& origin, Value&& value, absl::Status&& error = {});

  // Returns the highest of the layers that is in force. If that is an edit, the
  // result is a new layer with all of the edits applied.
  LayerPtr Merged(const LayerStack& layers, const LayerPtr& default_layer);

  // Returns a layer for one of this option's words. A scalar has no layer of
  // its own, so it is given a new one, as an override at `site`.
  LayerPtr LayerAt(Word word, CallSite site);

  // The data, which is private to the core.

  // Makes the option evaluated. This takes over what `arguments` owns.
  void Define(Arguments& arguments, Evaluated&& result)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  // For an adopted flag. This takes over the spec and the limits.
  void ReplaceSpec(Arguments& arguments)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  // Makes an option initialized that has no state, and that its sources give
  // nothing.
  void InitializeAtDefault() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  // Returns null while the option has never been in a commit.
  const State* state_if_any() const ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
    return own_ != nullptr ? &own_->state : nullptr;
  }
  bool retired() const ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
    return own_ != nullptr && own_->state.retired;
  }

  // These need the option to be evaluated.
  const State& state() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
    return MakeOwn().state;
  }
  State CopyState() ABSL_LOCKS_EXCLUDED(registry_mutex);
  LayerPtr winner() ABSL_SHARED_LOCKS_REQUIRED(registry_mutex);

  // Grows when the state changes or the option gains a dependent, so that a
  // commit can tell that its copy is out of date.
  uint32_t revision() const ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
    return own_ != nullptr ? own_->revision : 0;
  }

  // The options whose definitions have ever read this one.
  const std::vector<Entry*>& dependents()
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
    return MakeOwn().dependents;
  }

  // Swaps `next` with the state, and publishes it. Keep `next` and the result
  // until after unlocking: they own the old layers.
  [[nodiscard]] Garbage Install(State& next)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  // The entry's place in the latest list of drafts.
  uint32_t& draft_index() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
    return MakeOwn().draft_index;
  }

 private:
  // These are here to fill a gap in the layout.
  std::atomic<bool> evaluated_{false};
  std::atomic<bool> initialized_{false};
  std::atomic<bool> derived_{false};
  std::atomic<bool> read_secret_{false};

 public:
  Published published;
  WorkLock evaluation;  // Held by the thread that first evaluates the option.

 private:
  struct Own {
    State state;
    std::vector<Entry*> dependents{};
    std::vector<Entry*> inputs{};  // Those that list this one as a dependent.
    uint32_t revision = 0;
    uint32_t draft_index = 0;
  };

  void TakeSpec(Arguments& arguments);
  Own& MakeOwn() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);
  void DependOn(const Derivation& derivation)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  static std::atomic<uint32_t> next_id_;

  std::string_view help_;
  std::atomic<const Metadata*> spec_{&NoSpec()};
  std::atomic<const Limits*> limits_{&NoLimits()};
  // A class's object, or a record's Value.
  const void* first_default_ = nullptr;
  std::unique_ptr<Own> own_ ABSL_GUARDED_BY(registry_mutex);
};

// Returns the text that may be shown: the value's, kSecretText or kErrorText.
std::string ShownText(const Layer& layer);

// The options that were secrets when they were evaluated.
std::vector<const Entry*>& SecretsLocked()
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

KNOBS_INTERNAL_END
