// The first byte names an option, and the rest is its text.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "harness.h"
#include "knobs/config.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const std::string_view name = input.substr(0, 1);
  Attempt([&] {
    knobs::Config& config = knobs::Config::Global();
    absl::Status status = config.UpdateFromText(name, input.substr(1));
    // The text of a list does not keep the commas and blanks of a quoted item.
    const bool has_quoted_item = (name == "l" || name == "L") &&
                                 input.find('"') != std::string_view::npos;
    if (status.ok() && !has_quoted_item) {
      const std::string text = *config.ReadText(name);
      Require(config.UpdateFromText(name, text).ok() &&
                  *config.ReadText(name) == text,
              "text round-trips");
    }
    return status;
  });
  return 0;
}
