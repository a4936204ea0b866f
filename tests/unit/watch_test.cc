// WatchFiles. A test waits for the next report; to show that none comes, it
// lets some periods pass and then makes a change whose report must be the next.

#ifndef _WIN32
#include <poll.h>
#include <pthread.h>
#include <sys/inotify.h>
#include <unistd.h>
#endif

#include <chrono>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <fstream>
#include <mutex>
#include <stdexcept>

#include "base/locks.h"
#include "base/os/os.h"
#include "base/text.h"
#include "support.h"
#include "volume.h"

namespace test {
namespace {

class WatchTest : public KnobsTest {
 protected:
  void SetUp() override {
    ASSERT_OK(knobs::LoadFile(Write("a.json", R"({"t_n": 1})")));
  }

  void Watch(absl::Duration period = absl::Milliseconds(2)) {
    watch = knobs::WatchFiles(
        {period, [this](const absl::StatusOr<knobs::Outcome>& outcome) {
           Strings parts =
               outcome.ok() ? Changes(*outcome) : Strings{Describe(outcome)};
           if (outcome.ok() && !outcome->needs_restart.empty())
             parts.push_back("restart " + outcome->needs_restart[0]);
           Report(knobs::internal::Join(parts, ", "));
         }});
  }

  void Report(const std::string& report) {
    const std::lock_guard lock(mutex_);
    reports_.push_back(report);
    reported_.notify_all();
  }

  std::string Next() {
    std::unique_lock lock(mutex_);
    if (!reported_.wait_for(lock, std::chrono::seconds(60),
                            [&] { return !reports_.empty(); }))
      return "no report";
    std::string report = reports_.front();
    reports_.pop_front();
    return report;
  }

  static void LetPeriodsPass() {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
  }

 private:
  std::mutex mutex_;
  std::condition_variable reported_;
  std::deque<std::string> reports_;

 protected:
  Option<int>& n = Define("t_n", 0);
  knobs::Subscription watch;
};

TEST_F(WatchTest, SeesAChangeThatKeepsSizeAndTime) {
  const auto time = std::filesystem::last_write_time(Path("a.json"));
  Watch();
  LetPeriodsPass();
  std::fstream(Path("a.json"), std::ios::in | std::ios::out) << R"({"t_n": 2})";
  std::filesystem::last_write_time(Path("a.json"), time);
  EXPECT_EQ(Next(), "t_n: 1 -> 2");
}

TEST_F(WatchTest, ABadFileIsReportedOnceAndThenItsMending) {
  Watch();
  for (const auto& [text, cause] : {std::pair("", "empty"),
                                    {R"({"t_n": 2)", "end of input"},
                                    {R"({"t_n": "x"})", "bad value"}}) {
    Save("a.json", text);
    EXPECT_THAT(Next(), HasSubstr(cause));
    LetPeriodsPass();
  }
  std::filesystem::remove(Path("a.json"));
  EXPECT_THAT(Next(), HasSubstr("No such file"));
  LetPeriodsPass();
  Save("a.json", R"({"t_n": 1})");
  EXPECT_EQ(Next(), "");
  LetPeriodsPass();
  Save("a.json", R"({"t_n": 3})");
  EXPECT_EQ(Next(), "t_n: 1 -> 3");
}

TEST_F(WatchTest, MakesAChangeAgainThatTheProgramUndid) {
  Watch(absl::Milliseconds(100));
  for (int i = 0; i < 2; ++i) {
    Save("a.json", R"({"t_n": 2})");
    std::string report = Next();
    // If this thread stalled in the last round, the watcher undid the change.
    if (report == "t_n: 2 -> 1") report = Next();
    EXPECT_EQ(report, "t_n: 1 -> 2");
    Save("a.json", R"({"t_n": 1})");
    ASSERT_OK(knobs::ReloadFiles());
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
  }
}

// Each report on a.json shows that the watcher has looked at both files.
TEST_F(WatchTest, WaitsForAWriterToCloseTheFile) {
  Define("t_qps", 0);
  ASSERT_OK(knobs::LoadFile(Write("b.env", "T_QPS=2")));
  Watch();
  std::ofstream file(Path("b.env"));
  file << "T_QPS=50" << std::flush;
  Save("a.json", R"({"t_n": 2})");
  EXPECT_EQ(Next(), "t_n: 1 -> 2");
  Save("a.json", R"({"t_n": 3})");
  EXPECT_EQ(Next(), "t_n: 2 -> 3");
  EXPECT_ERROR(Registry().Sources().back().error, kUnavailable,
               "a writer has it open");

  file << "00";
  file.close();
  EXPECT_EQ(Next(), "t_qps: 2 -> 5000");
  EXPECT_OK(Registry().Sources().back().error);
}

TEST_F(WatchTest, ReportsNoMendingUntilTheWriterHasClosedTheFile) {
  Define("t_qps", 0);
  ASSERT_OK(knobs::LoadFile(Write("b.env", "T_QPS=2")));
  Watch();
  std::filesystem::remove(Path("b.env"));
  EXPECT_THAT(Next(), HasSubstr("No such file"));
  std::ofstream file(Path("b.env"));
  file << "T_QPS=3" << std::flush;
  LetPeriodsPass();
  file << "0";
  file.close();
  std::string report = Next();
  // This thread may have stalled before its first write.
  if (report.find("it is empty") != std::string::npos) report = Next();
  EXPECT_EQ(report, "t_qps: 2 -> 30");
}

TEST_F(WatchTest, WaitsForAWriterThatCameFirstWhateverReadersDo) {
  Define("t_qps", 0);
  ASSERT_OK(knobs::LoadFile(Write("b.env", "T_QPS=2")));
  std::ofstream file(Path("b.env"), std::ios::app);
  Watch();
  for (int i = 0; i < 3; ++i) {
    const std::ifstream reader(Path("b.env"));
    file << "0" << std::flush;
    LetPeriodsPass();
  }
  file.close();
  EXPECT_EQ(Next(), "t_qps: 2 -> 2000");
}

#ifndef _WIN32
TEST_F(WatchTest, WaitsOnlySoLongForAChangeThatNoClosingFollows) {
  const std::string path = Path("a.json");
  for (const int patience : {1, 0}) {
    const auto writers =
        knobs::internal::os::OpenWriters::Make(std::chrono::hours(patience));
    EXPECT_FALSE(writers->WasBusy(path, std::nullopt, /*is_changing=*/true));
    std::filesystem::resize_file(path, std::filesystem::file_size(path) - 1);
    writers->BeginLook();
    EXPECT_EQ(writers->WasBusy(path, std::nullopt, /*is_changing=*/true),
              patience > 0);
  }
}
#endif

// The directory makes a look slow, so that the writer often closes during one.
TEST_F(WatchTest, TakesNoHalfThatItReadJustBeforeTheWriterClosed) {
  auto& qps = Define("t_qps", 0);
  std::filesystem::create_directory(Path("d"));
  for (int i = 0; i < 30; ++i) Write("d/" + std::to_string(i) + ".json", "{}");
  ASSERT_OK(knobs::LoadFile(Write("b.env", "T_QPS=100")));
  ASSERT_OK(knobs::LoadFile(Path("d")));
  Watch(absl::Milliseconds(1));
  for (int i = 101; i < 111; ++i) {
    std::ofstream file(Path("b.env"));
    file << "T_QPS=1" << std::flush;
    LetPeriodsPass();
    file << std::to_string(i).substr(1);
    file.close();
    ASSERT_THAT(Next(), ::testing::EndsWith(" -> " + std::to_string(i)));
    LetPeriodsPass();
  }
  EXPECT_EQ(qps.Get(), 110);
}

TEST_F(WatchTest, TakesNoHalfOfAFileThatKeepsBeingRewritten) {
  Watch(absl::Milliseconds(1));
  for (int i = 2; i < 300; ++i) {
    std::ofstream(Path("a.json")) << R"({"t_n": )" << i << "}";
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  Save("a.json", R"({"t_n": 300})");
  for (std::string report; !knobs::internal::EndsWith(report, "-> 300");)
    ASSERT_THAT(report = Next(), ::testing::StartsWith("t_n: "));
}

TEST_F(WatchTest, AppliesChangesWhileAFileKeepsBeingReplaced) {
  const auto& busy = Define("t_busy", 0);
  ASSERT_OK(knobs::LoadFile(Write("b.env", "T_BUSY=1")));
  Watch(absl::Milliseconds(20));
  Save("a.json", R"({"t_n": 2})");
  // This ends only if both files are applied. Each text is unlike the last.
  for (int i = 2; n.Get() != 2 || busy.Get() == 1; ++i) {
    ASSERT_LT(i, 60'000);
    Save("b.env", "T_BUSY=" + std::to_string(i) + "\n");
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  watch = {};
}

TEST_F(WatchTest, WaitsForTheFirstFileOfADirectoryToBeClosed) {
  Define("t_qps", 0);
  std::filesystem::create_directory(Path("d"));
  ASSERT_OK(knobs::LoadFile(Path("d")));
  Watch();
  std::ofstream file(Path("d/t_qps"));
  file << "50" << std::flush;
  Save("a.json", R"({"t_n": 2})");
  EXPECT_EQ(Next(), "t_n: 1 -> 2");
  file << "00";
  file.close();
  EXPECT_EQ(Next(), "t_qps: 0 -> 5000");
}

TEST_F(WatchTest, NeverMixesFilesWhileTheirLinkKeepsBeingSwapped) {
  NEEDS_POSIX("symlinks");
  const auto& often = Define("t_often", 0);
  const auto& seldom = Define<std::string>("t_seldom", "");
  const auto swap = [&](int version) {
    const std::string name = std::to_string(version);
    std::filesystem::create_directory(Path(name));
    Write(name + "/a.env", "T_OFTEN=" + name);
    Write(name + "/b.env",
          "T_SELDOM=" + std::string(static_cast<size_t>(version / 8), 'x'));
    std::filesystem::create_directory_symlink(name, Path("next"));
    std::filesystem::rename(Path("next"), Path("current"));
  };
  swap(0);
  ASSERT_OK(knobs::LoadFile(Path("current/a.env")));
  ASSERT_OK(knobs::LoadFile(Path("current/b.env")));
  std::atomic<int> reloads = 0;
  const auto rule =
      Registry().AddRule("one version", [&](const knobs::Values& next) {
        EXPECT_EQ(next.Get(seldom).size(),
                  static_cast<size_t>(next.Get(often) / 8));
        ++reloads;
        return absl::OkStatus();
      });
  Watch();
  for (int version = 1; reloads < 20; ++version) {
    swap(version);
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
  watch = {};
}

TEST_F(WatchTest, FollowsAVolumeThatIsLoadedLater) {
  NEEDS_POSIX("symlinks");
  Define("t_m", 0);
  Watch();
  Volume volume(Path("volume"));
  volume.Publish({{"t_n", "2"}});
  ASSERT_OK(knobs::LoadFile(Path("volume")));
  volume.Publish({{"t_m", "3"}}, &LetPeriodsPass);
  EXPECT_EQ(Next(), "t_m: 0 -> 3, t_n: 2 -> 1");
}

TEST_F(WatchTest, FollowsASecretAndReportsARestartOnce) {
  const auto& token = Define<std::string>("t_token", "", {.secret = true});
  const auto& key = Define<std::string>(
      "t_key", "", {.mutability = Mutability::kStartup, .secret = true});
  const ScopedEnv token_file("T_TOKEN_FILE", Write("token", "a"));
  const ScopedEnv key_file("T_KEY_FILE", Write("key", "a"));
  EXPECT_EQ(key.Get(), "a");
  Watch();
  Save("key", "b");
  EXPECT_EQ(Next(), "restart t_key");
  Save("token", "b");
  EXPECT_EQ(Next(), "t_token: <secret> -> <secret>, restart t_key");
  EXPECT_EQ(token.Get(), "b");
  LetPeriodsPass();
  Save("key", "a");
  EXPECT_EQ(Next(), "");
  Save("a.json", "{}");
  EXPECT_EQ(Next(), "t_n: 1 -> 0");
  watch = {};
}

TEST_F(WatchTest, WarnsWithoutAFunction) {
  knobs::SetWarningHandler(
      [this](std::string_view text) { Report(std::string(text)); });
  Save("a.json", R"({"t_n": "x"})");
  watch = knobs::WatchFiles({absl::Milliseconds(2)});
  EXPECT_THAT(Next(), HasSubstr("the files were not reloaded: t_n: bad value"));
  watch = {};
  knobs::SetWarningHandler(nullptr);
}

#ifndef _WIN32
// The watcher goes on opening the file while this thread has the lock.
TEST_F(WatchTest, TakesNoRegistryLockWhileIdle) {
  Watch();
  Save("a.json", "{}");
  EXPECT_EQ(Next(), "t_n: 1 -> 0");
  const int events = inotify_init();
  const auto await_opens = [&] {
    inotify_event event{};
    pollfd ready = {events, POLLIN, 0};
    for (int i = 0; i < 5; ++i) {
      ASSERT_EQ(poll(&ready, 1, 10'000), 1);
      ASSERT_GT(read(events, &event, sizeof(event)), 0);
    }
  };
  ASSERT_GE(inotify_add_watch(events, Path("a.json").c_str(), IN_OPEN), 0);
  await_opens();
  {
    const knobs::internal::MutexLock lock(knobs::internal::registry_mutex);
    await_opens();
  }
  close(events);
}
#endif

TEST_F(WatchTest, StopsWithoutWaitingForThePeriod) {
  Watch(absl::InfiniteDuration());
  watch = {};
  Save("a.json", "{}");
  LetPeriodsPass();
  EXPECT_EQ(n.Get(), 1);
}

TEST_F(WatchTest, StopsFromItsOwnThread) {
  for (const bool from_on_reload : {true, false}) {
    // The watcher drops its function, and this with it, as its thread ends.
    std::shared_ptr<void> ends(nullptr,
                               [&](void* /*unused*/) { Report("ended"); });
    Event assigned;
    const auto stop = [&] {
      assigned.Await();
      watch = {};
    };
    const knobs::Subscription callback = n.OnChange([&](int value) {
      if (value == 3) stop();
    });
    watch = knobs::WatchFiles(
        {absl::Milliseconds(2),
         [&, ends = std::move(ends)](const auto& /*outcome*/) {
           EXPECT_TRUE(from_on_reload);
           stop();
         }});
    assigned.Raise();
    Save("a.json", from_on_reload ? R"({"t_n": 2})" : R"({"t_n": 3})");
    EXPECT_EQ(Next(), "ended");
  }
}

#ifndef _WIN32
TEST_F(WatchTest, BlocksSignalsOnItsThread) {
  watch = knobs::WatchFiles(
      {absl::Milliseconds(2), [&](const auto& /*outcome*/) {
         sigset_t blocked;
         pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
         Report(sigismember(&blocked, SIGTERM) == 1 ? "blocked" : "open");
       }});
  Save("a.json", "{}");
  EXPECT_EQ(Next(), "blocked");
}
#endif

#ifdef __cpp_exceptions
TEST_F(WatchTest, OutlivesAnException) {
  watch =
      knobs::WatchFiles({absl::Milliseconds(2), [&](const auto& /*outcome*/) {
                           Report(TextOf("t_n"));
                           throw std::runtime_error("no");
                         }});
  EXPECT_THAT(StderrOf([&] {
                for (const std::string value : {"2", "3"}) {
                  Save("a.json", "{\"t_n\": " + value + "}");
                  EXPECT_EQ(Next(), value);
                }
                watch = {};
              }),
              HasSubstr("threw an exception"));
}

TEST_F(WatchTest, ReportsAReloadWhoseCallbackOrRuleThrows) {
  const auto callback = n.OnChange([](int value) {
    if (value == 2) throw std::runtime_error("no");
  });
  const auto rule = Registry().AddRule("r", [&](const knobs::Values& values) {
    if (values.Get(n) == 3) throw std::runtime_error("no");
    return absl::OkStatus();
  });
  Watch();
  StderrOf([&] {
    Save("a.json", R"({"t_n": 2})");
    EXPECT_EQ(Next(), "t_n: 1 -> 2");
  });
  Save("a.json", R"({"t_n": 3})");
  EXPECT_THAT(Next(), HasSubstr("threw an exception"));
  EXPECT_FALSE(Registry().Sources().back().error.ok());
  watch = {};
  ASSERT_OK(knobs::UnloadFile(Path("a.json")));
}
#endif

TEST_F(WatchTest, AForkedChildDoesNotWaitForIt) {
  NEEDS_POSIX("fork");
  Event may_return;
  watch =
      knobs::WatchFiles({absl::Milliseconds(2), [&](const auto& /*outcome*/) {
                           Report("called");
                           may_return.Await();
                         }});
  Save("a.json", "{}");
  EXPECT_EQ(Next(), "called");
  // Once during the call, and once while it sleeps.
  for (int i = 0; i < 2; ++i) {
    ExpectInChild([&] {
      watch = {};
      EXPECT_OK(knobs::LoadFile(Write("b.env", "T_N=5")));
      EXPECT_OK(knobs::ReloadFiles());
      EXPECT_EQ(n.Get(), 5);
    });
    may_return.Raise();
    LetPeriodsPass();
  }
  watch = {};
}

}  // namespace
}  // namespace test
