// Dumps, summaries and --knobs_print.

#ifndef _WIN32
#include <sys/resource.h>
#include <unistd.h>
#endif

#include <cmath>
#include <csignal>
#include <cstdint>
#include <iostream>
#include <limits>
#include <optional>
#include <random>

#include "absl/base/casts.h"
#include "support.h"

namespace test {
namespace {

class DumpTest : public KnobsTest {
 protected:
  // Dumps the option with `value`, and loads that where it has another.
  template <typename T>
  T RoundTrip(const T& value) {
    const ConfigSaver saver;
    auto& option = Define<T>("t_x", T());
    std::string json;
    {
      const Override guard(option, value);
      json = knobs::DumpJson().value();
    }
    EXPECT_OK(knobs::LoadFile(Write("dump.json", json)));
    EXPECT_EQ(Registry().Explain("t_x")->winner.source, knobs::Source::kFile);
    return option.Get();
  }

  template <typename T>
  void ExpectExact(std::initializer_list<T> values) {
    for (const T& value : values) EXPECT_EQ(RoundTrip(value), value);
  }

  static std::string Print(const std::string& format) {
    return StdoutOf(
        [&] { EXPECT_OK(ParseKnown({"--knobs_print=" + format})); });
  }

  // Expects WriteSummary to fail, in a child process set up by `hinder`.
  void ExpectSummaryKept(const std::function<void()>& hinder,
                         const char* cause) {
    auto& text = Define<std::string>("t_text", "");
    ASSERT_OK(knobs::WriteSummary(Path("run")));
    const auto both = [&] {
      return ReadAll(Path("run/config.json")) + ReadAll(Path("run/config.txt"));
    };
    const std::string before = both();
    const Override guard(text, std::string(20'000, 'x'));
    const Outcome outcome = RunInChild([&] {
      hinder();
      std::cout << knobs::WriteSummary(Path("run")) << std::flush;
      _exit(0);
    });
    std::filesystem::permissions(Path(""), std::filesystem::perms::owner_all);
    EXPECT_THAT(outcome.out, HasSubstr(cause));
    EXPECT_EQ(both(), before);
    EXPECT_EQ(
        std::distance(std::filesystem::directory_iterator(Path("run")), {}), 2);
  }
};

TEST_F(DumpTest, NumbersRoundTrip) {
  using Double = std::numeric_limits<double>;
  ExpectExact<int32_t>({INT32_MIN, INT32_MAX});
  ExpectExact<uint32_t>({UINT32_MAX});
  ExpectExact<int64_t>({INT64_MIN, INT64_MAX, (int64_t{1} << 53) + 1});
  ExpectExact<uint64_t>({UINT64_MAX});
  ExpectExact({0.1, Double::max(), Double::denorm_min(), -Double::infinity()});
  // The second is wrong if its shortest text is read as a double and rounded.
  ExpectExact({0.1F, 7.038531e-26F, std::numeric_limits<float>::max()});
  EXPECT_TRUE(std::isnan(RoundTrip(Double::quiet_NaN())));
  EXPECT_TRUE(std::signbit(RoundTrip(-0.0)));
}

TEST_F(DumpTest, RandomFloatsRoundTrip) {
  std::mt19937_64 random(1);
  std::vector<float> floats;
  std::vector<double> doubles = {std::numeric_limits<double>::infinity()};
  for (int i = 0; i < 2000; ++i) {
    floats.push_back(absl::bit_cast<float>(static_cast<uint32_t>(random())));
    doubles.push_back(absl::bit_cast<double>(random()));
  }
  const auto is_nan = [](auto x) { return std::isnan(x); };
  floats.erase(std::remove_if(floats.begin(), floats.end(), is_nan),
               floats.end());
  doubles.erase(std::remove_if(doubles.begin(), doubles.end(), is_nan),
                doubles.end());
  ExpectExact({floats});
  ExpectExact({doubles});
}

TEST_F(DumpTest, TextAndShapesRoundTrip) {
  ExpectExact<std::string>(
      {"", " \"a\"\\\r\n", "// é😀", std::string("a\0b", 3)});
  ExpectExact<Strings>({Strings(), Strings{""}, Strings{"a,b", " c "}});
  ExpectExact<std::optional<std::string>>({std::nullopt, "", "null"});
  ExpectExact<std::optional<Strings>>({std::nullopt, Strings()});
  ExpectExact({absl::Nanoseconds(-0.25),
               absl::Hours(999999) + absl::Nanoseconds(1),
               absl::InfiniteDuration()});
  ExpectExact({std::vector<Endpoint>{{"a,b", 1}}});
}

// What a release has written must load for ever: add cases, and change none.
TEST_F(DumpTest, StoredDumpKeepsItsMeaning) {
  const std::string members = R"(
  "t_bool": true,
  "t_color": "blue",
  "t_double": "-inf",
  "t_endpoint": "db:1",
  "t_float": 0.1,
  "t_list": [
    "a,b",
    "\u00e9"
  ],
  "t_maybe": null,
  "t_u64": 18446744073709551615,
  "t_wait": "1h30m"
})";
  Define("t_bool", false);
  DefineColor("t_color");
  Define("t_double", 0.0);
  Define("t_endpoint", Endpoint());
  Define("t_float", 0.0F);
  Define<Strings>("t_list", {});
  Define<std::optional<int>>("t_maybe", 1);
  Define<uint64_t>("t_u64", 0);
  Define("t_wait", absl::ZeroDuration());
  ASSERT_OK(knobs::LoadFile(Write("stored.json", "{" + members)));
  EXPECT_THAT(knobs::DumpJson().value(), HasSubstr(members));
}

TEST_F(DumpTest, WhatJsonCannotHoldIsAnError) {
  auto& list = Define<Strings>("t_list", {});
  Define("t_n", 0);
  {
    const Override guard(list, {"caf\xe9"});
    EXPECT_ERROR(knobs::DumpJson(), kInvalidArgument, "t_list", "UTF-8");
    EXPECT_ERROR(knobs::WriteSummary(Path("run")), kInvalidArgument);
    EXPECT_FALSE(std::filesystem::exists(Path("run")));
  }
  const ScopedEnv env("T_N", "x");
  EXPECT_ERROR(knobs::DumpJson(), kInvalidArgument, "T_N");
  EXPECT_THAT(knobs::DumpText(), HasSubstr("<error>"));
}

TEST_F(DumpTest, SummaryHoldsBothDumps) {
  ASSERT_OK(knobs::WriteSummary(Path("new/run")));
  EXPECT_EQ(ReadAll(Path("new/run/config.json")), knobs::DumpJson().value());
  EXPECT_EQ(ReadAll(Path("new/run/config.txt")), knobs::DumpText());
}

TEST_F(DumpTest, SummaryKeepsAFilesPermissions) {
  NEEDS_POSIX("file modes");
  namespace fs = std::filesystem;
  fs::permissions(Write("config.json", ""), fs::perms::owner_read);
  ASSERT_OK(knobs::WriteSummary(Path("")));
  EXPECT_EQ(fs::status(Path("config.json")).permissions(),
            fs::perms::owner_read);
}

TEST_F(DumpTest, LoadingADumpDoesNotWarnOfUnusedDeprecatedOptions) {
  Define("t_n", 1, {.deprecated = "gone"});
  const std::string path = Write("a.json", knobs::DumpJson().value());
  EXPECT_EQ(StderrOf([&] { EXPECT_OK(knobs::LoadFile(path)); }), "");
}

#ifndef _WIN32
TEST_F(DumpTest, WriteThatRunsOutOfSpaceLeavesTheEarlierSummary) {
  ExpectSummaryKept(
      [] {
        std::signal(SIGXFSZ, SIG_IGN);
        const rlimit limit = {10'000, 10'000};
        setrlimit(RLIMIT_FSIZE, &limit);
      },
      "File too large");
}

TEST_F(DumpTest, WriteWithoutPermissionLeavesTheEarlierSummary) {
  namespace fs = std::filesystem;
  ExpectSummaryKept(
      [&] {
        fs::permissions(Path(""), fs::perms::none);
        // Root may write anywhere.
        if (geteuid() == 0 && seteuid(65534) != 0) _exit(1);
      },
      "Permission denied");
}
#endif

TEST_F(DumpTest, TextIsAlignedAndMarksWhatDiffers) {
  Define("t_a", 1);
  Define("t_b", 1);
  Define<std::string>("t_c", "");
  ASSERT_OK(ParseKnown({"--t_a=1", "--t_c=é\n\x1b"}));
  const std::string table = Print("text");
  EXPECT_THAT(table, HasPattern("\n  t_a +1 +flag --t_a\n  t_b +1 +default\n"));
  const auto column = [&](const std::string& text) {
    const size_t at = table.find(text);
    return at - table.rfind('\n', at);
  };
  EXPECT_THAT(table, HasSubstr("\n* t_c "));
  EXPECT_THAT(table, HasSubstr(R"("é\n\x1b")"));
  // "é" is two bytes wide and one column.
  EXPECT_EQ(column("flag --t_c (default \"\")"), column("flag --t_a") + 1);
}

TEST_F(DumpTest, MarkdownKeepsTextAsText) {
  ASSERT_OK(
      Registry().Define<std::string>("t_x", "a|b", "*x* _y_ a_b\n<b>\x1b[0m"));
  EXPECT_THAT(
      Print("markdown"),
      HasSubstr(
          R"(| `t_x` | string | "a\|b" | T_X | \*x\* \_y_ a_b &lt;b&gt;\\x1b\[0m |)"));
}

}  // namespace
}  // namespace test
