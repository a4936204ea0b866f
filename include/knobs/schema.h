// Checked options of one object, such as a plugin's create-options. A schema
// does not touch the registry.
//
//   const auto schema = knobs::Schema<GpuOptions>().Field(
//       "fraction", &GpuOptions::fraction, "help", {.min = 0, .max = 1});
//   absl::StatusOr<GpuOptions> options = schema.Parse({{"fraction", 0.5}});

#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "knobs/internal/fields.h"
#include "knobs/internal/handle.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

// A string, bool, integer, double or list of integers. Braces make a list, so
// `{1}` is a list and `1` is not.
class NamedValue {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  template <
      typename V,
      std::enable_if_t<std::is_same_v<V, bool> || internal::kIsInteger<V> ||
                           internal::kIsFloat<V> || internal::kIsStringLike<V>,
                       int> = 0>
  NamedValue(const V& value) : rep_(internal::Encode(value)) {}
  template <typename V, std::enable_if_t<internal::kIsInteger<V>, int> = 0>
  NamedValue(const std::vector<V>& list) : rep_(internal::Encode(list)) {}
  NamedValue(std::initializer_list<int64_t> list)
      : NamedValue(std::vector<int64_t>(list)) {}
  // NOLINTEND(google-explicit-constructor)

 private:
  friend internal::Access;
  internal::Value rep_;
};

using NamedValues = std::vector<std::pair<std::string, NamedValue>>;

// The members mean what they do in knobs::Spec.
template <typename T>
struct FieldSpec {
  internal::Bound<T> min{};
  internal::Bound<T> max{};
  internal::Choices<T> choices{};
  std::function<absl::Status(const T&)> check{};
};

// Const members are thread-safe.
template <typename Struct>
class Schema {
 public:
  // Returns a copy of the schema with one more field, of any type that an
  // option may have. Its default is the struct's own; a default that the spec
  // refuses makes the field required. Parsing reports an invalid or repeated
  // field.
  template <typename T, typename Base>
  [[nodiscard]] Schema Field(
      std::string_view name, T Base::* member, std::string_view help,
      const std::enable_if_t<std::is_base_of_v<Base, Struct>, FieldSpec<T>>&
          spec = {}) const {
    internal::Field field = {
        std::string(name), std::string(help),
        internal::Encode(Struct{}.*member),
        [member](const internal::Value& value, void* object) {
          static_cast<Struct*>(object)->*member = internal::Decode<T>(value);
        },
        &internal::kType<T>};
    internal::EraseLimits(spec, field.spec);
    Schema extended = *this;
    extended.fields_.Add(std::move(field));
    return extended;
  }

  // Kinds are strict: a string is not read as a number or a bool. An enum is
  // given by name, and a duration or other class as text. Unknown names,
  // repeated names and bad values are all reported together, in name order.
  absl::StatusOr<Struct> Parse(const NamedValues& values) const {
    internal::NamedInputs inputs;
    inputs.reserve(values.size());
    for (const auto& [name, value] : values) {
      inputs.emplace_back(name,
                          internal::Input::Of(internal::Access::Rep(value)));
    }
    return Build(inputs);
  }

  // Like Parse, but takes pairs of a name and text, in braces or any container.
  template <typename Pairs = std::vector<std::pair<std::string, std::string>>>
  absl::StatusOr<Struct> ParseText(const Pairs& texts) const {
    internal::NamedInputs inputs;
    inputs.reserve(std::size(texts));
    for (const auto& [name, text] : texts) {
      inputs.emplace_back(name, internal::Input::Text(text));
    }
    return Build(inputs);
  }

  // One line for each field. For people; the format may change.
  std::string Help() const { return fields_.Help(); }

 private:
  absl::StatusOr<Struct> Build(const internal::NamedInputs& inputs) const {
    Struct object{};
    absl::Status status = fields_.Assign(inputs, &object);
    if (!status.ok()) return status;
    return object;
  }

  internal::Fields fields_;
};

KNOBS_INTERNAL_END_PUBLIC
