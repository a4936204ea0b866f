// What a file can do with knobs/define.h alone. With -DMISUSE, every line
// marked REFUSED must draw an error, and no other line may.

#include "knobs/define.h"

#ifdef ABSL_STATUS_STATUS_H_
#error "knobs/define.h must not include absl/status/status.h."
#endif

KNOBS_OPTION(int, n, 1, "", .min = 0, .group = "Numbers");
KNOBS_OPTION(absl::Duration, wait_for, {}, "", .max = absl::Seconds(n.Get()));
KNOBS_OPTION(std::string, mode, "a", "", .choices = {"a", "b"},
             .mutability = knobs::Mutability::kStartup);

knobs::Subscription Use() {
  const knobs::Override guard(n, mode.View()->empty() ? 0 : n.GetGlobal());
#ifdef MISUSE
  (void)n.Set(2);      // REFUSED
  (void)mode.Reset();  // REFUSED
#endif
  return n.OnChange([](int /*value*/) {});
}
