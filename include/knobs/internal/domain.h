// The types of a spec's `.min`, `.max` and `.choices`, and the erased form of
// everything that restricts a value.

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "knobs/internal/codec.h"

KNOBS_INTERNAL_BEGIN

template <typename T>
struct Bound {
  Bound() = default;
  template <typename V,
            std::enable_if_t<
                IsRightKind<V, ItemOf<T>>() && kIsOrdered<ItemOf<T>>, int> = 0>
  Bound(const V& bound)  // NOLINT(google-explicit-constructor)
      : value(internal::Encode(bound)) {}

  Value value;
};

struct OnlyStringsAndEnumsHaveChoices {};

template <typename T>
using Choices = std::conditional_t<
    std::is_enum_v<ItemOf<T>>, std::vector<std::pair<std::string, ItemOf<T>>>,
    std::conditional_t<std::is_same_v<ItemOf<T>, std::string>,
                       std::vector<std::string>,
                       OnlyStringsAndEnumsHaveChoices>>;

struct Choice {
  std::string name;
  Word bits = 0;  // An enum's value.
};

// The values that an option, or a field of a schema, may take.
struct Domain {
  void SetBounds(const Value& low, const Value& high);
  void AddChoice(std::string_view choice_name, Word bits);

  // Returns the first choice with this value of an enum, or null.
  const Choice* FindChoice(Word bits) const;

  const Type* type = nullptr;
  std::string_view name{};  // What errors call the option or field.
  std::shared_ptr<const Value> min{};
  std::shared_ptr<const Value> max{};

  // A class's default. Its parser starts from a copy of this, as in Abseil.
  std::shared_ptr<const void> default_object{};

  std::vector<Choice> choices{};
  bool secret = false;
  std::function<absl::Status(const Value&)> check{};
};

// `spec` is a Spec<T> or a FieldSpec<T>.
template <typename T, typename AnySpec>
void FillDomain(const AnySpec& spec, Domain& domain) {
  domain.type = &kType<T>;
  domain.SetBounds(spec.min.value, spec.max.value);
  if constexpr (std::is_enum_v<ItemOf<T>>) {
    for (const auto& [name, number] : spec.choices) {
      domain.AddChoice(name, internal::ToWord(number));
    }
  } else if constexpr (std::is_same_v<ItemOf<T>, std::string>) {
    for (const std::string& name : spec.choices) domain.AddChoice(name, 0);
  }
  if (spec.check) {
    domain.check = [check = spec.check](const Value& value) {
      return check(Decode<T>(value));
    };
  }
}

KNOBS_INTERNAL_END
