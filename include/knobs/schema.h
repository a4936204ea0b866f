// Checked options of one object, such as a plugin's create-options. A schema
// does not touch the registry.
//
//   const auto schema = knobs::Schema<GpuOptions>().Field(
//       "fraction", &GpuOptions::fraction, "help", {.min = 0, .max = 1});
//   absl::StatusOr<GpuOptions> options = schema.Parse({{"fraction", 0.5}});

#ifndef KNOBS_SCHEMA_H_
#define KNOBS_SCHEMA_H_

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
#include "knobs/internal/codec.h"
#include "knobs/internal/fields.h"
#include "knobs/internal/handle.h"
#include "knobs/internal/limits.h"
#include "knobs/internal/traits.h"
#include "knobs/internal/value.h"

namespace knobs {

// A string, bool, integer, double or list of integers. Braces make a list, so
// `{1}` is a list and `1` is not.
class NamedValue {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  template <typename V>
    requires std::is_same_v<V, bool> || internal::Integer<V> ||
             internal::Float<V> || internal::StringLike<V>
  NamedValue(const V& value) : rep_(internal::Encode(value)) {}
  template <internal::Integer V>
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
  // A copy of the schema with one more field, of any type that an option may
  // have. Its default is the struct's own; a default that the spec refuses
  // makes the field required. Parsing reports an invalid or repeated field.
  template <typename T, typename Base>
    requires std::is_base_of_v<Base, Struct>
  [[nodiscard]] Schema Field(
      std::string_view name, T Base::* member, std::string_view help,
      const std::type_identity_t<FieldSpec<T>>& spec = {}) const {
    internal::Field field = {
        .name = std::string(name),
        .help = std::string(help),
        .domain = {},
        .default_value = internal::Encode(Struct{}.*member),
        .assign = [member](const internal::Value& value, void* object) {
          static_cast<Struct*>(object)->*member = internal::Decode<T>(value);
        }};
    internal::FillDomain<T>(spec, field.domain);
    Schema extended = *this;
    extended.fields_.Add(std::move(field));
    return extended;
  }

  // Kinds are strict: a string is not read as a number or a bool. An enum is
  // given by name, and a duration or other class as text. Unknown names,
  // repeated names and bad values are all reported together, in name order.
  absl::StatusOr<Struct> Parse(const NamedValues& values) const {
    std::vector<internal::Argument> arguments;
    arguments.reserve(values.size());
    for (const auto& [name, value] : values) {
      arguments.push_back({name, &internal::Access::Rep(value), {}});
    }
    return Build(arguments);
  }

  // The same from pairs of a name and text: in braces, or any container.
  template <typename Pairs = std::vector<std::pair<std::string, std::string>>>
  absl::StatusOr<Struct> ParseText(const Pairs& texts) const {
    std::vector<internal::Argument> arguments;
    arguments.reserve(std::size(texts));
    for (const auto& [name, text] : texts) {
      arguments.push_back({name, nullptr, text});
    }
    return Build(arguments);
  }

  // One line for each field. For people; the format may change.
  std::string Help() const { return fields_.Help(); }

 private:
  absl::StatusOr<Struct> Build(
      const std::vector<internal::Argument>& arguments) const {
    Struct object{};
    absl::Status status = fields_.Assign(arguments, &object);
    if (!status.ok()) return status;
    return object;
  }

  internal::Fields fields_;
};

}  // namespace knobs

#endif  // KNOBS_SCHEMA_H_
