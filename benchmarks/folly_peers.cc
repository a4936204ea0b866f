// folly settings, where they are installed.

#include <folly/settings/Settings.h>

#include <cstdint>
#include <string>

#include "unrolled.h"

FOLLY_SETTING_DEFINE(peer, n, int64_t, 1, folly::settings::Mutability::Mutable,
                     folly::settings::CommandLine::AcceptOverrides, "");
FOLLY_SETTING_DEFINE(peer, text, std::string, "",
                     folly::settings::Mutability::Mutable,
                     folly::settings::CommandLine::AcceptOverrides, "");

namespace {

void SetText() {
  [[maybe_unused]] static const bool kSet =
      FOLLY_SETTING(peer, text).set(std::string(64, 'x')).hasValue();
}

}  // namespace

TIME(folly_int, , Use(*FOLLY_SETTING(peer, n)));
TIME(folly_view, SetText(), Use(FOLLY_SETTING(peer, text)->size()));
