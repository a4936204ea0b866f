// The input is a flagfile. An "@" in it stands for a flag that names the file
// itself.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "harness.h"
#include "knobs/knobs.h"

namespace {

// Returns every value and its origin, or else the error.
std::string Parse(const std::string& contents) {
  const std::string flag = "--flagfile=" + FileWith(contents);
  const std::vector<const char*> argv = {"prog", flag.c_str()};
  std::string result;
  Attempt([&] {
    const auto rest = knobs::ParseKnownFlags(2, argv.data());
    Require(!rest.ok() || rest->back() == flag, "--flagfile is returned");
    result = rest.ok() ? knobs::DumpText() : rest.status().ToString();
    return rest.status();
  });
  return result;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string input(data, data + size);
  // No input may open any other file.
  if (input.find("file") != std::string::npos) return 0;
  const std::string text = absl::StrReplaceAll(
      input, {{"@", "\n--flagfile=" + FileWith("") + "\n"}});
  const std::string result = Parse(text);
  if (text.find_first_of("\r\xef\xfe\xff") == std::string::npos) {
    Require(Parse("\xef\xbb\xbf" +
                  absl::StrReplaceAll(text, {{"\n", "\r\n"}})) == result,
            "a file saved on Windows gives the same");
  }
  return 0;
}
