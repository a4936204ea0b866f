#include <iostream>

#include "knobs/knobs.h"

KNOBS_OPTION(bool, app_on, false, "Help.");

int main(int argc, char** argv) {
  std::cout << knobs::ParseCommandLine(argc, argv).back()
            << knobs::DumpJson().value();
}
