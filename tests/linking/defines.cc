#include "defines.h"

#include "knobs/option.h"

KNOBS_OPTION(std::string, order_text, std::string(40, 'd'), "Help.");
// Its help, the space and the last comma do not make this another option than
// the one in shared_options.h.
// clang-format off
KNOBS_OPTION(int, link_n, 1, "Other help." , );
// clang-format on

std::string ReadOrderText() { return order_text.Get(); }
bool SetOrderText(const std::string& text) { return order_text.Set(text).ok(); }
