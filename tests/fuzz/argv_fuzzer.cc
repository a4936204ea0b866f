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

// True unless an argument is missing from the first "--" on. A "--" after a
// flag without "=" may be that flag's value, and so does not count.
bool KeepsTail(const Strings& rest, const Strings& arguments) {
  const auto before = std::adjacent_find(
      arguments.begin(), arguments.end(), [](auto& first, auto& second) {
        return second == "--" && (first == "--" || first.find('-') != 0 ||
                                  first.find('=') != std::string::npos);
      });
  if (before == arguments.end()) return true;
  return std::mismatch(arguments.rbegin(), arguments.rend(), rest.rbegin(),
                       rest.rend())
             .first.base() <= before + 1;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string input = "prog\n" + std::string(data, data + size);
  // No argument can hold a NUL, and no input may open a file.
  if (input.find('\0') != std::string::npos ||
      input.find("file") != std::string::npos) {
    return 0;
  }
  const Strings arguments = absl::StrSplit(input, '\n');
  Attempt([&] {
    const absl::StatusOr<Strings> rest = Parse(arguments);
    if (rest.ok()) {
      Require(rest->front() == "prog" && IsSubsequence(*rest, arguments),
              "the rest is verbatim and in order");
      Require(KeepsTail(*rest, arguments), "nothing after -- is taken");
      Require(Parse(*rest) == rest, "no known flag is left");
    }
    return rest.status();
  });
  return 0;
}
