// Prints for people or as JSON. No text from outside reaches the terminal
// unescaped.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "knobs/version.h"
#include "nlohmann/json.hpp"

KNOBS_INTERNAL_BEGIN

enum class Colour : uint8_t { kPlain, kFaint, kRed, kGreen, kYellow, kCyan };

struct Cell {
  // NOLINTNEXTLINE(google-explicit-constructor)
  Cell(std::string words, Colour in = Colour::kPlain)
      : text(std::move(words)), colour(in) {}

  std::string text;
  Colour colour;
};
using Row = std::vector<Cell>;

// Prints nothing if there are no rows.
void PrintTable(const std::vector<std::string>& columns,
                const std::vector<Row>& rows);
void PrintLine(const Cell& line);
void PrintErrorOf(const std::string& subject, const std::string& lines);
void PrintError(const std::string& message);
void PrintJson(const nlohmann::json& json);

// Returns a string member, or "" for one that is null or missing.
std::string TextIn(const nlohmann::json& object, const char* name);

// Returns value text for a table: short, and quoted if its ends would not show.
std::string ShownValue(const std::string& text);

// These print the same for a process and for a fleet.
void PrintHistory(const nlohmann::json& entries);
void PrintCaveats(
    const nlohmann::json& outcome);             // Hidden values and restarts.
void PrintUndone(const nlohmann::json& entry);  // That may be null.
std::string SettingsText(const nlohmann::json& settings);

KNOBS_INTERNAL_END
