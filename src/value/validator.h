// Walks a value and its type together, for Validate.

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "value/fault.h"

KNOBS_INTERNAL_BEGIN

// Each function returns nothing once it has added a fault.
class Validator {
 public:
  using Result = std::optional<Value>;

  Validator(const Input& input, Faults& faults)
      : faults_(faults),
        tally_(input.tally != nullptr ? *input.tally : own_tally_),
        strings_are_text_(input.strings_are_text || input.value == nullptr),
        may_edit_(input.may_edit) {}

  Result Visit(const Domain& domain, const Value& given);
  Result VisitText(const Domain& domain, std::string_view text);
  Result VisitRecord(const Domain& domain, const Fields& fields,
                     const Value& given);

 private:
  class Step;
  struct Members;

  Result VisitJson(const Domain& domain, std::string_view text);
  Result VisitSplit(const Domain& domain, std::string_view text);
  Result VisitItems(const Domain& domain, const Value& given);
  Result VisitSigned(const Domain& domain, const Value& given);
  Result VisitField(const Domain& domain, const Value& given);
  Result VisitItem(const Domain& domain, const Value& given);
  Result SortByKey(const Domain& domain, const Value& map, const Value& given);
  void VisitMembers(const Value& map, const std::string& prefix, Members& out);
  void AddUnknown(std::string_view key, const Members& members);

  // Counts the items of a list, map or record towards the limits.
  bool Admit(size_t large_items);

  // Returns `item` if it is within the domain's bounds.
  Result Bounded(const Domain& domain, const Input& given,
                 absl::StatusOr<Value> item);

  Fault Here(Fault fault) const;  // Adds the path and the line.
  std::nullopt_t Fail(Fault fault);

  Faults& faults_;
  Tally own_tally_;
  Tally& tally_;
  bool strings_are_text_;
  const bool may_edit_;
  const Step* step_ = nullptr;  // The innermost.
  bool is_in_text_ = false;     // Lines are then those of the text, not a file.
};

KNOBS_INTERNAL_END
