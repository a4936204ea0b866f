// Prints an option, an ABSL_FLAG and the positional arguments. Like a program
// with a parser of its own, it first takes "--own VALUE" out of argv.

#include <iostream>
#include <string>
#include <vector>

#include "absl/flags/flag.h"
#include "knobs/flags.h"

KNOBS_OPTION(std::string, echo_text, "", "Help.");
ABSL_FLAG(bool, echo_on, false, "Help.");

int main(int argc, char** argv) {
  std::vector<char*> arguments(argv, argv + argc);
  if (argc > 2 && argv[1] == std::string("--own"))
    arguments.erase(arguments.begin() + 1, arguments.begin() + 3);
  const std::vector<char*> rest = knobs::ParseCommandLine(
      static_cast<int>(arguments.size()), arguments.data());
  std::cout << echo_text.Get() << " " << absl::GetFlag(FLAGS_echo_on);
  for (size_t i = 1; i < rest.size(); ++i) std::cout << " " << rest[i];
  std::cout << "\n";
}
