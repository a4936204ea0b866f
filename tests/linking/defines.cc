#include "defines.h"

#include "knobs/option.h"

KNOBS_OPTION(std::string, order_text, std::string(40, 'd'), "Help.");
// The blank and the last comma do not make this differ from shared_options.h.
// clang-format off
KNOBS_OPTION(int, link_n, 1, "Help." , );
// clang-format on

std::string ReadOrderText() { return order_text.Get(); }
bool SetOrderText(const std::string& text) { return order_text.Set(text).ok(); }
