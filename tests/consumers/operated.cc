// Runs a command, such as knobsctl, while it serves the admin.

#include <cstdlib>

#include "knobs/admin.h"
#include "knobs/option.h"

KNOBS_OPTION(int, app_qps, 100, "Requests in a second.");

int main(int argc, char** argv) {
  const auto admin = knobs::ServeAdmin({"admin.sock"});
  // NOLINTNEXTLINE(bugprone-command-processor)
  return admin.ok() && argc == 2 && std::system(argv[1]) == 0 ? app_qps.Get()
                                                              : 1;
}
