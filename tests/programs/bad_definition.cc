// Each definition is fatal, or refused, once the argument has it used.

#include <iostream>
#include <string_view>

#include "absl/flags/flag.h"
#include "knobs/flags.h"

namespace {

std::string_view chosen;

}  // namespace

KNOBS_OPTION(int, bad_default, chosen == "default" ? 0 : 1, "", .min = 1);
KNOBS_OPTION(int, bad_cycle, chosen == "cycle" ? bad_cycle.Get() : 1, "");
KNOBS_OPTION(int, bad_clash, 1, "");
ABSL_FLAG(int, bad_clash, 1, "");

int main(int /*argc*/, char** argv) {
  chosen = argv[1];
  std::cout << knobs::RegisterAbslFlags() << "\n";
}
