// The main of knobs::testing_main. It stands in for gtest_main, takes knobs'
// flags and turns the leak check on.

#include <iostream>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "knobs/flags.h"
#include "knobs/testing.h"

int main(int argc, char** argv) {
  // GoogleTest comes first, because it passes its copy of argv on to death
  // tests.
  testing::InitGoogleTest(&argc, argv);
  std::vector<const char*> arguments(argv, argv + argc);
  for (int i = 1; i < argc; ++i) {
    if (argv[i] == std::string("--help"))
      arguments = {argv[0], "--knobs_print=help"};
  }
  const auto rest = knobs::ParseKnownFlags(static_cast<int>(arguments.size()),
                                           arguments.data());
  if (!rest.ok()) {
    std::cerr << "ERROR: " << rest.status().message() << "\n";
    return 1;
  }
  for (const std::string& argument : *rest) {
    const std::string name = argument.substr(0, argument.find_first_of("= "));
    if (name == "--") break;
    if (name.rfind("--", 0) == 0 && name != "--flagfile") {
      std::cerr << "knobs: warning: neither knobs nor GoogleTest takes " << name
                << "\n";
    }
  }
  knobs::testing::FailOnLeakedChanges();
  return RUN_ALL_TESTS();
}
