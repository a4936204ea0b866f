// One option in the registry: its definition, its layers and what readers see.

#ifndef KNOBS_SRC_REGISTRY_ENTRY_H_
#define KNOBS_SRC_REGISTRY_ENTRY_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "knobs/info.h"
#include "knobs/internal/description.h"
#include "knobs/internal/handle.h"
#include "knobs/internal/held.h"
#include "knobs/internal/value.h"

namespace knobs::internal {

class Subscriber;

// An immutable, conformed value, with its C++ object unless it is a scalar.
struct Box : Boxed, std::enable_shared_from_this<Box> {
  Box(const Type& value_type, Value conformed);
  Box(const Box&) = delete;
  Box& operator=(const Box&) = delete;
  ~Box();

  const Type& type;
  const Value value;
  Word word;
};
using BoxPtr = std::shared_ptr<const Box>;

inline const Box& BoxAt(Word word) {
  return static_cast<const Box&>(BoxedAt(word));
}

struct Origin {
  // As in "variable APP_N" or "code at main.cc:7".
  std::string ToString() const;

  Source source = Source::kDefault;
  std::string detail;
};

struct Layer {
  Origin origin;
  BoxPtr box;            // Null for a bad variable or default,
  absl::Status fault{};  // which this explains.
};

// All that changes about an option, and so all that a saver keeps.
struct State {
  // Adds a layer above its equals in rank, in place of the one it supersedes.
  void Put(Layer layer);

  // Removes the layer of this file or preset, or of any other kind of source.
  void Withdraw(const Origin& origin);

  const Layer* Find(Source source) const;

  // The error of a bad variable that no other layer hides.
  absl::Status Fault() const;

  // `saved`, with what the first reading of the variable has added since.
  State Rewound(State saved) const;

  // True if a source has made a difference since `saved` was copied. The first
  // reading of the variable is none.
  bool ChangedSince(const State& saved) const;

  std::vector<Layer> layers;  // Above the default, lowest rank first.
  bool env_read = false;
  bool latched = false;  // A kStartup option has been read.
};

// The words from `low` to `low + span`, which may wrap round.
struct WordRun {
  Word low;
  Word span;
};

// Entries are never freed. Once described, `about`, `variables` and
// `default_box` never change; other members that are not atomic need the
// registry's lock.
struct Entry {
  enum class Phase : uint8_t { kRegistered, kDescribing, kDescribed };

  const Domain& domain() const { return about.domain; }
  bool MadeByDefine() const { return definition.describe == nullptr; }
  Origin DefaultOrigin() const;
  Origin OriginIn(const State& from) const;  // Of the layer that wins.

  // The value that `from` gives, passing over a bad variable.
  const BoxPtr& ValueIn(const State& from) const;

  // The value behind a word of this option.
  BoxPtr BoxOf(Word value) const;

  Layer LayerOf(const Overlay& overlay) const;

  // `box` as a context or snapshot keeps it.
  Held Hold(BoxPtr box, CallSite where = {"", 0});

  // Shows `state` to readers, or sends them to the slow path while a read must
  // do more than load a value.
  void Publish();

  // The published value, without the lock and without waiting.
  BoxPtr CopyCurrent();

  Word word = 0;  // The process-wide value.
  std::string_view name;
  const Type* type = nullptr;
  Definition definition;   // Define sets only the site.
  size_t draft_index = 0;  // Where a commit last kept its next state.
  size_t id = 0;           // The index among all entries.

  std::atomic<Phase> phase{Phase::kRegistered};
  bool reading_env = false;
  bool mirrored = true;  // Handles may answer, as no thread has an override.
  std::atomic<bool> overridden{false};  // Every handle knows that they may not.
  Entry* overridden_before = nullptr;
  bool retired = false;
  std::atomic<bool> notice_given{false};
  std::atomic<bool> ready{false};  // A read needs only to load a word.
  std::atomic<uint32_t> slot{0};  // In each thread's table. Slot 0 stays empty.
  std::atomic<int> copiers{0};    // Threads inside CopyCurrent.

  std::optional<WordRun> valid_run;  // For guards; set once, if ever.

  Description about;
  std::vector<std::string> variables;  // Its own, then its aliases'.
  BoxPtr default_box;
  State state;
  BoxPtr current;  // Owns what `word` points at.
  const Handle* handles = nullptr;
  std::vector<std::shared_ptr<Subscriber>> subscribers;
};

}  // namespace knobs::internal

#endif  // KNOBS_SRC_REGISTRY_ENTRY_H_
