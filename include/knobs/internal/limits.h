// The bounds, choices and check of an option or a field, with their types
// erased.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "knobs/internal/spec_view.h"

KNOBS_INTERNAL_BEGIN

// A plain number is kept as its kind and bits, which allocates nothing.
struct AnyBound {
  static AnyBound Of(const Value& given);

  explicit operator bool() const { return kind != Kind::kNull; }
  Value operator*() const;

  Kind kind = Kind::kNull;
  Word bits = 0;
  std::shared_ptr<const Value> value{};  // For a quantity or a class.
};

struct Choice {
  bool operator==(const Choice& other) const {
    return name == other.name && bits == other.bits;
  }

  std::string name;
  Word bits = 0;  // An enum's value.
};

struct Limits {
  AnyBound min;
  AnyBound max;
  std::vector<Choice> choices;
  std::shared_ptr<const AnyCheck> check;
};

KNOBS_INTERNAL_END
