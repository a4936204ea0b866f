// A program with 1,000 options, some of them with markup in their text.

#include <string>

#include "knobs/knobs.h"

#define MARKUP                                                 \
  "</code></script><script>window.ran = 1</script><img src=x " \
  "onerror=\"window.ran = 1\"> &amp; <!--"

KNOBS_OPTION(std::string, web_markup, MARKUP, "Help " MARKUP, .group = MARKUP,
             .tags = {MARKUP});
KNOBS_OPTION(std::string, web_token, "hunter2", "A secret.", .secret = true);
KNOBS_OPTION(int, web_threads, 4, "Worker threads.", .group = "Server");
KNOBS_OPTION(std::string, web_long, std::string(3000, 'w'), "A long value.",
             .group = "Server");

int main(int argc, char** argv) {
  knobs::Config& config = knobs::Config::Global();
  for (int i = 4; i < 1000; ++i) {
    knobs::Spec<int> spec;
    spec.group = "Group " + std::to_string(i % 10);
    config
        .Define<int>("web_an_option_with_a_rather_long_name_and_the_number_" +
                         std::to_string(i),
                     i, "Help.", spec)
        .value();
  }
  config
      .Provide({MARKUP,
                knobs::Rank::kLive,
                {{"web_markup", "live " MARKUP}},
                MARKUP})
      .value();
  knobs::ParseCommandLine(argc, argv);
}
