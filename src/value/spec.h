// The two halves of a spec inside the library: its Limits and its Metadata.

#pragma once

#include <memory>

#include "absl/status/status.h"
#include "knobs/internal/limits.h"
#include "knobs/spec.h"

KNOBS_INTERNAL_BEGIN

// Those of an option that has none.
const Limits& NoLimits();
const Metadata& NoSpec();

// Returns the first choice with this value of an enum, or null.
inline const Choice* FindChoice(const Limits& limits, Word bits) {
  for (const Choice& choice : limits.choices) {
    if (choice.bits == bits) return &choice;
  }
  return nullptr;
}

// `limits` must have a check.
inline absl::Status RunCheck(const Limits& limits, const Value& valid) {
  absl::Status status;
  (*limits.check)(valid, &status);
  return status;
}

// `check` is an absl::Status(const Value&).
template <typename Fn>
std::shared_ptr<const AnyCheck> MakeCheck(const Fn& check) {
  return std::make_shared<const AnyCheck>(
      [check](const Value& valid, void* status) {
        *static_cast<absl::Status*>(status) = check(valid);
      });
}

bool HasPlainFields(const Metadata& spec, const PlainView& fields);
void CopyPlainFields(const PlainView& fields, Metadata& spec);

KNOBS_INTERNAL_END
