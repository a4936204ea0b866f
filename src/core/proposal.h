// The edits of one commit. Every source and saver lists its edits in a
// Proposal, and the commit makes all of them or none.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "base/errors.h"
#include "base/variables.h"
#include "core/content.h"
#include "core/keys.h"
#include "core/observers.h"

KNOBS_INTERNAL_BEGIN

struct Draft;
class Drafts;

enum class CommitMode : uint8_t {
  // Checks and rules must hold, no bad value may come to win, and a frozen
  // option must keep its value.
  kChange,
  kPreview,  // The same, but it changes nothing.

  // For reloads and providers. A frozen option's new value is held back, and a
  // value that its source gave before is not checked again.
  kUpdate,
  kPreviewUpdate,  // The same, but it changes nothing.

  // For one of several steps, as when Abseil sets flags one by one. Rules, and
  // bounds that follow other options, may be broken until the last.
  kStep,
  kRestore,  // For savers. Nothing is checked.
};

// What a proposal does to one named source.
struct SourceUpdate {
  enum class Action : uint8_t { kReplace, kAmend, kWithdraw };

  Origin source;
  Action action;
  bool existed;             // The source had a record when the update began.
  bool keeps_place = true;  // If false, it becomes the latest of its rank.
  SourceValues values{};
  std::vector<std::string> removed{};  // For kAmend: keys that go first.
  std::optional<FileState> file{};
};

// Returns the error for a required option that has no value.
absl::Status MissingRequired(const Entry& entry);

class Proposal {
 public:
  // Validates `input`, and adds it as a layer, or else makes the commit fail.
  // An origin that is named must be that of the last Update of its source.
  void Put(Entry& entry, const Input& input, Origin&& origin);
  void Put(std::string_view name, const Input& input, Origin&& origin);

  // Like Put, but does nothing unless the option has its default.
  void PutIfDefault(Entry& entry, const Input& input, Origin&& origin);

  // Returns the option with this name, or null after making the commit fail.
  Entry* Find(std::string_view name, const Origin& origin);

  // Changes a named source. Add the keys to the result with a KeyLoader. Call
  // this before reading the source's content: if another commit changes the
  // source first, the proposal is outdated.
  SourceUpdate& Update(Origin source, SourceUpdate::Action action);

  // Proposes `content`, unless the source no longer has this revision. The
  // commit drops the source's refused content that this replaces.
  void Offer(const Origin& source, uint64_t revision, ContentPtr content);

  std::list<SourceUpdate>& updates() { return updates_; }

  void Reserve(size_t puts) { changes_.reserve(changes_.size() + puts); }

  // Names who asked for the changes.
  void By(std::string_view actor);

  // Makes the commit fail, unless `error` is OK.
  void Fail(const absl::Status& error) { errors_.Add(error); }
  Errors& errors() { return errors_; }

  // The rest is for the core.

  // These run in the commit, perhaps more than once. The first edits a draft,
  // and the second tests it once it is settled. The option must be evaluated.
  using Step = std::function<absl::Status(Draft&)>;
  void Edit(Entry& entry, Step edit);
  void Verify(Entry& entry, Step test);

  // Makes the commit end start-up for the entries whose ids are below `ids`.
  void EndStartUp(uint32_t ids) { started_ids_ = ids; }

  Variables& variables() { return variables_; }

  // Makes the changes and then calls the callbacks. Returns nothing if the
  // proposal is outdated. This is refused inside the user's defaults, parsers,
  // checks and rules.
  std::optional<absl::Status> TryCommit(CommitMode mode)
      ABSL_LOCKS_EXCLUDED(commit_mutex, registry_mutex);

  // What TryCommit changed, or for a preview what it would change.
  const Committed& committed() const { return commit_; }

  // Adds the ignored and hidden names to `outcome`, and for a preview updates
  // `needs_restart`, which must have the names that are held back now.
  void Complete(Outcome& outcome) const;

 private:
  struct Change {
    Entry* entry;
    LayerPtr layer;  // Either this or `step` is set.
    Step step{};
    bool is_test = false;
    size_t draft = 0;  // The entry's index in the Drafts.
  };
  struct Expected {
    Origin source;
    uint64_t revision;
    ContentPtr content{};
  };
  class Attempt;

  absl::InlinedVector<Change, 1> changes_;
  std::list<SourceUpdate> updates_;
  std::vector<Expected> expected_;
  size_t options_at_start_ = SIZE_MAX;  // The count at the first Update.
  uint32_t started_ids_ = 0;
  Committed commit_;
  std::vector<const Entry*> hidden_;  // As for Outcome::hidden.
  // For a preview: whether each option that it touches would be held back.
  std::vector<std::pair<const Entry*, bool>> held_back_;
  Errors errors_;
  Variables variables_;
};

KNOBS_INTERNAL_END
