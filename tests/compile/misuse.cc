// Every line marked REFUSED must draw an error, and no other line may.

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "knobs/knobs.h"

enum class Color : uint8_t { kRed };
enum Plain : uint8_t { kPlain };
struct Opaque {};
struct Settings {
  int n = 0;
};

KNOBS_OPTION(bool, b, false, "");
KNOBS_OPTION(int, n, 0, "");
KNOBS_OPTION(double, x, 1, "", .min = 0);
KNOBS_OPTION(std::string, s, "", "");
KNOBS_OPTION(std::optional<bool>, maybe, std::nullopt, "");
KNOBS_OPTION(std::vector<int>, list, {}, "");
KNOBS_OPTION(Color, color, Color::kRed, "", .choices = {{"red", Color::kRed}});
KNOBS_OPTION(knobs::Bytes, cache, {}, "");
KNOBS_OPTION(std::chrono::seconds, pause_for, std::chrono::minutes(1), "");

// A map or duration with functions of its own is a class, as it was in 1.0.
struct Rule {
  bool operator<(const Rule& other) const;
};
using Rules = std::map<std::string, Rule>;
bool AbslParseFlag(absl::string_view text, Rules* rules, std::string* error);
std::string AbslUnparseFlag(const Rules& rules);
KNOBS_OPTION(Rules, rules, {}, "");

// A macro may expand to text with commas.
#define TWO_PORTS std::vector<int>{80, 443}
KNOBS_OPTION(std::vector<int>, ports, TWO_PORTS, "");

#ifdef MISUSE
KNOBS_OPTION(bool, b1, "false", "");                // REFUSED
KNOBS_OPTION(bool, b2, 0, "");                      // REFUSED
KNOBS_OPTION(int, n1, 1.5, "");                     // REFUSED
KNOBS_OPTION(int, n2, 1, "", .min = 0.5);           // REFUSED
KNOBS_OPTION(int, n3, 1, "", .choices = {"a"});     // REFUSED
KNOBS_OPTION(std::string, s1, nullptr, "");         // REFUSED
KNOBS_OPTION(std::string, s2, "", "", .min = "a");  // REFUSED
KNOBS_OPTION(Opaque, o, Opaque(), "");              // REFUSED
KNOBS_OPTION(int8_t, small, 0, "");                 // REFUSED

void Misuse(knobs::Override<int>& guard, knobs::Config& config,
            const knobs::Schema<Settings>& schema) {
  (void)b.Set("false");                                     // REFUSED
  (void)b.Set(1);                                           // REFUSED
  (void)maybe.Set("false");                                 // REFUSED
  (void)n.Set(1.0);                                         // REFUSED
  (void)cache.Set(4096);                                    // REFUSED
  (void)knobs::Bytes(1.5);                                  // REFUSED
  (void)pause_for.Set(std::chrono::milliseconds(1));        // REFUSED
  (void)n.SetDefault(1.0);                                  // REFUSED
  (void)n.Set(true);                                        // REFUSED
  (void)n.Set(kPlain);                                      // REFUSED
  (void)x.Set(true);                                        // REFUSED
  (void)s.Set(0);                                           // REFUSED
  (void)color.Set(0);                                       // REFUSED
  (void)list.Set(std::vector<double>{1});                   // REFUSED
  (void)knobs::Context().With(b, 1);                        // REFUSED
  (void)knobs::Transaction().Set(n, 1.0);                   // REFUSED
  (void)config.Define<bool>("d", 1, "");                    // REFUSED
  (void)config.Update("b", &guard);                         // REFUSED
  (void)knobs::GetEnv<int>("N", 0.5);                       // REFUSED
  (void)schema.Field("n", &Settings::n, "", {.min = 0.5});  // REFUSED
  (void)(b ? 1 : 0);                                        // REFUSED
  const knobs::Override text_for_bool(b, "false");          // REFUSED
  const knobs::Override float_for_int(n, 1.0);              // REFUSED
  const knobs::Override<int> moved(std::move(guard));       // REFUSED
}
#endif

#ifdef DISCARD
void Discard() {
  knobs::Override(n, 1);                   // REFUSED
  knobs::Override<int>{n, 1};              // REFUSED
  knobs::ScopedContext{knobs::Context()};  // REFUSED
  n.OnChange([](int) {});                  // REFUSED
  n.Set(1);                                // REFUSED
  knobs::Context().With(n, 1);             // REFUSED
}
#endif
