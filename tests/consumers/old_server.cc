#include <gflags/gflags.h>

#include <iostream>

#include "knobs/gflags.h"

DEFINE_int32(port, 80, "The port.");

int main(int argc, char** argv) {
  absl::Status status = knobs::AdoptGflags();
  gflags::ParseCommandLineFlags(&argc, &argv, /*remove_flags=*/true);
  status.Update(knobs::Config::Global().Validate());
  std::cout << status << ", port " << FLAGS_port << "\n";
}
