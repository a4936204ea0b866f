#include "value/number.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>
#include <system_error>

#include "absl/numeric/int128.h"
#include "absl/strings/ascii.h"
#include "absl/strings/charconv.h"
#include "absl/strings/str_split.h"
#include "base/text.h"

KNOBS_INTERNAL_BEGIN
namespace {

template <typename Integer>
std::optional<Integer> FromChars(std::string_view text, int base) {
  Integer number = 0;
  const char* begin = text.data();
  const char* end = begin + text.size();
  const auto result = std::from_chars(begin, end, number, base);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return number;
}

// Removes a prefix such as "0x", and returns its base.
int ConsumeBase(std::string_view& text) {
  if (text.size() < 2 || text[0] != '0') return 10;
  const char letter = absl::ascii_tolower(static_cast<unsigned char>(text[1]));
  const int base = letter == 'x'   ? 16
                   : letter == 'o' ? 8
                   : letter == 'b' ? 2
                                   : 10;
  if (base != 10) text.remove_prefix(2);
  return base;
}

// The number `digits` times 10 to the power of `exponent`.
struct Decimal {
  uint64_t digits;
  int64_t exponent;
};

std::optional<Decimal> ParseDigits(std::string_view text) {
  const int base = ConsumeBase(text);
  std::string digits;
  for (const absl::string_view group : absl::StrSplit(ToAbsl(text), '_')) {
    if (group.empty()) return std::nullopt;
    digits += ToStd(group);
  }
  const auto number = FromChars<uint64_t>(digits, base);
  if (!number) return std::nullopt;
  return Decimal{*number, 0};
}

// A double would not do here, as it takes 1.00000000000000001 for 1.
std::optional<Decimal> ParseScientific(std::string_view text) {
  const size_t letter = std::min(text.find_first_of("eE"), text.size());
  std::string_view power = letter < text.size() ? text.substr(letter + 1) : "0";
  if (!StartsWith(power, "+-")) ConsumePrefix(power, "+");
  const auto written = FromChars<int16_t>(power, 10);
  if (!written) return std::nullopt;

  int64_t exponent = *written;
  std::string digits(text.substr(0, letter));
  if (const size_t point = digits.find('.'); point != std::string::npos) {
    exponent -= static_cast<int64_t>(digits.erase(point, 1).size() - point);
  }
  for (; digits.size() > 1 && digits.back() == '0'; ++exponent)
    digits.pop_back();
  const auto number = FromChars<uint64_t>(digits, 10);
  if (!number) return std::nullopt;
  return Decimal{*number, *number == 0 ? 0 : exponent};
}

}  // namespace

std::optional<uint64_t> ParseMagnitude(std::string_view text, uint64_t factor) {
  uint64_t highest = UINT64_MAX;
  std::optional<Decimal> decimal = ParseDigits(text);
  if (!decimal && text.find_first_of(".eE") != std::string_view::npos) {
    decimal = ParseScientific(text);
    if (factor == 1) highest = (uint64_t{1} << 53U) - 1;
  }
  if (!decimal) return std::nullopt;
  auto& [digits, exponent] = *decimal;
  absl::uint128 product = absl::uint128(digits) * factor;
  for (; exponent < 0 && product % 10 == 0; ++exponent) product /= 10;
  for (; exponent > 0 && product <= highest; --exponent) product *= 10;
  if (exponent != 0 || product > highest) return std::nullopt;
  return static_cast<uint64_t>(product);
}

template <typename Float>
std::optional<Float> ParseFloat(std::string_view text) {
  if (!StartsWith(text, "+-")) ConsumePrefix(text, "+");
  Float number = 0;
  const char* begin = text.data();
  const char* end = begin + text.size();
  const auto result = absl::from_chars(begin, end, number);
  const bool too_small =
      result.ec == std::errc::result_out_of_range && std::abs(number) < 1;
  if ((result.ec != std::errc() && !too_small) || result.ptr != end)
    return std::nullopt;
  return number;
}
template std::optional<float> ParseFloat(std::string_view text);
template std::optional<double> ParseFloat(std::string_view text);

KNOBS_INTERNAL_END
