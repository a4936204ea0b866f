// The record of each named source: a preset, a config file or directory, a
// secret file, a provider or a variable of flags. Its values are layers in the
// options' own states.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/time/time.h"
#include "core/content.h"
#include "core/keys.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

struct SourceRecord {
  struct ById {
    bool operator()(const Entry* a, const Entry* b) const {
      return a->id < b->id;
    }
  };

  // Content that is not in force, and is tried again after each commit.
  struct Refused {
    ContentPtr content;
    absl::Status error;

    // Content with a bad key or value can only be helped by a new option. This
    // is then the number of options that it was last tried with.
    std::optional<size_t> bad_with_options{};
  };

  // Takes out of `refused` what `newer` replaces.
  void Supersede(const Content& newer);

  void NoteChange();  // Starts the next generation.

  // Makes whatever was read or prepared for the source so far out of date.
  void Revise();

  const OriginKind* kind = nullptr;
  uint64_t place = 0;  // Among sources of one rank, the later place wins.
  uint64_t revision = 0;
  uint64_t generation = 0;
  absl::Time changed_at = absl::InfinitePast();
  absl::Time loaded_at = absl::InfinitePast();

  std::set<Entry*, ById> entries;  // Each option that it has given a value.
  SkippedKeys skipped;
  std::optional<FileState> file;  // For a file that can be read again.
  std::vector<Refused> refused;   // Oldest first. No two have the same key.
  absl::Status store_error;       // From SetStoreError.
};

// A source is known by the label of its kind and its name.
using SourceKey = std::pair<std::string_view, std::string>;
inline SourceKey KeyOf(const Origin& source) {
  return {source.kind.label, source.name};
}

// registry_mutex guards the table and its records.
class SourceTable {
 public:
  struct Hash {
    size_t operator()(const SourceKey& key) const {
      return std::hash<std::string>()(key.second);
    }
  };
  using Records = std::unordered_map<SourceKey, SourceRecord, Hash>;

  static SourceTable& Get() ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

  const Records& records() const { return records_; }
  SourceRecord* Find(const Origin& source);

  // Returns 0 if there is no such source.
  uint64_t RevisionOf(const Origin& source) const;

  // Returns a place after all those in use.
  uint64_t NextPlace() { return ++last_place_; }

  // Changes a record, which this makes if there is none, or erases it.
  void Edit(const Origin& source, absl::FunctionRef<void(SourceRecord&)> edit);
  void Erase(const Origin& source);

  // Swaps in the records that a saver kept.
  void Restore(Records& saved);

  // Moves a secret from the record of one secret file to that of another, as
  // its layer from the environment changes. Either layer may be null.
  void FollowSecretFile(Entry& entry, const LayerPtr& before,
                        const LayerPtr& after);

  // The sources that have skipped keys, and those with refused content. These
  // indexes keep a commit's cost apart from the number of sources.
  const std::set<SourceKey>& skipping() const { return skipping_; }
  const std::set<SourceKey>& refused() const { return refused_; }

  // Grows whenever the skipped keys may have changed.
  uint64_t skipped_version() const { return skipped_version_; }

 private:
  void Index(const SourceKey& key, const SourceRecord* record);

  Records records_;
  std::set<SourceKey> skipping_;
  std::set<SourceKey> refused_;
  uint64_t last_place_ = 0;
  uint64_t skipped_version_ = 0;
};

// True if some source has refused content. This takes no lock.
bool AnySourceIsRefused();

// Returns the error of a value that a source gave before its option was
// defined, or of a secret file that was bad from the start.
absl::Status FindBadValueLocked(const SourceKey& key,
                                const SourceRecord& record)
    ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex);

KNOBS_INTERNAL_END
