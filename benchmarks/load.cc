// Loads one large input: load --flagfile=PATH, or load PATH [shared]

#include <iostream>
#include <string>
#include <vector>

#include "knobs/knobs.h"

struct Pair {
  std::string a;
  std::string b;
};

static knobs::Schema<Pair> KnobsSchema(const Pair* /*type*/) {
  return knobs::Schema<Pair>()
      .Field("a", &Pair::a, "")
      .Field("b", &Pair::b, "");
}

KNOBS_OPTION(std::vector<Pair>, app_pairs, {}, "");
KNOBS_OPTION(knobs::Dynamic, app_any, {}, "");
KNOBS_OPTION(int, app_n, 0, "");
KNOBS_OPTION(std::string, app_text, "", "");
KNOBS_OPTION(std::string, app_token, "", "", .secret = true);
KNOBS_OPTION(std::vector<int>, app_ints, {}, "", .repeatable = true);
KNOBS_OPTION(std::vector<std::string>, app_strings, {}, "");
KNOBS_OPTION(std::vector<std::string>, app_more_strings, {}, "");
KNOBS_OPTION(std::vector<absl::Duration>, app_durations, {}, "");
KNOBS_OPTION(knobs::Map<std::string>, app_map, {}, "");

int main(int argc, char** argv) {
  if (argv[1][0] == '-') {
    knobs::ParseCommandLine(argc, argv);
    return 0;
  }
  const absl::Status status =
      knobs::LoadFile(argv[1], {.ignore_unknown = argc > 2});
  std::cerr << status.message();
  return status.ok() ? 0 : 1;
}
