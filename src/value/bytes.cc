#include "knobs/bytes.h"

#include <array>
#include <optional>
#include <string_view>

#include "absl/strings/ascii.h"
#include "base/text.h"
#include "value/number.h"

KNOBS_INTERNAL_BEGIN
namespace {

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

}  // namespace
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
