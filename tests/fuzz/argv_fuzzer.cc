// Each line of the input is one argument.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "harness.h"
#include "knobs/flags.h"

namespace {

using Strings = std::vector<std::string>;

absl::StatusOr<Strings> Parse(const Strings& arguments) {
  std::vector<const char*> argv;
  argv.reserve(arguments.size());
  for (const std::string& argument : arguments)
    argv.push_back(argument.c_str());
  return knobs::ParseKnownFlags(static_cast<int>(argv.size()), argv.data());
}

bool IsSubsequence(const Strings& part, const Strings& whole) {
  auto next = part.begin();
  for (const std::string& item : whole) {
    if (next != part.end() && *next == item) ++next;
  }
  return next == part.end();
}

Strings Tail(const Strings& arguments) {
  return {std::find(arguments.begin(), arguments.end(), "--"), arguments.end()};
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string input = "prog\n" + std::string(data, data + size);
  // No argument can hold a NUL, and no input may open a file.
  if (input.find('\0') != std::string::npos ||
      input.find("knobs_file") != std::string::npos) {
    return 0;
  }
  const Strings arguments = absl::StrSplit(input, '\n');
  Attempt([&] {
    const absl::StatusOr<Strings> rest = Parse(arguments);
    if (rest.ok()) {
      Require(rest->front() == "prog" && IsSubsequence(*rest, arguments),
              "the rest is verbatim and in order");
      Require(Tail(*rest) == Tail(arguments), "nothing after -- is taken");
      Require(Parse(*rest) == rest, "no known flag is left");
    }
    return rest.status();
  });
  return 0;
}
