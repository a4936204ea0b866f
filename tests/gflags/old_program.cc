// A gflags program that prints all that its parse did. With PARSER=plain it
// does not use knobs. With PARSER=gflags or knobs it adopts its flags first.

#include <gflags/gflags.h>

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "knobs/gflags.h"

DEFINE_bool(big_menu, true, "Include the advanced options.");
DEFINE_bool(debug, false, "Say more.");
DEFINE_string(languages, "english,french", "The languages to offer.");
DEFINE_int32(port, 80, "The port.");
DEFINE_uint32(workers, 4, "Threads.");
DEFINE_int64(offset, -1, "Bytes.");
DEFINE_uint64(limit, 0, "Bytes.");
DEFINE_double(rate, 0.1, "A fraction.");

static int32_t bound_port = 0;

static bool Bind(const char* /*name*/, int32_t port) {
  if (port <= 0 || port > 32767) return false;
  bound_port = port;
  return true;
}
DEFINE_validator(port, &Bind);

int main(int argc, char** argv) {
  const std::string parser = std::getenv("PARSER");
  if (parser != "plain" && !knobs::AdoptGflags().ok()) return 2;
  std::vector<char*> rest;
  if (parser == "knobs") {
    rest = knobs::ParseCommandLine(argc, argv);
  } else {
    gflags::ParseCommandLineFlags(&argc, &argv, /*remove_flags=*/true);
    rest.assign(argv, argv + argc);
  }
  if (parser == "gflags" && !knobs::Config::Global().Validate().ok()) return 2;

  std::vector<gflags::CommandLineFlagInfo> flags;
  gflags::GetAllFlags(&flags);
  for (const auto& flag : flags) {
    if (flag.filename != __FILE__) continue;
    std::cout << flag.name << "=[" << flag.current_value << "] default=["
              << flag.default_value << "] is_default=" << flag.is_default
              << "\n";
  }
  std::cout << "bound " << bound_port << "\n";
  for (size_t i = 1; i < rest.size(); ++i) std::cout << "[" << rest[i] << "]\n";
}
