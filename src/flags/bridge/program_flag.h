// The program's own ABSL_FLAGs, and their adoption as options.

#pragma once

#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/flags/commandlineflag.h"
#include "absl/flags/internal/flag.h"
#include "absl/status/status.h"
#include "base/text.h"
#include "core/adoption.h"
#include "knobs/internal/value.h"

KNOBS_INTERNAL_BEGIN

namespace abseil = absl::flags_internal;

// A type that both knobs and Abseil's flags can name.
struct Reflected {
  const Type* type;
  abseil::FlagOpFn ops;
  void (*construct)(const Value& value, void* out);
  Value (*encode)(const void* object);
};

// Returns null for any other type.
const Reflected* FindReflected(const Type& type);

// A program may have no RTTI, so this compares the pointers to the two objects'
// virtual functions.
inline bool SameClass(const absl::CommandLineFlag& a,
                      const absl::CommandLineFlag& b) {
  return std::memcmp(static_cast<const void*>(&a), static_cast<const void*>(&b),
                     sizeof(void*)) == 0;
}

// Returns the name of every flag that Abseil has, of whatever kind.
std::vector<std::string_view> AbseilFlagNames();

// One of the program's own ABSL_FLAGs, with its value as a Value.
class ProgramFlag final : public ForeignFlag {
 public:
  // These leave out options, retired flags and other kinds of CommandLineFlag.
  static std::vector<ProgramFlag> All();
  static std::optional<ProgramFlag> Find(std::string_view name);

  const absl::CommandLineFlag& handle() const { return *flag_; }
  bool is_bare_text() const { return reflected_ == nullptr; }
  bool is_abseils_own() const;
  bool help_is_stripped() const;

  std::string_view name() const override { return ToStd(flag_->Name()); }
  const FlagLibrary& library() const override;
  std::string file() const override { return flag_->Filename(); }
  std::optional<std::string> help() const override;
  const Type& type() const override;
  bool given() const override;
  Value Default() const override;
  Value Read() const override;
  Value Save() const override;
  bool IsSaved(const Value& bare_text) const override;
  std::optional<Value> Parse(std::string_view text) const override;
  absl::Status Check(std::string_view text) const override;

  // This calls the flag's OnUpdate. Abseil logs the value when it restores a
  // saved one, so a secret is always set by its text.
  bool Write(const Value& value, bool is_secret) const override;

 private:
  explicit ProgramFlag(absl::CommandLineFlag& flag);

  absl::CommandLineFlag* flag_;
  const Reflected* reflected_ = nullptr;
};

KNOBS_INTERNAL_END
