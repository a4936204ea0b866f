// An option that must be given does not stop a reload that comes before it is.

#include <cstdlib>
#include <iostream>
#include <string>

#include "knobs/config.h"

KNOBS_OPTION(int, need_n, 1, "");
KNOBS_OPTION(
    std::string, need_path, "", "", .check = [](const std::string& path) {
      return path.empty() ? absl::InvalidArgumentError("required")
                          : absl::OkStatus();
    });

int main() {
  knobs::Config& config = knobs::Config::Global();
  for (const char* text : {"2", "3"}) {
    setenv("NEED_N", text, 1);
    std::cout << config.ReloadEnv().ok() << " " << need_n.Get() << " ";
  }
  std::cout << config.Validate().message() << "\n";
}
