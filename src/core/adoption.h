// Keeps options in step with the flags of another library.
//
// An adopted option has layers like any other. After each commit, a callback
// writes the winner to the flag. Before each use, knobs makes a layer of
// whatever that library's parser or setter has put in the flag since.

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "core/proposal.h"
#include "knobs/internal/value.h"

KNOBS_INTERNAL_BEGIN

// A flag keeps its type if knobs can name that. Any other flag is *bare text*,
// which only the flag's own parser can check.
class ForeignFlag {
 public:
  virtual ~ForeignFlag() = default;

  virtual std::string_view name() const = 0;  // It lives for ever.
  virtual const Type& type() const = 0;

  // True once the flag has been on its library's command line.
  virtual bool given() const = 0;

  virtual Value Default() const = 0;
  virtual Value Read() const = 0;

  // Like Read, but Write restores the result exactly, whatever its text is.
  virtual Value Save() const = 0;
  virtual bool IsSaved(const Value& bare_text) const = 0;

  // Returns the value that the flag's parser would make of `text`, if any. Bare
  // text is not checked.
  virtual std::optional<Value> Parse(std::string_view text) const = 0;

  // Runs the flag's parser. An error gives its reason, which may be "".
  virtual absl::Status Check(std::string_view text) const = 0;

  // Sets the flag. This fails only if the parser refuses bare text.
  virtual bool Write(const Value& value, bool is_secret) const = 0;
};

struct FlagToAdopt {
  std::unique_ptr<const ForeignFlag> flag;
  std::string file;
  std::string help;
  Metadata spec;
};

// Adopts all of the flags that are not adopted yet, or none.
absl::Status Adopt(std::vector<FlagToAdopt> flags);

// Proposes, as a flag's, the value that the flag's own parser has just set.
// `text` is what the parser was given, unless it was called several times.
void ProposeParsedFlag(Entry& entry, std::optional<std::string_view> text,
                       const Origin& origin, Proposal& proposal);

KNOBS_INTERNAL_END
