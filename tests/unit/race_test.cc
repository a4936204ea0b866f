// Races and waits between readers and writers.

#ifndef _WIN32
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

#include <atomic>
#include <filesystem>
#include <fstream>
#include <thread>

#include "support.h"

namespace test {
namespace {

using RaceTest = KnobsTest;

TEST_F(RaceTest, NoPairOfReadsGoesBackwards) {
  auto& n = Define("t_n", 0);
  constexpr int kLast = 20'000;
  int backwards = 0;
  OnThreads(2, [&](size_t me) {
    for (int i = 1; me == 0 && i <= kLast; ++i) n.Set(i).IgnoreError();
    for (int last = 0; me == 1 && last < kLast;) {
      const int global = n.GetGlobal();
      const int local = n.Get();
      backwards += static_cast<int>(global < last || local < global);
      last = local;
    }
  });
  EXPECT_EQ(backwards, 0);
}

#ifndef _WIN32
// The first load is held up in a pipe, which a new file replaces meanwhile.
TEST_F(RaceTest, NewerContentWinsWhenLoadsOfAPathOverlap) {
  auto& n = Define("t_n", 0);
  for (const bool as_flag : {false, true}) {
    const std::string path = Path("a.json");
    std::filesystem::remove(path);
    ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
    std::thread slow([&] {
      EXPECT_OK(as_flag ? ParseKnown({"--knobs_file", path}).status()
                        : knobs::LoadFile(path));
    });
    std::ofstream pipe(path);
    Save("a.json", R"({"t_n": 2})");
    EXPECT_OK(knobs::LoadFile(path));
    pipe << R"({"t_n": 1})";
    pipe.close();
    slow.join();
    EXPECT_EQ(n.Get(), 2);
  }
}
#endif

TEST_F(RaceTest, LookupByNameSurvivesASaverThatEnds) {
  ASSERT_OK(knobs::RegisterAbslFlags());
  std::atomic<bool> done = false;
  OnThreads(2, [&](size_t me) {
    for (int i = 0; me == 0 && !done; done = ++i == 300) {
      const ConfigSaver saver;
      Define("t_brief", 7, {.aliases = {"t_old"}});
      std::this_thread::yield();
    }
    while (!done) {
      const absl::StatusOr<int> value = Registry().Read<int>("t_brief");
      EXPECT_TRUE(value.ok() ? *value == 7 : absl::IsNotFound(value.status()));
      Registry().Explain("t_brief").IgnoreError();
      Context().WithText("t_brief", "8").IgnoreError();
      EXPECT_OK(knobs::RegisterAbslFlags());
    }
  });
}

#ifndef _WIN32
bool RunInRealTime(int priority) {
  const sched_param parameter = {priority};
  return pthread_setschedparam(pthread_self(), SCHED_FIFO, &parameter) == 0;
}

// On one processor, the writer wakes while the reader is renewing its views.
TEST_F(RaceTest, RealTimeWriterDoesNotSpinOnALesserReader) {
  bool allowed = false;
  std::thread([&] { allowed = RunInRealTime(1); }).join();
  if (!allowed) GTEST_SKIP() << "This user may not use SCHED_FIFO.";
  std::vector<Option<std::string>*> texts(200);
  for (size_t i = 0; i < texts.size(); ++i) {
    texts[i] = &Define<std::string>("t_" + std::to_string(i), "");
  }
  cpu_set_t one = {};
  CPU_SET(static_cast<size_t>(sched_getcpu()), &one);
  std::atomic<int> ready = 0;
  std::atomic<bool> done = false;
  alarm(120);
  OnThreads(2, [&](size_t me) {
    ++ready;
    while (ready < 2) std::this_thread::yield();
    EXPECT_TRUE(RunInRealTime(me == 0 ? 2 : 1));
    EXPECT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
    for (unsigned i = 0; me == 0 && !done; done = ++i == 60) {
      for (auto* text : texts) text->Set(std::to_string(i)).IgnoreError();
      usleep(5 + i);
    }
    while (!done) {
      for (const auto* text : texts) (void)text->View();
    }
  });
  alarm(0);
  EXPECT_EQ(texts.back()->Get(), "59");
}
#endif

TEST_F(RaceTest, SummariesThatOverlapLeaveWholeFiles) {
  auto& run = Define<std::string>("t_run", "");
  for (int round = 0; round < 30; ++round) {
    OnThreads(4, [&](size_t me) {
      const Override guard(run, "<" + std::to_string(me) + ">");
      EXPECT_OK(knobs::WriteSummary(Path("run")));
    });
    const ConfigSaver saver;
    ASSERT_OK(knobs::LoadFile(Path("run/config.json")));
    ASSERT_THAT(run.Get(), HasPattern("^<[0-3]>$"));
    ASSERT_THAT(ReadAll(Path("run/config.txt")), HasPattern("<[0-3]>"));
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(Path("run")), {}),
            2);
}

}  // namespace
}  // namespace test
