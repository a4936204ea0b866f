// Building messages, with users' text kept as text.

#ifndef KNOBS_SRC_VALUE_TEXT_H_
#define KNOBS_SRC_VALUE_TEXT_H_

#include <string>
#include <string_view>
#include <type_traits>

#include "absl/strings/string_view.h"
#include "knobs/internal/call_site.h"

namespace knobs::internal {

// In Abseil 20220623 the two string views are different types.
inline absl::string_view ToAbsl(std::string_view text) {
  return {text.data(), text.size()};
}
inline std::string_view ToStd(absl::string_view text) {
  return {text.data(), text.size()};
}

template <typename Piece>
void AppendPiece(std::string& out, const Piece& piece) {
  if constexpr (std::is_integral_v<Piece>) {
    out += std::to_string(piece);
  } else if constexpr (std::is_same_v<Piece, absl::string_view>) {
    out += ToStd(piece);
  } else {
    out += piece;
  }
}

// absl::StrCat for both kinds of string view.
template <typename... Pieces>
std::string Cat(const Pieces&... pieces) {
  std::string out;
  (AppendPiece(out, pieces), ...);
  return out;
}

std::string ToString(CallSite site);
std::string_view Trim(std::string_view text);
std::string Lower(std::string_view text);
bool SameIgnoringCase(std::string_view a, std::string_view b);

// True for a byte of a UTF-8 sequence but the first.
inline bool ContinuesUtf8(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U;
}

// `text` on one line, with control characters escaped.
std::string Printable(std::string_view text);

// Printable, with quotes round it and escaped within it.
std::string Quote(std::string_view text);

// Quote, cut short if long.
std::string Excerpt(std::string_view text);

// Excerpt with all but ASCII escaped, so that a look-alike letter shows.
std::string QuoteName(std::string_view name);

}  // namespace knobs::internal

#endif  // KNOBS_SRC_VALUE_TEXT_H_
