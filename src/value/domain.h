// Deciding whether a value belongs to a domain.

#ifndef KNOBS_SRC_VALUE_DOMAIN_H_
#define KNOBS_SRC_VALUE_DOMAIN_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "knobs/internal/limits.h"
#include "knobs/internal/value.h"

namespace knobs::internal {

// Checks and conforms the bounds and choices of a new domain.
absl::Status FinishDomain(Domain& domain, const Value& default_value);

// Converts `value` to exactly the domain's type. Numbers are range-checked, and
// a string is read as a choice, an enum's name or a class's text. Any other
// change of kind is refused.
absl::StatusOr<Value> Conform(const Domain& domain, const Value& value);
absl::StatusOr<Value> ConformItem(const Domain& domain, const Value& value);

// True if one of an enum's choices has this value.
bool IsChoice(const Domain& domain, Word bits);

// Checks the bounds of a conformed value. Allocates only on failure.
absl::Status CheckBounds(const Domain& domain, const Value& value);

// What a source gave: text to parse, or a value to conform. It borrows either.
class Input {
 public:
  static Input Text(std::string_view text) { return {nullptr, text}; }
  static Input Of(const Value& value) { return {&value, {}}; }

  // Everything but the domain's `check`, which is the user's code.
  absl::StatusOr<Value> Accept(const Domain& domain) const;

  // The error for refusing this input from `origin`, with the code of `reason`.
  absl::Status Refuse(std::string_view subject, const Domain& domain,
                      std::string_view origin,
                      const absl::Status& reason) const;

 private:
  Input(const Value* value, std::string_view text)
      : value_(value), text_(text) {}

  const Value* value_;
  std::string_view text_;
};

}  // namespace knobs::internal

#endif  // KNOBS_SRC_VALUE_DOMAIN_H_
