#include <iostream>

#include "knobs/knobs.h"

KNOBS_OPTION(bool, app_on, false, "Help.");
KNOBS_OPTION(absl::Duration, app_wait, absl::Seconds(1), "Help.");

int main(int argc, char** argv) {
  std::cout << knobs::ParseCommandLine(argc, argv).back()
            << knobs::Config::Global().Update("app_wait", 1).message()
            << knobs::DumpJson().value() << "standard " << __cplusplus << "\n";
}
