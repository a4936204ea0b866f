// Describes a struct, so that named values can be checked into it.
//
//   const auto schema = knobs::Schema<GpuOptions>().Field(
//       "fraction", &GpuOptions::fraction, "help", {.min = 0, .max = 1});
//   absl::StatusOr<GpuOptions> options = schema.Parse({{"fraction", 0.5}});
//
// A struct that has this function in its namespace is a *record*, and can be
// the type of an option, an item or a field. It is called once.
//
//   inline knobs::Schema<Listener> KnobsSchema(const Listener*) {
//     return knobs::Schema<Listener>().Field("port", &Listener::port, "help");
//   }

#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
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
  bool secret = false;  // An option that holds this field is a secret.
};

// Const members are thread-safe.
template <typename Struct>
class Schema {
 public:
  // Returns a copy of the schema with one more field, of any type that an
  // option may have. Its default is what a new struct has at the time of the
  // parse; a default that the spec refuses makes the field required. Parsing
  // reports an invalid or repeated field.
  template <typename T, typename Base>
  [[nodiscard]] Schema Field(
      std::string_view name, T Base::* member, std::string_view help,
      const std::enable_if_t<std::is_base_of_v<Base, Struct>, FieldSpec<T>>&
          spec = {}) const {
    internal::Field field = {
        std::string(name), std::string(help), &internal::kType<T>,
        [member](const void* object) {
          return internal::Encode(static_cast<const Struct*>(object)->*member);
        },
        [member](const internal::Value& value, void* object) {
          static_cast<Struct*>(object)->*member = internal::Decode<T>(value);
        }};
    internal::CopyLimits<T>({spec.min, spec.max, spec.choices, spec.check},
                            field.limits);
    field.secret = spec.secret;
    Schema extended = *this;
    extended.rep_.Add(std::move(field));
    return extended;
  }

  // Returns a copy of the schema that skips the names that it does not know.
  [[nodiscard]] Schema IgnoreUnknown() const {
    Schema lenient = *this;
    lenient.rep_.ignore_unknown = true;
    return lenient;
  }

  // Kinds are strict: a string is not read as a number or a bool. An enum is
  // given by name, and a duration or other class as text. Names are spelt as
  // the keys of a config file are. Unknown names, repeated names and bad values
  // are all reported together.
  absl::StatusOr<Struct> Parse(const NamedValues& values) const {
    internal::Value map = internal::Value::Map();
    for (const auto& [name, value] : values)
      map.Append(internal::Access::Rep(value), name);
    return Build(map);
  }

  // The same for a Dynamic that holds a map.
  template <
      typename D,
      std::enable_if_t<internal::kIsOneOf<D, Dynamic, Dynamic::Map>, int> = 0>
  absl::StatusOr<Struct> Parse(const D& values) const {
    return Build(internal::FieldsFromDynamic(rep_, values));
  }

  // Like Parse, but takes pairs of a name and text, in braces or any container.
  template <typename Pairs = std::vector<std::pair<std::string, std::string>>>
  absl::StatusOr<Struct> ParseText(const Pairs& texts) const {
    internal::Value map = internal::Value::Map();
    for (const auto& [name, text] : texts) {
      map.Append(internal::Value::Text(text), name);
    }
    return Build(map);
  }

  // Describes each field as Config::List does an option, in the order of name.
  std::vector<OptionInfo> Fields() const { return rep_.Describe(); }

  // One line for each field. For people; the format may change.
  std::string Help() const { return rep_.Help(); }

 private:
  friend internal::Access;

  absl::StatusOr<Struct> Build(const internal::Value& map) const {
    Struct object{};
    absl::Status status = rep_.Parse(map, &object);
    if (!status.ok()) return status;
    return object;
  }

  static std::shared_ptr<const void> MakeDefaults() {
    return std::shared_ptr<const Struct>(new Struct{});
  }

  internal::Fields rep_{&MakeDefaults};
};

KNOBS_INTERNAL_END_PUBLIC
