// Bounded races, for the sanitizers to watch.

#include <atomic>
#include <cstdlib>
#include <future>
#include <thread>

#include "absl/flags/parse.h"
#include "absl/flags/reflection.h"
#include "support.h"

namespace test {
namespace {

class StressTest : public KnobsTest {
 protected:
  // Runs each job on a thread of its own, until all have had `rounds` turns.
  static void Race(int rounds,
                   const std::vector<std::function<void(int)>>& jobs) {
    std::atomic<size_t> unfinished = jobs.size();
    OnThreads(jobs.size(), [&](size_t me) {
      for (int i = 1; unfinished > 0; ++i) {
        if (i <= 20 * rounds) jobs[me](i);
        if (i == rounds) --unfinished;
        std::this_thread::yield();
      }
    });
  }

  static std::string Text(int i) {
    return std::string(300, i % 2 == 0 ? 'a' : 'b');
  }
  static void ExpectWhole(const std::string& text) {
    EXPECT_TRUE(text == Text(0) || text == Text(1)) << text;
  }

  Option<std::string>& text =
      Define("s_text", Text(0), {.in_fingerprint = true});
  Option<int>& n = Define("s_n", 0, {.min = 0});
};

TEST_F(StressTest, EightReadersSeeOnlyWholeStrings) {
  std::vector<std::function<void(int)>> jobs(8, [&](int) {
    const auto view = text.View();
    ExpectWhole(text.Get());
    ExpectWhole(*view);
  });
  jobs.emplace_back([&](int i) { EXPECT_OK(text.Set(Text(i))); });
  Race(1000, jobs);
}

TEST_F(StressTest, EverythingAtOnce) {
  ASSERT_OK(knobs::RegisterAbslFlags());
  auto& echo = Define("s_echo", 0);
  const std::string file = Write("a.json", R"({"s_n": 3})");
  const auto relay = n.OnChange([&](int v) { EXPECT_OK(echo.Set(v)); });
  Race(60, {[&](int) {
              EXPECT_GE(n.Get(), 0);
              ExpectWhole(TextOf("s_text"));
              (void)knobs::Fingerprint();
            },
            [&](int i) { EXPECT_OK(i % 3 == 0 ? n.Reset() : n.Set(i)); },
            [&](int i) {
              EXPECT_OK(Registry().Commit(
                  knobs::Transaction().Set(n, i).Set(text, Text(i))));
            },
            [&](int i) {
              if (i > 100) return;
              auto& fresh = Define("s_" + std::to_string(i), i);
              const Override guard(fresh, 0);
              EXPECT_EQ(fresh.Get(), 0);
            },
            [&](int) {
              EXPECT_OK(knobs::LoadFile(file));
              EXPECT_OK(Registry().ReloadEnv());
              EXPECT_OK(knobs::DumpJson());
            },
            [&](int i) {
              const Override guard(text, Text(i));
              auto view = std::async(std::launch::async,
                                     knobs::Bind([&] { return text.View(); }));
              EXPECT_EQ(*view.get(), Text(i));
            },
            [&](int) {
              const auto captured = std::make_unique<std::string>();
              const auto brief = text.OnChange([&](const std::string& v) {
                std::this_thread::yield();
                *captured = v;
              });
              const auto rule = Registry().AddRule(
                  "r", [](auto&) { return absl::OkStatus(); });
              std::this_thread::yield();
            },
            [&](int i) {
              const absl::FlagSaver saver;
              Argv line({"--s_n=" + std::to_string(i)});
              absl::ParseCommandLine(line.argc(), line.argv());
              ExpectWhole(absl::FindCommandLineFlag("s_text")->CurrentValue());
            },
            [&](int i) { EXPECT_OK(ParseKnown({"--s_text", Text(i)})); }});
  ASSERT_OK(n.Set(123456));
  EXPECT_EQ(echo.Get(), 123456);
}

TEST_F(StressTest, ThreadsMayStillReadAndWriteAsTheProcessExits) {
  const Outcome outcome = RunInChild([&] {
    static std::atomic<int> rounds = 0;
    for (int t = 0; t < 4; ++t) {
      std::thread([&] {
        for (int i = 0;; ++i) {
          const Override guard(n, i % 100);
          text.Set(Text(i)).IgnoreError();
          if (text.Get().size() != 300 || TextOf("s_n").empty()) std::abort();
          ++rounds;
        }
      }).detach();
    }
    while (rounds < 200) std::this_thread::yield();
  });
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
}

}  // namespace
}  // namespace test
