// The values that operators have set, and the history of those. Nothing here
// changes an option.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "knobs/dynamic.h"

KNOBS_INTERNAL_BEGIN

struct Setting {
  // This is null only in the history of an option that has become a secret.
  std::optional<std::string> text;
  std::string actor;
  std::optional<absl::Time> expires;
};

// The last is in force, and one that expires may cover one that does not. For
// an option with `.merge`, all are in force, oldest first.
using Settings = std::vector<Setting>;

struct SettingsEdit {
  std::string name;
  Settings before;
  Settings after;
};

struct HistoryEntry {
  int64_t id = 0;
  absl::Time time;
  std::string actor;
  std::string action;  // "set", "unset", "undo" or "expire".
  std::optional<int64_t> undoes;
  std::vector<SettingsEdit> edits;
};

struct LiveState {
  // Each of these changes the values, and adds one entry to the history.
  void Set(const std::map<std::string, std::string>& texts,
           const std::string& actor, absl::Time now,
           std::optional<absl::Duration> lifetime);
  absl::Status Unset(const std::vector<std::string>& names,
                     const std::string& actor, absl::Time now);
  absl::Status Undo(const std::string& actor, absl::Time now);
  void Expire(const std::set<absl::Time>& times);

  std::set<absl::Time> ExpiryTimes() const;

  // Follows the options: gives each its own name in place of an alias, and
  // takes secrets' texts out of the history. Returns true if it took any out.
  bool FollowDefinitions();

  std::map<std::string, Settings> values;
  std::vector<HistoryEntry> history;  // Oldest first.
};

// Returns the texts that the settings of an option give it.
std::vector<std::string> TextsInForce(const std::string& name,
                                      const Settings& settings);

// Returns an entry as the API and the state file have it.
Dynamic ToDynamic(const HistoryEntry& entry);

// These write and read the state file's text.
std::string EncodeLiveState(const LiveState& state);
absl::StatusOr<LiveState> DecodeLiveState(std::string_view text);

KNOBS_INTERNAL_END
