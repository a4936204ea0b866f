// The flagfile lines that ParseKnownFlags has taken already.
//
// It returns --flagfile for the next parser, and that may be one of knobs', as
// after a plugin has loaded. The lines that were taken must not then replace
// the flags that came after them, which are no longer among the arguments.

#pragma once

#include <set>
#include <string>
#include <vector>

#include "flags/arguments.h"

KNOBS_INTERNAL_BEGIN

class TakenLines {
 public:
  // There are none unless `argv` is what ParseKnownFlags last returned.
  explicit TakenLines(absl::Span<const char* const> argv);

  bool empty() const { return lines_.empty(); }

  // True if the token's line was taken, and its flag has not been reset since.
  bool Has(const Token& token) const;

 private:
  std::set<std::string> lines_;
};

// Records that the lines of `taken` were taken, and `rest` was returned.
void RememberTakenLines(const std::vector<const Token*>& taken,
                        const std::vector<std::string>& rest);

KNOBS_INTERNAL_END
