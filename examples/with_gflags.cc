// A program that has both gflags and options. They share the command line, a
// --flagfile and --help.

#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include "gflags/gflags.h"
#include "knobs/flags.h"

DEFINE_int32(port, 80, "The port, which has not moved yet.");
KNOBS_OPTION(int, app_threads, 4, "Worker threads.", .min = 1);

static bool AsksForHelp(const std::string& argument) {
  return argument == "--help" || argument == "-help" ||
         argument == "--helpfull" || argument == "-helpfull";
}

int main(int argc, char** argv) {
  std::vector<const char*> arguments(argv, argv + argc);
  char** const end_of_flags = std::find(argv, argv + argc, std::string("--"));
  if (std::any_of(argv, end_of_flags, &AsksForHelp)) {
    arguments.insert(arguments.begin() + 1, "--knobs_print=help");
  }
  auto rest = knobs::ParseKnownFlags(static_cast<int>(arguments.size()),
                                     arguments.data());
  if (!rest.ok()) {
    std::cerr << rest.status().message() << "\n";
    return 1;
  }

  std::vector<char*> left;
  for (std::string& argument : *rest) left.push_back(argument.data());
  argc = static_cast<int>(left.size());
  argv = left.data();
  gflags::ParseCommandLineFlags(&argc, &argv, /*remove_flags=*/true);

  std::cout << "port " << FLAGS_port << ", " << app_threads.Get()
            << " threads, " << argc - 1 << " files\n";
}
