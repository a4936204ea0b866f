// The one set of rules for keys. Every format, preset and provider turns its
// keys into values here. Those that name no option may be kept for the options
// that are defined later.

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "absl/status/statusor.h"
#include "base/errors.h"
#include "core/content.h"
#include "option/entry.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN

struct Key {
  std::string_view path;  // As it is written, with "." between nested keys.
  int line = 0;
  bool may_be_secret = false;  // If it names no option, it is not shown.
  std::string_view field{};    // For kField, the path within the key's value.
};

// What a key has to match: an option's name, its environment variable, or a
// field of its record.
enum class KeyKind : uint8_t { kName, kVariable, kField };

class KeyLoader;

// Gives a skipped key's value to the option that has since taken its name.
using TakeLater = std::function<void(Entry&, Key, KeyLoader&)>;

// It can be copied and moved, but not copy-assigned, because an origin cannot.
class SkippedKeys {
 public:
  static constexpr size_t kMostListed = 10'000;

  struct Skipped {
    std::string path;
    KeyKind kind;
    Origin origin;
    TakeLater take;  // If this is null, the source must be read again.
    uint64_t order;
    bool may_be_secret;
    bool taken = false;
  };

  // Loads the whole source again. Without this, every key needs a `take`.
  std::function<void(KeyLoader&)> read_again;

  bool empty() const { return by_name_.empty(); }
  void Add(Key key, KeyKind kind, Origin origin, TakeLater take);
  void Merge(const SkippedKeys& newer);
  bool Erase(std::string_view path);  // With its fields.

  // Returns the keys that match an option, which no longer count as ignored. If
  // they cannot tell its value, the result has `read_again` instead.
  struct Claimed {
    bool empty() const { return keys.empty() && !read_again; }

    std::vector<Skipped> keys;
    std::function<void(KeyLoader&)> read_again;
  };
  Claimed Claim(const Entry& entry);

  // Returns up to 10,000 of the keys that no option has claimed, in order. Give
  // each to WithoutSecret before showing it.
  std::vector<std::string> Paths() const;

  // Warns of each key that is one typo from an option's.
  void WarnOfTypos() const;

 private:
  std::multimap<std::string, Skipped> by_name_;
  uint64_t added_ = 0;
  bool is_incomplete_ = false;  // There were too many keys to keep.
};

TakeLater TakeTextLater(std::string_view text);

// What a source gives.
struct SourceValues {
  std::vector<LayerPtr> layers;
  SkippedKeys skipped;
};

// Like ValidateFrom, for input that may be an edit, or have run on into a
// secret.
absl::StatusOr<Value> ValidateOutside(const Domain& domain, Input input,
                                      const Origin& origin, UserCheck check);

// The same for a source, without the user's check. It warns of what is
// deprecated.
absl::StatusOr<Value> ValidateGiven(Entry& entry, const Input& input,
                                    const Origin& origin);

class KeyLoader {
 public:
  // Each value's origin is `source` with the key's path and line. With `only`,
  // the loader passes over every other option's keys, and evaluates none.
  KeyLoader(Origin source, UnknownKeys unknown, SourceValues& out,
            Errors& errors, Entry* only = nullptr)
      : source_(std::move(source)),
        unknown_(unknown),
        out_(out),
        errors_(errors),
        only_(only) {}

  // Returns the option that a key names, or null.
  Entry* Find(std::string_view path) const;

  // Returns the options that the keys may be for.
  std::vector<Entry*> Options() const;

  // True if an option's name continues `path`, as app_port does "app".
  bool IsSection(std::string_view path);

  // The next keys have this file or actor. A key of another file of a directory
  // may repeat an earlier one.
  void MoveTo(std::shared_ptr<const OriginDetails> details);

  // For a value that several keys make together: returns one key's part of it,
  // or else adds an error.
  std::optional<Value> Validate(Entry& entry, Key key, Input input);

  // Takes a value, unless another key has given the option one.
  void Take(Entry& entry, Key key, Input input);

  // Takes value text for the option that the key names, if there is one.
  void TakeText(Key key, std::string_view text);

  // Follows TakeText of the same key. With `.merge`, the edits add up.
  void TakeTextAgain(Key key, std::string_view text);

  // Refuses or skips a key that names no option. A variable is always skipped.
  void Unknown(Key key, TakeLater take, KeyKind kind = KeyKind::kName);

  // Refuses the key of `entry`, which may be null. The text follows the key's
  // origin and a colon.
  void Refuse(const Entry* entry, Key key, std::string_view why);

  const Origin& source() const { return source_; }
  SourceValues& out() { return out_; }
  Errors& errors() { return errors_; }

 private:
  Origin OriginOf(Key key, bool show_path = true) const;
  void SkipUnknownFields(const Entry& entry, Key key, Faults& unknown);
  bool ShouldWarn();

  Origin source_;
  const UnknownKeys unknown_;
  SourceValues& out_;
  Errors& errors_;
  Entry* const only_;
  Tally tally_ = {0, unknown_ != UnknownKeys::kRefuse};
  Tally parts_tally_ = tally_;  // Take counts those items again.
  size_t warnings_left_ = 20;

  // The last option, if it is a secret map. An unknown key after it may be one
  // of its own, at the wrong indent.
  const Entry* secret_map_ = nullptr;

  std::map<const Entry*, Value> merged_;  // So far, for options with `.merge`.
  std::vector<bool> seen_;                // By entry id.
  std::optional<std::unordered_set<std::string>> sections_;  // Their letters.
};

// Returns the error for a name that no option has. Once `errors` is full, a
// suggestion would be made only to be dropped.
absl::Status UnknownKey(std::string_view name, const Origin& origin,
                        const Errors& errors, bool may_be_secret = false);

KNOBS_INTERNAL_END
