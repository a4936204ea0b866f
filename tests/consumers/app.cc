#include <iostream>

#include "knobs/knobs.h"

#if __cplusplus >= 202002L
#include "knobs/coroutine.h"

struct Promise : knobs::CarryOverrides {};
#endif

KNOBS_OPTION(bool, app_on, false, "Help.");
KNOBS_OPTION(absl::Duration, app_wait, absl::Seconds(1), "Help.");

int main(int argc, char** argv) {
  std::cout << knobs::ParseCommandLine(argc, argv).back()
            << knobs::Config::Global().Update("app_wait", 1).message()
            << knobs::DumpJson().value() << "standard " << __cplusplus << "\n";
  knobs::TaskOverrides(*knobs::Context().With(app_wait, absl::Hours(3)))
      .Run([] { std::cout << "a task waits " << app_wait.Get() << "\n"; });
}
