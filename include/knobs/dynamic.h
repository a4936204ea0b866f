// A value whose type is known at run time.
//
//   const knobs::Dynamic ports = std::vector<int>{80, 443};
//   std::optional<int> first = ports.list()->front().As<int>();
//   std::string json = ports.ToJson();  // [80,443]

// IWYU pragma: private, include "knobs/config.h"

#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "knobs/internal/codec.h"
#include "knobs/internal/support.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

// An option's value has the form here that it has in a JSON dump: an enum, a
// size, a duration or a class of your own is a string of its text. Nothing is
// lost, so an integer has the ranges of both int64_t and uint64_t, a double may
// be NaN, and a string may hold any bytes. Copies share their lists and maps,
// which are immutable.
class Dynamic {
 public:
  enum class Kind : uint8_t {
    kNull,
    kBool,
    kInteger,
    kDouble,
    kString,
    kList,
    kMap
  };
  using List = std::vector<Dynamic>;
  using Map = std::map<std::string, Dynamic>;

  // NOLINTBEGIN(google-explicit-constructor)
  Dynamic() = default;
  Dynamic(std::nullptr_t) {}
  Dynamic(std::nullopt_t) {}
  Dynamic(std::string text) : rep_(std::move(text)) {}
  Dynamic(const char* text);
  Dynamic(List items);
  Dynamic(Map items);

  // From a bool, a number, a string, a size, a duration, or an enum or class
  // that has AbslUnparseFlag.
  template <typename T, std::enable_if_t<internal::HasOwnText<T>(), int> = 0>
  Dynamic(const T& item) {
    if constexpr (internal::kIsOneOf<T, bool, int64_t, double>) {
      rep_.emplace<T>(item);
    } else {
      *this = Of(internal::Encode(item));
    }
  }

  template <typename T>
  Dynamic(const std::optional<T>& item)
      : Dynamic(item.has_value() ? Dynamic(*item) : Dynamic()) {}
  template <typename T>
  Dynamic(const std::vector<T>& items)
      : Dynamic(List(items.begin(), items.end())) {}
  template <typename T>
  Dynamic(const std::map<std::string, T>& items)
      : Dynamic(Map(items.begin(), items.end())) {}
  // NOLINTEND(google-explicit-constructor)

  Kind kind() const;

  // Returns the value as a bool, an integer, a double or a std::string, or
  // nothing if it is of another kind or does not fit. An integer is a double
  // too.
  template <typename T>
  std::optional<T> As() const {
    if constexpr (internal::kIsInteger<T> || std::is_same_v<T, double>) {
      if (const auto* number = std::get_if<int64_t>(&rep_))
        return IfInRange<T>(*number);
      if (const auto* number = std::get_if<uint64_t>(&rep_))
        return IfInRange<T>(*number);
    }
    if constexpr (!internal::kIsInteger<T>) {
      if (const T* found = std::get_if<T>(&rep_)) return *found;
    }
    return std::nullopt;
  }

  // These return null if the value is of another kind.
  const List* list() const;
  const Map* map() const;

  // Returns JSON, which is compact unless `indent` is positive, and all ASCII.
  // NaN and the infinities become "nan", "inf" and "-inf", and a byte that is
  // not UTF-8 becomes U+FFFD.
  std::string ToJson(int indent = 0) const;

  // Reads JSON as a config file is read, so it may have comments. An error has
  // the line, and quotes no value.
  static absl::StatusOr<Dynamic> FromJson(std::string_view json);

  // Values of different kinds differ, so 1 is not 1.0. NaN equals NaN, and 0.0
  // is not -0.0.
  friend bool operator==(const Dynamic& a, const Dynamic& b) {
    return a.Equals(b);
  }
  friend bool operator!=(const Dynamic& a, const Dynamic& b) {
    return !a.Equals(b);
  }

  template <typename Traits>
  friend auto& operator<<(std::basic_ostream<char, Traits>& out,
                          const Dynamic& dynamic) {
    return out << dynamic.ToJson();
  }

 private:
  friend internal::Access;

  template <typename T, typename Number>
  static std::optional<T> IfInRange(Number number) {
    if (!internal::IsSurelyInRange<T>(number)) return std::nullopt;
    return static_cast<T>(number);
  }
  static Dynamic Of(const internal::Value& item);
  bool Equals(const Dynamic& other) const;

  // Only an integer above INT64_MAX is kept as a uint64_t.
  std::variant<std::monostate, bool, int64_t, uint64_t, double, std::string,
               std::shared_ptr<const List>, std::shared_ptr<const Map>>
      rep_;
};

KNOBS_INTERNAL_END_PUBLIC
