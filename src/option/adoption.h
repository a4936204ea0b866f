// The link between an option and the flag of another library that it adopts.

#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "option/state.h"

KNOBS_INTERNAL_BEGIN

struct FlagLibrary {
  const char* noun;    // What messages call one of its flags.
  const char* setter;  // The origin of a value that the program wrote.

  // Abseil can check a value without setting it, so its flags are written after
  // each commit. Other flags are written before it; see core/trial.h.
  bool is_abseil;

  // For those others. Destroying the result restores every flag.
  std::shared_ptr<void> (*save_all)() = nullptr;
};

// What an adapter knows of one flag. A flag keeps its type if knobs can name
// that. Any other flag is *bare text*, which only its own parser can check.
class ForeignFlag {
 public:
  virtual ~ForeignFlag() = default;

  virtual const FlagLibrary& library() const = 0;
  virtual std::string_view name() const = 0;  // It lives as long as this does.
  virtual std::string file() const = 0;
  virtual std::optional<std::string> help() const = 0;  // None if stripped.
  virtual const Type& type() const = 0;

  // True once the flag has been on its library's command line.
  virtual bool given() const = 0;

  // True if the library says that nothing has set the flag.
  virtual bool is_default() const { return false; }

  // True if the library said otherwise when the flag was adopted.
  virtual bool was_set() const { return false; }

  virtual Value Default() const = 0;
  virtual Value Read() const = 0;

  // Returns the value that the flag's parser would make of `text`, if any. Bare
  // text is not checked.
  virtual std::optional<Value> Parse(std::string_view text) const = 0;

  // Sets the flag. This fails only if the parser refuses bare text.
  virtual bool Write(const Value& value, bool is_secret) const = 0;

  // For bare text.

  // Like Read, but Write restores the result exactly, whatever its text is.
  virtual Value Save() const { return Read(); }
  virtual bool IsSaved(const Value& /*bare_text*/) const { return false; }

  // Runs the flag's parser. An error gives its reason, which may be "".
  virtual absl::Status Check(std::string_view /*text*/) const { return {}; }

  // For validators.

  virtual bool has_validator() const { return false; }

  // True if there is a validator that no parser has run on the default. This
  // does not call the library.
  virtual bool has_unchecked_default() const { return false; }

  // Sets the flag, or only its default, unless its validator refuses.
  virtual bool TrySet(const Value& /*value*/, bool /*as_default*/) const {
    return false;
  }
};

// An adopted option has layers like any other, and knobs writes the winner to
// the flag. Before each use, knobs makes a layer of whatever the library's
// parser or the program has put in the flag since.
class Adoption {
 public:
  Adoption(std::unique_ptr<const ForeignFlag> adopted, std::string_view prefix)
      : flag(std::move(adopted)), env_prefix(prefix) {}

  // Nothing announces an absl::SetFlag. So this looks at the flag, and adds a
  // layer if the flag has changed since knobs last saw it.
  virtual void Follow(State& state) const = 0;

  // For an option that has no state yet: true if Follow would add no layer.
  virtual bool IsUntouched() const = 0;

  // A quicker test, after which the flag may have been given its default.
  virtual bool HasDefaultValue() const = 0;

  // Returns what the flag's own parser would make of `text`, if anything.
  virtual std::optional<Value> ParseAsFlag(std::string_view text) const = 0;

  const std::unique_ptr<const ForeignFlag> flag;
  const std::string_view env_prefix;  // Empty if the flag has no variable.

  // What the flag had when it was adopted, or null if that was its default. A
  // saver that retires the option puts this back.
  std::unique_ptr<State> at_adoption;

  mutable std::atomic<bool> has_own_spec{false};  // From Config::SetSpec.

  // This is odd while the flag has the value of a commit that may yet fail.
  mutable std::atomic<uint32_t> trials{0};

 protected:
  ~Adoption() = default;
};

// Start-up has ended for the entries whose ids are below this.
KNOBS_INTERNAL_EXPORTED extern std::atomic<uint32_t> started_ids;

KNOBS_INTERNAL_END
