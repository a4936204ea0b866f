// A size in bytes, which people write with a unit.
//
//   KNOBS_OPTION(knobs::Bytes, app_cache, knobs::Bytes(512 << 20), "Cache.");
//
//   int64_t size = app_cache.Get().count();  // --app_cache=1.5GiB

// IWYU pragma: private, include "knobs/define.h"

#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <type_traits>

#include "absl/strings/string_view.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

// An option refuses a negative size. From 2 GiB on, mind that an int overflows:
// write `Bytes(int64_t{4} << 30)`.
class Bytes {
 public:
  constexpr Bytes() = default;
  template <typename Integer,
            std::enable_if_t<std::is_integral_v<Integer> &&
                                 !std::is_same_v<Integer, bool> &&
                                 !std::is_same_v<Integer, char>,
                             int> = 0>
  constexpr explicit Bytes(Integer bytes)
      : count_(static_cast<int64_t>(bytes)) {}

  constexpr int64_t count() const { return count_; }

  friend constexpr bool operator==(Bytes a, Bytes b) {
    return a.count_ == b.count_;
  }
  friend constexpr bool operator!=(Bytes a, Bytes b) { return !(a == b); }
  friend constexpr bool operator<(Bytes a, Bytes b) {
    return a.count_ < b.count_;
  }
  friend constexpr bool operator>(Bytes a, Bytes b) { return b < a; }
  friend constexpr bool operator<=(Bytes a, Bytes b) { return !(b < a); }
  friend constexpr bool operator>=(Bytes a, Bytes b) { return !(a < b); }

 private:
  int64_t count_ = 0;
};

// These let an ABSL_FLAG hold a size too.
bool AbslParseFlag(absl::string_view text, Bytes* size, std::string* error);
std::string AbslUnparseFlag(Bytes size);

template <typename Traits>
auto& operator<<(std::basic_ostream<char, Traits>& out, Bytes size) {
  return out << AbslUnparseFlag(size);
}

KNOBS_INTERNAL_END_PUBLIC
