// The one way to change an option's state. Every source, saver and reader
// lists its edits in a Proposal, and the commit makes all of them or none. Only
// Entry::FindNoVariable changes a state with no Proposal.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/errors.h"
#include "base/variables.h"
#include "registry/observers.h"
#include "registry/replacements.h"

KNOBS_INTERNAL_BEGIN

// What a commit demands of the states that it would leave. Each level includes
// the levels above it in this list.
enum class CommitChecks : uint8_t {
  kNone,  // For savers, which restore whatever they saved.

  // The option is not retired, a latched value stays, and a lower layer that
  // comes to win passes the user's check again.
  kOptions,
  kReadable,  // No bad variable comes to win.
  kRules,     // Every rule holds.
};

struct Draft;

class Proposal {
 public:
  // Adds a layer. The commit runs the user's check on it first.
  void Put(LayerPtr layer) {
    steps_.emplace_back(&layer->entry).layer = std::move(layer);
  }

  // Adds an edit, `void edit(State&)`, which changes a copy of the option's
  // state. An edit may run the user's code, and may be run more than once. The
  // entry must have its definition.
  void Add(Entry& entry, std::function<void(State&)> edit) {
    steps_.emplace_back(&entry).edit = std::move(edit);
  }

  void Reserve(size_t steps) { steps_.reserve(steps_.size() + steps); }

  // Withdraws what a named source gave to any option, in this proposal too.
  // Call this before putting that source's layers.
  void Replace(const Origin& source, const Replacement& how = {}) {
    replacements_.Add(source, how, steps_.size());
  }

  // If what a source read before the commit may be older than what is in force,
  // the commit fails as outdated. Its caller then starts again.
  void MarkOutdated() { outdated_ = true; }
  bool outdated() const { return outdated_; }

  // Names who asked for the changes.
  void By(std::string actor) { actor_ = std::move(actor); }

  // Makes the commit fail, unless `error` is OK.
  void Fail(const absl::Status& error) { errors_.Add(error); }
  Errors& errors() { return errors_; }

  // Serves the first readings that this proposal needs.
  Variables& variables() { return variables_; }

  // Makes the changes and then calls the callbacks. This is refused inside the
  // user's defaults, parsers, checks and rules.
  absl::Status Commit(CommitChecks checks = CommitChecks::kRules)
      ABSL_LOCKS_EXCLUDED(commit_mutex, registry_mutex);

  // Commit, for reloads and providers. An option whose latched value would
  // change is held back. A value that its source gave before is not checked
  // again unless it comes to win, because a check may read other options. An
  // option whose layers say the same as before is not touched.
  absl::StatusOr<Committed> CommitWhileRunning()
      ABSL_LOCKS_EXCLUDED(commit_mutex, registry_mutex);

  // Returns what Commit would do, and changes nothing.
  absl::StatusOr<Committed> Preview()
      ABSL_LOCKS_EXCLUDED(commit_mutex, registry_mutex);

  // Commits one edit that a read needs, such as reading the variable for the
  // first time. That is not a change, so nothing is checked, no callback is
  // called, and the read does not wait for writers.
  void CommitForReader() ABSL_LOCKS_EXCLUDED(registry_mutex);

 private:
  struct Step {
    explicit Step(Entry* option) : entry(option) {}

    Entry* entry;
    LayerPtr layer;  // Either this or `edit` is set.
    std::function<void(State&)> edit;
    size_t draft = 0;  // The entry's index in the Drafts.
  };

  enum class Mode : uint8_t { kCommit, kWhileRunning, kPreview };

  absl::StatusOr<Committed> Run(Mode mode, CommitChecks checks);

  // Copies the options' states and runs the edits on the copies.
  void MakeDrafts(absl::InlinedVector<Draft, 1>& drafts);
  void PutInDraft(const LayerPtr& layer, size_t step, Draft& draft);

  // `commit` is null for a reader.
  bool TryInstall(absl::InlinedVector<Draft, 1>& drafts,
                  const Committed* commit);

  absl::InlinedVector<Step, 1> steps_;
  Replacements replacements_;
  std::string actor_;
  Mode mode_ = Mode::kCommit;
  bool outdated_ = false;
  Errors errors_;
  Variables variables_;
};

KNOBS_INTERNAL_END
