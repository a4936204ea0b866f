#include "value/number.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <system_error>

#include "absl/numeric/int128.h"
#include "absl/strings/ascii.h"
#include "absl/strings/charconv.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "base/errors.h"
#include "base/text.h"
#include "knobs/bytes.h"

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

struct Unit {
  std::string_view name;
  int64_t bytes;
};

// Largest first.
constexpr std::array<Unit, 13> kUnits = {{
    {"EiB", int64_t{1} << 60},
    {"EB", 1'000'000'000'000'000'000},
    {"PiB", int64_t{1} << 50},
    {"PB", 1'000'000'000'000'000},
    {"TiB", int64_t{1} << 40},
    {"TB", 1'000'000'000'000},
    {"GiB", 1 << 30},
    {"GB", 1'000'000'000},
    {"MiB", 1 << 20},
    {"MB", 1'000'000},
    {"KiB", 1 << 10},
    {"kB", 1000},
    {"B", 1},
}};

const Unit* FindUnit(std::string_view name) {
  for (const Unit& unit : kUnits) {
    if (SameIgnoringCase(unit.name, name)) return &unit;
  }
  return nullptr;
}

// Sets `error` only if there is more to say than that the text is no size.
std::optional<uint64_t> ParseSize(std::string_view text, std::string& error) {
  ConsumePrefix(text, "+");
  // In "0x1B", the letter is a digit and no unit.
  if (const auto bytes = ParseMagnitude(text)) return bytes;
  const std::string_view number =
      text.substr(0, text.find_last_of("0123456789.") + 1);
  const std::string_view name = Trim(text.substr(number.size()));
  if (number.find_first_of("xXbBoO") != std::string_view::npos)
    return std::nullopt;
  const Unit* unit = FindUnit(name);
  if (unit == nullptr && name.size() == 2)
    unit = FindUnit(Cat(name, "B"));  // "Mi".
  if (unit != nullptr && name.size() > 1 && name.back() == 'b' &&
      absl::ascii_isupper(static_cast<unsigned char>(name[0]))) {
    error = Cat(name, " is a unit of bits; for bytes, write ", unit->name);
    return std::nullopt;
  }
  if (unit != nullptr) {
    const auto bytes =
        ParseMagnitude(number, static_cast<uint64_t>(unit->bytes));
    if (bytes) return bytes;
  }

  const double count = ParseFloat<double>(number).value_or(-1);
  if (count >= 0 && unit != nullptr &&
      count * static_cast<double>(unit->bytes) < 0x1p53) {
    error = "that is not a whole number of bytes; use a smaller unit";
  }
  const Unit* binary = name.size() == 1 ? FindUnit(Cat(name, "iB")) : nullptr;
  if (count >= 0 && binary != nullptr) {
    const std::string shown = Shorten(number, kExcerptBytes);
    error = Cat("tools disagree on the unit ", name, "; write ", shown,
                binary->name, " for powers of 1024, or ", shown, binary[1].name,
                " for powers of 1000");
  }
  return std::nullopt;
}

bool IsInfinite(absl::Duration duration) {
  return duration == absl::InfiniteDuration() ||
         duration == -absl::InfiniteDuration();
}

// A count past the limit gives an infinite duration. A double's whole ticks and
// its fraction are converted apart, so that a round trip gives the same double.
absl::Duration ToDuration(const Value& value) {
  const absl::Duration tick = absl::Nanoseconds(value.type->tick);
  if (value.kind == Kind::kUnsigned && value.bits > INT64_MAX)
    return absl::InfiniteDuration();
  if (value.kind != Kind::kFloat) return tick * Decode<int64_t>(value);
  const auto count = Decode<double>(value);
  if (!(std::abs(count) < 0x1p63)) return absl::InfiniteDuration() * count;
  return tick * static_cast<int64_t>(count) +
         tick * (count - std::trunc(count));
}

absl::StatusOr<Value> FromDuration(const ItemType& type,
                                   absl::Duration duration) {
  const absl::Duration tick = absl::Nanoseconds(type.tick);
  absl::Duration rest;
  const int64_t count = absl::IDivDuration(duration, tick, &rest);
  if (type.kind == Kind::kFloat) {
    Value value(
        type.kind,
        ToWord(static_cast<double>(count) + absl::FDivDuration(rest, tick)),
        &type);
    if (IsInfinite(ToDuration(value)) != IsInfinite(duration))
      return ExpectedQuantity(type);
    return value;
  }
  if (count < LowestOf(type) || count > static_cast<int64_t>(HighestOf(type)) ||
      tick * count != duration) {
    return ExpectedQuantity(type);
  }
  return Value(type.kind, ToWord(count), &type);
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

absl::StatusOr<Value> ParseQuantity(const Domain& domain,
                                    std::string_view text) {
  const ItemType& type = *domain.type->item;
  if (type.measure == Measure::kBytes) {
    Bytes size;
    std::string error;
    if (AbslParseFlag(ToAbsl(text), &size, &error))
      return ConvertQuantity(type, Encode(size));
    return error.empty() || domain.secret ? ExpectedQuantity(type)
                                          : InvalidArgument(error);
  }
  absl::Duration duration;
  if (!absl::ParseDuration(ToAbsl(text), &duration))
    return ExpectedQuantity(type);
  return FromDuration(type, duration);
}

absl::StatusOr<Value> ConvertQuantity(const ItemType& type,
                                      const Value& value) {
  if (type.measure == Measure::kBytes) {
    if (value.bits > INT64_MAX) return ExpectedQuantity(type);
    return Value(type.kind, value.bits, &type);
  }
  // A duration saturates, so only an infinite count may give an infinite one.
  const absl::Duration duration = ToDuration(value);
  if (IsInfinite(duration) &&
      (value.kind != Kind::kFloat || !std::isinf(Decode<double>(value)))) {
    return ExpectedQuantity(type);
  }
  return FromDuration(type, duration);
}

std::string QuantityText(const Value& value) {
  return value.type->measure == Measure::kBytes
             ? AbslUnparseFlag(Decode<Bytes>(value))
             : absl::FormatDuration(ToDuration(value));
}

absl::Status ExpectedQuantity(const ItemType& type) {
  return InvalidArgument(
      type.measure == Measure::kBytes
          ? "expected a size (whole bytes from 0 to below 8EiB, such as 4096, "
            "512MiB or 100MB)"
          : Cat("expected a duration (such as 250ms or 1h30m) that ",
                TypeName(type), " can hold exactly, below 2^63 seconds"));
}

KNOBS_INTERNAL_END

KNOBS_INTERNAL_BEGIN_PUBLIC

bool AbslParseFlag(absl::string_view text, Bytes* size, std::string* error) {
  const auto bytes =
      internal::ParseSize(internal::Trim(internal::ToStd(text)), *error);
  if (!bytes.has_value() || *bytes > INT64_MAX) return false;
  *size = Bytes(*bytes);
  return true;
}

std::string AbslUnparseFlag(Bytes size) {
  const internal::Unit* unit =
      size == Bytes() ? &internal::kUnits.back() : internal::kUnits.data();
  while (size.count() % unit->bytes != 0) ++unit;
  return internal::Cat(size.count() / unit->bytes, unit->name);
}

KNOBS_INTERNAL_END_PUBLIC
