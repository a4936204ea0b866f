// The type of a parameter that names a file.

#pragma once

#include <filesystem>
#include <string_view>
#include <type_traits>

#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

namespace os {
std::filesystem::path ToPath(std::string_view text);  // The text is UTF-8.
}

// On Windows, std::filesystem would take text to be in some other encoding.
struct Utf8Path : std::filesystem::path {
  template <typename Source, typename = std::enable_if_t<
                                 std::is_convertible_v<const Source&, path>>>
  Utf8Path(const Source& source) {  // NOLINT(google-explicit-constructor)
    if constexpr (std::is_convertible_v<const Source&, std::string_view>) {
      path::operator=(os::ToPath(source));
    } else {
      path::operator=(path(source));
    }
  }
};

using PathOrText =
    std::conditional_t<std::is_same_v<std::filesystem::path::value_type, char>,
                       std::filesystem::path, Utf8Path>;

KNOBS_INTERNAL_END
