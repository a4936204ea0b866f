// A program with options of every type, for tools that read its output.

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "knobs/flags.h"

enum class Mode : uint8_t { kOff, kOn };

KNOBS_OPTION(bool, all_bool, false, "A | b\n\x1b[2J \"c\" \xff");
KNOBS_OPTION(int32_t, all_int, 1, "", .min = 1, .aliases = {"all_old"});
KNOBS_OPTION(uint64_t, all_u64, UINT64_MAX, "");
KNOBS_OPTION(float, all_share, 0.1, "", .min = 0.1, .max = 0.7);
KNOBS_OPTION(double, all_double, 0, "");
KNOBS_OPTION(std::string, all_text, "", "");
KNOBS_OPTION(std::string, all_secret, "", "", .secret = true);
KNOBS_OPTION(absl::Duration, all_wait, absl::Seconds(1), "",
             .min = absl::Seconds(1));
KNOBS_OPTION(std::optional<Mode>, all_mode, std::nullopt, "",
             .choices = {{"off", Mode::kOff}, {"on", Mode::kOn}});
KNOBS_OPTION(int, all_mode_x_y, 0, "");
KNOBS_OPTION(std::vector<double>, all_list, {}, "", .min = 0);
KNOBS_OPTION(std::optional<std::vector<std::string>>, all_names, std::nullopt,
             "", .choices = {"a", "b"});

KNOBS_OPTION(
    std::string, all_url, "https://a.example/~b/?c=1&d=_e_|f",
    "See http://a.example/x_y, (http://a.example/~z), "
    "*http://a.example/b_(c)* www.a.example/~w or !http://a.example/?a&amp;b.");

KNOBS_OPTION(knobs::Map<knobs::Bytes>, all_quotas,
             knobs::Map<knobs::Bytes>({{"a", knobs::Bytes(1)}}), "",
             .group = "Limits #");
KNOBS_OPTION(std::chrono::milliseconds, all_pause, std::chrono::seconds(1), "");
KNOBS_OPTION_NAMED(uint16_t, kPort, "all_port", 80, "");
KNOBS_OPTION(std::string, all_device, "gpu:0", "Help.",
             .choices = {"gpu:0", "cpu:10", "tpu:-12"});
KNOBS_OPTION(std::string, all_odd, "it's $(touch ran)", "",
             .choices = {"it's $(touch ran)"});
KNOBS_OPTION(int, all_hidden, 0, "", .hidden = true);

KNOBS_OPTION(int, all_cap, 10, "");
KNOBS_OPTION(
    int, all_use, 5, "", .check = [](int use) {
      return use <= all_cap.Get() ? absl::OkStatus()
                                  : absl::OutOfRangeError("above the cap");
    });

int main(int argc, char** argv) { knobs::ParseCommandLine(argc, argv); }
