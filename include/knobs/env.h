// Reads one environment variable by the text rules of options, without defining
// an option.
//
//   absl::StatusOr<int> rank = knobs::GetEnv<int>("RANK", 0);

#pragma once

#include <string_view>
#include <type_traits>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "knobs/internal/codec.h"

KNOBS_INTERNAL_BEGIN_PUBLIC
namespace internal {
absl::StatusOr<Value> GetEnvValue(std::string_view variable, const Type& type,
                                  const Value& fallback);
}  // namespace internal

// The value of `variable` now, or `fallback` if it is unset. An empty variable
// counts as unset, except for strings, lists, maps and optionals. Bad text is
// an InvalidArgument error that names the variable.
template <typename T, typename V = T, internal::IfRightKind<V, T> = 0>
absl::StatusOr<T> GetEnv(std::string_view variable, const V& fallback) {
  using Item = internal::ItemOf<T>;
  static_assert(!std::is_enum_v<Item> ||
                    std::is_same_v<Item, absl::LogSeverity> ||
                    internal::kHasFlagText<Item>,
                "knobs: GetEnv of an enum needs AbslParseFlag for its names");
  const absl::StatusOr<internal::Value> value = internal::GetEnvValue(
      variable, internal::kType<T>, internal::Encode(fallback));
  if (!value.ok()) return value.status();
  return internal::Decode<T>(*value);
}

KNOBS_INTERNAL_END_PUBLIC
