// An enum without choices is fatal at start-up, though its default is a literal
// and nothing reads the option.

#include <cstdint>
#include <optional>

#include "knobs/flags.h"

enum class Mode : uint8_t { kFast };
KNOBS_OPTION(std::optional<Mode>, bad_enum, std::nullopt, "");

int main(int argc, char** argv) { knobs::ParseCommandLine(argc, argv); }
