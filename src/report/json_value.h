// Turns values into JSON, and JSON into text.

#pragma once

#include <string>

#include "knobs/internal/domain.h"
#include "nlohmann/json.hpp"

KNOBS_INTERNAL_BEGIN

using Json = nlohmann::json;

Json ToJson(const Domain& domain, const Value& value);

// The output is all ASCII, so that no value can send commands to a terminal.
inline std::string Serialize(
    const Json& json,
    Json::error_handler_t on_bad_utf8 = Json::error_handler_t::replace) {
  return json.dump(2, ' ', /*ensure_ascii=*/true, on_bad_utf8) + "\n";
}

KNOBS_INTERNAL_END
