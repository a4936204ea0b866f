// One option, as the compiled library sees it.

#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>

#include "base/locks.h"
#include "base/turn.h"
#include "knobs/internal/definition.h"
#include "option/adoption.h"
#include "option/published.h"
#include "option/state.h"

KNOBS_INTERNAL_BEGIN

// An entry has four parts, and each is touched in one way:
//
//   identity     Constant.
//   definition   Immutable. Replaced only if an option that it read changes.
//   state        Replaced by commits, under registry_mutex.
//   published    Follows the state, for readers that take no lock.
//
// Most options are never set, so an entry starts small. It has no state of its
// own until it is evaluated or drafted, and a plain option has only its
// literals until something asks for its definition.
//
// An entry that has been registered is never freed, so reads are safe at exit.
class Entry {
 public:
  // The texts must live as long as the entry.
  Entry(std::string_view option_name, const Handle& first_handle,
        Literals if_plain = {}, const Adoption* flag = nullptr)
      : name(option_name),
        type(*first_handle.type),
        handle(first_handle),
        adoption(flag),
        literals_(if_plain) {}
  ~Entry() { delete definition_.load(); }

  const std::string_view name;
  const Type& type;
  const Handle& handle;  // The first one. It has the site and the arguments.
  const Adoption* const adoption;  // Null unless the option is an ABSL_FLAG.

  bool made_at_run_time() const { return handle.evaluate == nullptr; }

  // True if the option is kept as its literals. See docs/architecture.md.
  bool is_plain() const { return literals_.help != nullptr; }

  // Any other KNOBS_OPTION has no definition until its first use.
  bool has_definition() const {
    return is_plain() || definition_.load() != nullptr;
  }
  const Definition& definition() const {
    const Definition* made = definition_.load();
    return ABSL_PREDICT_TRUE(made != nullptr) ? *made : DefineFromLiterals();
  }
  const Domain& domain() const { return definition().domain; }
  void SetDefinition(std::unique_ptr<Definition> complete) {
    complete->replaced = definition_.load();
    if (complete->domain.secret) published.MarkSecret();
    definition_.store(complete.release(), std::memory_order_release);
  }

  // These spare a plain option from making its definition, which allocates.
  const SpecTexts& texts() const {
    return is_plain() ? Definition::NoTexts() : definition().texts();
  }
  bool hidden() const { return !is_plain() && definition().hidden; }
  bool in_fingerprint() const {
    return !is_plain() && definition().in_fingerprint;
  }
  bool secret() const { return !is_plain() && domain().secret; }

  const State& state() const ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
    return own_ != nullptr ? own_->state : EmptyState(found_no_variable_);
  }
  // True if the option has its definition and is not retired.
  bool in_use() const ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
    return has_definition() && !(own_ != nullptr && own_->state.retired);
  }
  State CopyState() const ABSL_LOCKS_EXCLUDED(registry_mutex) {
    const MutexLock lock(registry_mutex);
    return state();
  }

  // Grows with each Install, so a commit can tell that its copy is out of date.
  uint32_t revision() const ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
    return own_ != nullptr ? own_->revision : 0;
  }

  // Swaps `next` with the state, and publishes it. Only Proposal calls this,
  // once the option is in use. Keep `next` and the result until after
  // unlocking: they own the old layers.
  [[nodiscard]] Garbage Install(State& next)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  // True if nothing has read the option's variable or begun to change it.
  bool untouched() const ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
    return own_ == nullptr && !found_no_variable_;
  }

  // Stands for the first reading of a plain, untouched option whose variable is
  // not set. A scalar is then ready. Any other type has no layer to publish
  // yet, and awaits_install() until its next commit.
  void FindNoVariable() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);
  bool awaits_install() const ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
    return found_no_variable_ && revision() == 0 && !IsScalar(type);
  }

  // True if FindNoVariable is all that has happened to the option.
  bool only_found_no_variable() const
      ABSL_SHARED_LOCKS_REQUIRED(registry_mutex) {
    return own_ == nullptr && found_no_variable_;
  }

  // Returns the layer that wins in `from`, which may be the default.
  const LayerPtr& Winner(const State& from) const {
    return from.held ? from.held : Highest(from);
  }

  // Returns the layer that would win after a restart.
  const LayerPtr& Highest(const State& from) const {
    return from.layers.empty() ? definition().default_layer : from.layers.top();
  }

  // Returns the layer that another option's default reads. The program may see
  // only one value of a kStartup option, so for one of those it is the winner.
  const LayerPtr& SeenByDefaults(const State& from) const;

  // `value` must be valid for this option.
  LayerPtr MakeLayer(Origin&& origin, Value&& value, absl::Status&& error = {});

  // Returns a layer for one of this option's words. A scalar has no layer of
  // its own, so it is given a new one, as an override at `site`.
  LayerPtr LayerAt(Word word, CallSite site);

  // The entry's place in the latest list of drafts. Only proposal.cc uses
  // this.
  uint32_t& draft_index() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
    return MakeOwn().draft_index;
  }

  // The turn to evaluate the definition. Only evaluation.cc uses this.
  Turn& evaluation() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
    return MakeOwn().evaluation;
  }

  Published published;

  const uint32_t id = next_id_++;  // A small number that no other entry has.

 private:
  // This is allocated when the option is first evaluated or drafted.
  struct Own {
    State state;
    Turn evaluation{};
    uint32_t revision = 0;
    uint32_t draft_index = 0;
  };

  Own& MakeOwn() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
    if (own_ == nullptr) own_ = std::make_unique<Own>(Own{state()});
    return *own_;
  }
  static const State& EmptyState(bool env_read)
      ABSL_SHARED_LOCKS_REQUIRED(registry_mutex);
  ABSL_ATTRIBUTE_NOINLINE const Definition& DefineFromLiterals() const;

  static std::atomic<uint32_t> next_id_;

  bool found_no_variable_ ABSL_GUARDED_BY(registry_mutex) = false;
  const Literals literals_;
  mutable std::atomic<const Definition*> definition_{nullptr};
  std::unique_ptr<Own> own_ ABSL_GUARDED_BY(registry_mutex);
};

KNOBS_INTERNAL_END
