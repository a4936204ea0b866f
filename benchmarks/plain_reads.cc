// Reads, mostly of options that nobody overrides. This file is built into the
// program, and again into a plugin.

#include <chrono>
#include <cstdint>
#include <string>

#include "absl/flags/flag.h"
#include "knobs/option.h"
#include "unrolled.h"

enum class Mode : uint8_t { kSafe, kFast };

inline bool AbslParseFlag(absl::string_view text, Mode* mode,
                          std::string* /*error*/) {
  *mode = text == "fast" ? Mode::kFast : Mode::kSafe;
  return true;
}
inline std::string AbslUnparseFlag(Mode mode) {
  return mode == Mode::kFast ? "fast" : "safe";
}

#define COMPARE(name, type, value)                \
  KNOBS_OPTION(type, option_##name, value, "");   \
  ABSL_FLAG(type, flag_##name, value, "");        \
  TIME(knobs_##name, , Use(option_##name.Get())); \
  TIME(absl_##name, , Use(absl::GetFlag(FLAGS_flag_##name)))

// Inlined into the loop, these would share their search for thread-local
// storage.
KNOBS_OPTION(int64_t, called_n, 1, "");
KNOBS_OPTION(std::string, called_text, std::string(64, 'x'), "");
[[gnu::noinline, gnu::flatten]] static void Read() { Use(called_n.Get()); }
[[gnu::noinline, gnu::flatten]] static void View() {
  Use(called_text.View()->size());
}
[[gnu::noinline, gnu::flatten]] static void Guard() {
  const knobs::Override guard(called_n, 2);
  Use(&guard);
}
TIME(called_overridden, const knobs::Override guard(called_n, 2), Read());
TIME(called_guard, , Guard());
TIME(called_view, , View());

#ifdef IN_LIBRARY
COMPARE(library_int64, int64_t, 5);
#else
COMPARE(get_bool, bool, true);
COMPARE(get_int64, int64_t, 5);
COMPARE(get_double, double, 0.5);
COMPARE(get_enum, Mode, Mode::kFast);

KNOBS_OPTION(knobs::Bytes, option_bytes, knobs::Bytes(5), "");
KNOBS_OPTION(std::chrono::seconds, option_chrono, std::chrono::seconds(5), "");
TIME(knobs_get_bytes, , Use(option_bytes.Get().count()));
TIME(knobs_get_chrono, , Use(option_chrono.Get().count()));
#endif
