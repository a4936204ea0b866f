// Dynamic::ToJson is an object file of its own, so that a program that never
// calls it links no JSON writer.

#include <cmath>
#include <string>

#include "knobs/dynamic.h"
#include "nlohmann/json.hpp"

KNOBS_INTERNAL_BEGIN_PUBLIC
namespace {

nlohmann::json AsJson(const Dynamic& dynamic) {
  if (const auto truth = dynamic.As<bool>()) return *truth;
  if (const Dynamic::List* items = dynamic.list()) {
    nlohmann::json::array_t list;
    for (const Dynamic& item : *items) list.push_back(AsJson(item));
    return list;
  }
  if (const Dynamic::Map* items = dynamic.map()) {
    nlohmann::json::object_t map;
    for (const auto& [key, item] : *items)
      map.emplace_hint(map.end(), key, AsJson(item));
    return map;
  }
  if (auto text = dynamic.As<std::string>()) return *std::move(text);
  if (const auto number = dynamic.As<int64_t>()) return *number;
  if (const auto number = dynamic.As<uint64_t>()) return *number;
  const std::optional<double> number = dynamic.As<double>();
  if (!number.has_value()) return nullptr;
  if (std::isfinite(*number)) return *number;
  return std::isnan(*number) ? "nan" : *number > 0 ? "inf" : "-inf";
}

}  // namespace

// The output is all ASCII, so that no value can send commands to a terminal.
std::string Dynamic::ToJson(int indent) const {
  return AsJson(*this).dump(indent > 0 ? indent : -1, ' ',
                            /*ensure_ascii=*/true,
                            nlohmann::json::error_handler_t::replace);
}

KNOBS_INTERNAL_END_PUBLIC
