// Keeps an option and an ABSL_FLAG in step.
//
// The option has layers like any other. After each commit, a callback writes
// the winner to the flag. Before each use, Follow makes a layer of whatever
// Abseil's parser or absl::SetFlag has put in the flag since.

#pragma once

#include <string>

#include "flags/bridge/program_flag.h"
#include "knobs/subscription.h"
#include "option/entry.h"

KNOBS_INTERNAL_BEGIN

class AdoptedFlag final : public Adoption {
 public:
  // `variable` is "" for none.
  AdoptedFlag(const ProgramFlag& flag, std::string variable, bool is_secret);

  Entry& entry() { return entry_; }

  // Call this once the entry is registered. It reads the variable.
  void StartWriting();

  void Follow(State& state) const override;
  std::optional<Value> ParseAsAbseil(std::string_view text) const override {
    return flag_.Parse(text);
  }

 private:
  absl::Status CheckBareText(const Value& value) const;
  void WriteWinner();

  const ProgramFlag flag_;
  const std::string file_;
  const Handle handle_;
  mutable Entry entry_;
  Subscription writer_;
};

KNOBS_INTERNAL_END
