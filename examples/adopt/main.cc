// Gives a library's ABSL_FLAGs variables, a config file, explanations and a
// dump, without a change to the library.
//
//   APP_RETRIES=7 adopt --knobs_file=fetch.json --knobs_explain=retries
//   adopt --retries=1 --knobs_print=json

#include <iostream>

#include "fetcher.h"
#include "knobs/flags.h"

static int Fail(const absl::Status& status) {
  std::cerr << status.message() << "\n";
  return 1;
}

int main(int argc, char** argv) {
  const absl::Status adopted = knobs::AdoptAbslFlags({.env_prefix = "APP_"});
  if (!adopted.ok()) return Fail(adopted);
  knobs::ParseCommandLine(argc, argv);  // Was absl::ParseCommandLine.

  std::cout << PlanFetch("/index.html") << "\n";
}
