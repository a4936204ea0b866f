// Options as gflags: on gflags' command line, and on a page that uses its
// reflection.

#include <optional>

#include "server.h"

namespace test {
namespace {

class MirrorTest : public GflagsTest {
 protected:
  Option<int>& threads = Define("threads", 4, {.min = 1, .aliases = {"jobs"}});
  Option<bool>& cache = Define("cache", true);
  Option<Strings>& tags = Define<Strings>("tags", {}, {.repeatable = true});
  Option<std::string>& token =
      Define<std::string>("token", "", {.secret = true});
};

TEST_F(MirrorTest, EachParserSetsOptions) {
  const std::string flagfile = Write("f", "--tags=a\n--port=81\n--theirs=1\n");
  UnderEachParser([&](Parser parser) {
    ASSERT_OK(Adopt());
    ASSERT_OK(Parse(
        {"--threads", "8", "--nocache", "--flagfile=" + flagfile, "--tags=b"},
        parser));
    EXPECT_EQ(threads.Get(), 8);
    EXPECT_FALSE(cache.Get());
    EXPECT_THAT(tags.Get(), ElementsAre("a", "b"));
    EXPECT_EQ(FLAGS_port, 81);
    EXPECT_THAT(Why("threads"), HasSubstr("8 from flag --threads"));
    EXPECT_EQ(Page("threads").current_value, "8");
    EXPECT_EQ(Page("cache").current_value, "false");
    EXPECT_EQ(Page("tags").current_value, "a,b");
  });
}

TEST_F(MirrorTest, FlagThatRepeatsTheDefaultHidesAFile) {
  ExpectInChild([&] {
    ASSERT_OK(Adopt());
    ASSERT_OK(Parse({"--cache", "--threads=4",
                     FileFlag(R"({"cache": false, "threads": 2})")}));
    EXPECT_TRUE(cache.Get());
    EXPECT_EQ(threads.Get(), 4);
  });
}

TEST_F(MirrorTest, FlagThatIsNotGivenLeavesTheFile) {
  ExpectInChild([&] {
    ASSERT_OK(Adopt());
    ASSERT_OK(Parse({FileFlag(R"({"cache": false, "threads": 2})")}));
    EXPECT_FALSE(cache.Get());
    EXPECT_EQ(threads.Get(), 2);
  });
}

TEST_F(MirrorTest, BadValueStopsGflagsWithTheReason) {
  const Outcome outcome = RunInChild([&] {
    Adopt().IgnoreError();
    Parse({"--threads=0"}).IgnoreError();
  });
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("at least 1"));
}

TEST_F(MirrorTest, PageListsAndSetsOptions) {
  UnderEachParser([&](Parser parser) {
    ASSERT_OK(Adopt());
    ASSERT_OK(Parse({FileFlag("{}")}, parser));
    EXPECT_THAT(Page("threads").description, HasSubstr("Help."));
    EXPECT_EQ(Page("threads").default_value, "4");
    EXPECT_TRUE(Page("threads").is_default);
    EXPECT_EQ(Page("cache").type, "bool");

    EXPECT_TRUE(SetOnPage("threads", "0x10"));
    EXPECT_TRUE(SetOnPage("cache", "no"));
    EXPECT_EQ(threads.Get(), 16);
    EXPECT_FALSE(cache.Get());
    EXPECT_EQ(Page("threads").current_value, "16");
    EXPECT_EQ(Page("jobs").current_value, "16");
    EXPECT_THAT(Why("threads"),
                HasSubstr("16 from code at SetCommandLineOption"));
    EXPECT_THAT(StderrOf([] { EXPECT_FALSE(SetOnPage("threads", "0")); }),
                HasSubstr("at least 1"));
    EXPECT_EQ(Page("threads").current_value, "16");

    ASSERT_OK(threads.Reset());
    ASSERT_OK(Reload(R"({"threads": 2})"));
    EXPECT_EQ(Page("threads").current_value, "2");
  });
}

TEST_F(MirrorTest, PageSetsASwitchToWhatItShows) {
  ExpectInChild([&] {
    const auto& maybe = Define<std::optional<bool>>("maybe", std::nullopt);
    ASSERT_OK(Adopt());
    ASSERT_OK(Parse({FileFlag(R"({"cache": true})")}));
    EXPECT_FALSE(Page("cache").is_default);
    EXPECT_TRUE(SetOnPage("maybe", "false"));
    EXPECT_TRUE(SetOnPage("cache", "true"));
    ASSERT_OK(Reload(R"({"cache": false})"));
    EXPECT_EQ(maybe.Get(), std::optional<bool>(false));
    EXPECT_TRUE(cache.Get());
  });
}

TEST_F(MirrorTest, ParsingAgainChangesNothing) {
  ExpectInChild([&] {
    const auto& maybe = Define<std::optional<bool>>("maybe", std::nullopt);
    ASSERT_OK(Adopt());
    ASSERT_OK(Parse({"--tags=a", "--tags=b", FileFlag("{}")}));
    gflags::ReparseCommandLineNonHelpFlags();
    EXPECT_THAT(tags.Get(), ElementsAre("a", "b"));
    EXPECT_EQ(maybe.Get(), std::nullopt);
    ASSERT_OK(Reload(R"({"cache": false})"));
    EXPECT_FALSE(cache.Get());
  });
}

TEST_F(MirrorTest, PageCannotLoadFiles) {
  ExpectInChild([&] {
    ASSERT_OK(Adopt());
    ASSERT_OK(Parse({}));
    const std::string file = Write("b.json", R"({"threads": 2})");
    EXPECT_THAT(
        StderrOf([&] { EXPECT_FALSE(SetOnPage("knobs_file", file.c_str())); }),
        HasSubstr("after start-up"));
    EXPECT_EQ(threads.Get(), 4);
  });
}

TEST_F(MirrorTest, PageNeverShowsASecret) {
  ExpectInChild([&] {
    ASSERT_OK(Adopt());
    ASSERT_OK(Parse({"--token=hunter2"}));
    EXPECT_EQ(token.Get(), "hunter2");
    EXPECT_THAT(gflags::SetCommandLineOption("token", "hunter3"),
                Not(HasSubstr("hunter")));
    EXPECT_EQ(token.Get(), "hunter3");
    EXPECT_THAT(gflags::CommandlineFlagsIntoString(), Not(HasSubstr("hunter")));
  });
}

TEST_F(MirrorTest, PageAndReloadsRunAtOnce) {
  ExpectInChild([&] {
    ASSERT_OK(Adopt());
    ASSERT_OK(Parse({}));
    OnThreads(3, [&](size_t thread) {
      for (int i = 1; i <= 200; ++i) {
        if (thread == 0) {
          EXPECT_TRUE(SetOnPage("threads", std::to_string(i).c_str()));
        } else if (thread == 1) {
          EXPECT_OK(
              Registry().Commit(knobs::Transaction()
                                    .Set(threads, i)
                                    .Set(*Registry().Find("rate"), i / 256.0)));
        } else {
          EXPECT_THAT(gflags::CommandlineFlagsIntoString(), HasSubstr("rate"));
        }
      }
    });
    EXPECT_EQ(Page("threads").current_value, "200");
    EXPECT_EQ(FLAGS_rate, 200 / 256.0);
  });
}

}  // namespace
}  // namespace test
