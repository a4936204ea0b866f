#include "harness.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "knobs/config_saver.h"
#include "knobs/internal/test_support.h"
#include "knobs/knobs.h"

enum class Mode : int8_t { kOff = -1, kOn = 1 };

struct Node {
  uint16_t port = 0;
  std::optional<Mode> mode;
  knobs::Map<std::string> the_tags;
  std::vector<Node> kids;
};

static knobs::Schema<Node> KnobsSchema(const Node* /*type*/) {
  return knobs::Schema<Node>()
      .Field("p", &Node::port, "", {1})
      .Field("e", &Node::mode, "", {{}, {}, {{"on", Mode::kOn}}})
      .Field("a_b", &Node::the_tags, "")
      .Field("r", &Node::kids, "");
}

KNOBS_OPTION(std::vector<Node>, r, {}, "");
KNOBS_OPTION(knobs::Dynamic, a, {}, "");
KNOBS_OPTION(knobs::Map<std::vector<std::optional<double>>>, j, {}, "",
             .merge = true);
KNOBS_OPTION(std::vector<std::string>, k, std::vector<std::string>({"a"}), "",
             .merge = true);
KNOBS_OPTION(std::optional<bool>, z, std::nullopt, "");
KNOBS_OPTION(bool, b, false, "");
KNOBS_OPTION(int32_t, i, 1, "", .min = -5, .aliases = {"old"});
KNOBS_OPTION(int64_t, n, 1, "");
KNOBS_OPTION(uint64_t, u, 1, "");
KNOBS_OPTION(float, f, 1, "");
KNOBS_OPTION(double, d, 1, "");
KNOBS_OPTION(std::string, s, "", "");
KNOBS_OPTION(absl::Duration, t, absl::Seconds(1), "");
KNOBS_OPTION(Mode, e, Mode::kOff, "",
             .choices = {{"off", Mode::kOff}, {"on", Mode::kOn}});
KNOBS_OPTION(std::vector<std::string>, l, {}, "");
KNOBS_OPTION(std::optional<std::string>, o, std::nullopt, "");
KNOBS_OPTION(std::optional<std::vector<float>>, v, std::nullopt, "", .min = 0);
KNOBS_OPTION(int, s_a_b, 1, "");
KNOBS_OPTION(uint16_t, w, 1, "");
KNOBS_OPTION(knobs::Bytes, y, {}, "");
KNOBS_OPTION(std::chrono::milliseconds, c, {}, "");
KNOBS_OPTION(std::chrono::duration<double>, g, {}, "");
KNOBS_OPTION(knobs::Map<std::string>, m, {}, "");
KNOBS_OPTION(knobs::Map<knobs::Bytes>, q, {}, "", .repeatable = true);

namespace {

std::string EveryLayer() {
  std::string text;
  for (const knobs::OptionInfo& info : knobs::Config::Global().List()) {
    text += knobs::Config::Global().Explain(info.name)->ToString();
  }
  return text;
}

std::string EveryValue() {
  std::string text;
  for (const knobs::OptionInfo& info : knobs::Config::Global().List()) {
    text += *knobs::Config::Global().ReadText(info.name) + "\n";
  }
  return text;
}

bool IsPrintable(const std::string& text) {
  return std::none_of(text.begin(), text.end(), [](unsigned char c) {
    return (c < ' ' && c != '\n') || c == 0x7f;
  });
}

}  // namespace

void Require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "does not hold: %s\n", what);
  std::abort();
}

const std::string& FileWith(std::string_view contents) {
  static const std::string kPath =
      "/proc/self/fd/" + std::to_string(memfd_create("input", 0));
  std::ofstream(kPath, std::ios::binary) << contents;
  return kPath;
}

absl::Status LoadText(std::string_view json) {
  return knobs::LoadFile(FileWith(json));
}

void Attempt(const std::function<absl::Status()>& change) {
  static const std::string kUnchanged = EveryLayer();
  const auto restore = knobs::internal::SaveConfig({});
  const absl::Status status = change();
  if (!status.ok()) {
    Require(EveryLayer() == kUnchanged, "refused means unchanged");
    Require(IsPrintable(std::string(status.message())), "errors are printable");
    return;
  }
  Require(IsPrintable(knobs::DumpText()), "the table is printable");
  const std::string values = EveryValue();
  const absl::StatusOr<std::string> dump = knobs::DumpJson();
  restore();
  if (!dump.ok()) {
    // The text of a map may have a byte outside ASCII as an escape.
    return Require(absl::StrContains(dump.status().message(), "inf or nan") ||
                       values.find("\\ufffd") != std::string::npos ||
                       values.find("\\x") != std::string::npos ||
                       std::any_of(values.begin(), values.end(),
                                   [](unsigned char c) { return c > 0x7f; }),
                   "ASCII always dumps");
  }
  Require(LoadText(*dump).ok(), "a dump loads");
  Require(EveryValue() == values && knobs::DumpJson() == dump,
          "a dump round-trips");
  restore();
}
