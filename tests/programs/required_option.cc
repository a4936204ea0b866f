// A reload comes before the first use of two options whose checks refuse their
// defaults. One must be given later, and the reload makes the other valid.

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

KNOBS_OPTION(
    int, need_use, 3, "", .check = [](int use) {
      return use <= need_n.Get() ? absl::OkStatus() : absl::InternalError("");
    });

int main() {
  knobs::Config& config = knobs::Config::Global();
  std::cout << need_n.Get() << " ";
  for (const char* text : {"2", "3"}) {
    setenv("NEED_N", text, 1);
    std::cout << config.ReloadEnv().ok() << " " << need_n.Get() << " ";
  }
  std::cout << need_use.Get() << " " << config.Validate().message() << "\n";
}
