// ServeAdmin and HandleAdmin, within one process.

#include <map>
#include <random>

#include "../unit/support.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "knobs/admin.h"

namespace test {
namespace {

using knobs::AdminReply;
using knobs::Dynamic;

class AdminTest : public KnobsTest {
 protected:
  absl::Status Serve(const Strings& writable = {}) {
    admin = {};
    auto started =
        knobs::ServeAdmin({.state_file = Path("state"), .writable = writable});
    if (!started.ok()) return started.status();
    admin = *std::move(started);
    return absl::OkStatus();
  }

  // Ends the admin, and forgets its values as a new process would.
  void Stop() {
    admin = {};
    ASSERT_OK(Registry().Provide({"knobs admin", knobs::Rank::kLive}));
  }

  static AdminReply Post(const std::string& path, const std::string& body = "",
                         const std::string& actor = "ops") {
    return knobs::HandleAdmin({"POST", path, body, [&] { return actor; }});
  }

  static AdminReply Set(const Dynamic::Map& values,
                        const Dynamic& lifetime = {}) {
    return Post(
        "/set",
        Dynamic(Dynamic::Map{{"values", values}, {"for", lifetime}}).ToJson());
  }

  static std::string Get(const std::string& path) {
    return knobs::HandleAdmin({"GET", path}).body;
  }

  static void AwaitThat(const std::function<bool()>& is_so) {
    for (int i = 0; i < 20'000 && !is_so(); ++i)
      absl::SleepFor(absl::Milliseconds(1));
    EXPECT_TRUE(is_so());
  }

  Option<int>& n = Define("t_n", 10, {.min = 1, .aliases = {"t_old"}});
  Option<std::string>& text = Define<std::string>("t_text", "plain");
  knobs::Subscription admin;
};

MATCHER_P2(Answers, status, part, "") {
  *result_listener << arg.status << " " << arg.body;
  return arg.status == status && arg.body.find(part) != std::string::npos;
}

TEST_F(AdminTest, IsReadOnlyWithoutAuthorize) {
  EXPECT_THAT(Get("/options/t_n?x=1"), HasSubstr(R"("writable":false)"));
  EXPECT_THAT(Set({{"t_n", "1"}}), Answers(409, "ServeAdmin"));
  ASSERT_OK(Serve());
  for (const char* path : {"/set", "/unset", "/undo", "/reload", "/try"}) {
    EXPECT_THAT(knobs::HandleAdmin({"POST", path, "{}"}),
                Answers(403, "read-only"));
    EXPECT_THAT(knobs::HandleAdmin(
                    {"POST", path, "{}",
                     [] { return absl::UnauthenticatedError("no token"); }}),
                Answers(403, "no token"));
    EXPECT_EQ(knobs::HandleAdmin({"GET", path}).status, 404);
  }
  EXPECT_EQ(knobs::HandleAdmin({"DELETE", "/"}).status, 405);
  EXPECT_THAT(Post("/set", R"({"values": {"t_n": "2"}, "actor": "claimed"})",
                   "verified"),
              Answers(200, "by verified"));
}

TEST_F(AdminTest, ShowsTheProcessWideValuesAndFreezesNothing) {
  Option<int>& port =
      Define("t_port", 80, {.mutability = Mutability::kStartup});
  const Override guard(n, 12345678);
  for (const char* path :
       {"/", "/options", "/options/t_n", "/options/t_port", "/dump"})
    EXPECT_THAT(Get(path), Not(HasSubstr("12345678"))) << path;
  EXPECT_OK(port.Set(81));
}

TEST_F(AdminTest, AChangeCoversAFlagAndEachIsIndependent) {
  ASSERT_OK(ParseKnown({"--t_n=50"}));
  ASSERT_OK(Serve());
  EXPECT_THAT(Set({{"t_old", "60"}}),
              Answers(200, R"("after":"60","before":"50")"));
  EXPECT_EQ(Set({{"t_text", "x"}}).status, 200);
  EXPECT_THAT(Set({{"t_n", 60}}), Answers(200, R"("changed":[])"));
  EXPECT_EQ(n.Get(), 60);
  EXPECT_EQ(Post("/unset", R"({"names": ["t_n"]})").status, 200);
  EXPECT_EQ(n.Get(), 50);
  EXPECT_EQ(text.Get(), "x");
  EXPECT_THAT(Post("/unset", R"({"names": ["t_text", "t_n"]})"),
              Answers(409, "t_n was not set"));
  EXPECT_EQ(text.Get(), "x");
}

TEST_F(AdminTest, ARefusalOrDryRunChangesNothing) {
  Define("t_port", 80, {.mutability = Mutability::kStartup});
  Define("t_pin", 0, {.secret = true});
  Define("t_other", 0);
  ASSERT_OK(Serve({"t_old", "t_text", "t_port", "t_pin"}));
  EXPECT_THAT(Set({{"t_text", "x"}, {"t_n", "0"}}), Answers(400, "at least 1"));
  EXPECT_THAT(Set({{"t_text", "x"}, {"t_port", "1"}}),
              Answers(403, "needs a restart"));
  EXPECT_THAT(Set({{"t_pin", "1"}}), Answers(403, "secret"));
  EXPECT_THAT(Set({{"t_other", "1"}}), Answers(403, "writable"));
  EXPECT_THAT(Set({{"t_txet", "1"}}), Answers(404, "t_text"));
  EXPECT_THAT(Set({{"t_n", "1"}, {"t_old", "2"}}), Answers(400, "two names"));
  EXPECT_THAT(Set({{"t_n", "1"}}, "-1s"), Answers(400, "for"));
  EXPECT_THAT(Set({}), Answers(400, "no option"));
  EXPECT_THAT(Set({{"t_n", Dynamic::List{1}}}), Answers(400, "t_n"));
  EXPECT_THAT(Post("/set", R"({"values": {"t_n": "1"}, "dryrn": true})"),
              Answers(400, "dryrn"));
  EXPECT_THAT(Post("/set", R"({"values": {"t_n": "1", "t_n": "2"}})"),
              Answers(400, "line 1"));
  EXPECT_THAT(Post("/set", std::string(2 << 20, ' ')), Answers(413, "1 MiB"));
  EXPECT_THAT(Post("/undo"), Answers(409, "no change"));
  EXPECT_THAT(Post("/set", R"({"values": {"t_n": "1"}, "dry_run": true})"),
              Answers(200, R"("after":"1")"));
  EXPECT_EQ(n.Get(), 10);
  EXPECT_EQ(text.Get(), "plain");
  EXPECT_EQ(Get("/history"), "{\"history\":[]}\n");
  EXPECT_FALSE(std::filesystem::exists(Path("state")));
  EXPECT_ERROR(Serve({"t_nn"}), kNotFound, ".writable", "t_n");
}

TEST_F(AdminTest, SaysWhenAHigherSourceHidesTheChange) {
  ASSERT_OK(Serve());
  ASSERT_OK(Registry().Provide({"later", knobs::Rank::kLive, {{"t_n", "5"}}}));
  for (const char* dry_run : {"true", "false"}) {
    EXPECT_THAT(
        Post("/set", absl::StrCat(R"({"values": {"t_n": "6"}, "dry_run": )",
                                  dry_run, "}")),
        Answers(200, R"("hidden":[{"error":null,"from":"provider later")"));
  }
}

TEST_F(AdminTest, AnExpiryUncoversTheLastingValueAndItsActor) {
  ASSERT_OK(Serve());
  ASSERT_EQ(Post("/set", R"({"values": {"t_n": "20"}})", "first").status, 200);
  ASSERT_EQ(Set({{"t_n", "30"}}, "1h").status, 200);
  ASSERT_EQ(Set({{"t_n", "40"}, {"t_text", "x"}}, "1ms").status, 200);
  AwaitThat(
      [&] { return Get("/history").find("\"expire\"") != std::string::npos; });
  EXPECT_EQ(n.Get(), 20);
  EXPECT_EQ(text.Get(), "plain");
  EXPECT_EQ(Registry().Explain("t_n")->winner.origin,
            "provider knobs admin by first");

  // This takes back the change that expired, and not the one before it.
  EXPECT_THAT(Post("/undo"), Answers(200, R"("undoes":3)"));
  EXPECT_EQ(n.Get(), 30);
  admin = {};
  EXPECT_ERROR(Registry().Sources().back().error, kFailedPrecondition,
               "no longer expire");
}

TEST_F(AdminTest, ARefusedExpiryIsReportedSurvivesARestartAndIsTriedAgain) {
  Option<bool>& is_held = Define("t_held", true);
  ASSERT_OK(Serve());
  bool has_seen = false;
  const auto rule =
      Registry().AddRule("hold", [&](const knobs::Values& values) {
        has_seen = has_seen || n.Get() == 100;
        return has_seen && values.Get(is_held) && values.Get(n) < 100
                   ? absl::OutOfRangeError("too low")
                   : absl::OkStatus();
      });
  ASSERT_EQ(Set({{"t_n", "100"}}, "1ms").status, 200);
  ASSERT_EQ(Set({{"t_text", "x"}}, "2ms").status, 200);
  for (int run = 0; run < 2; ++run) {
    AwaitThat([&] {
      return text.Get() == "plain" && !Registry().Sources().back().error.ok();
    });
    EXPECT_ERROR(Registry().Sources().back().error, kOutOfRange,
                 "the expiry of t_n is refused", "too low");
    EXPECT_THAT(Get("/metrics"),
                HasSubstr("expiry_timestamp_seconds{option=\"t_n\"}"));
    EXPECT_EQ(n.Get(), 100);
    ASSERT_OK(Serve());
  }
  ASSERT_OK(is_held.Set(false));
  AwaitThat(
      [&] { return n.Get() == 10 && Registry().Sources().back().error.ok(); });
}

TEST_F(AdminTest, EditsOfAMergedOptionAddUp) {
  Define<knobs::Map<int>>("t_map", {{"base", 1}}, {.merge = true});
  Define<Strings>("t_list", {"a", "b"}, {.merge = true});
  ASSERT_OK(Serve());
  ASSERT_EQ(Set({{"t_map", "net=2"}, {"t_list", "+c"}}).status, 200);
  ASSERT_EQ(Set({{"t_map", "net=9,tmp=9"}}, "1ms").status, 200);
  ASSERT_EQ(Set({{"t_map", "disk=3"}, {"t_list", "-a"}}).status, 200);
  AwaitThat([&] { return TextOf("t_map") == "base=1,disk=3,net=2"; });
  Stop();
  ASSERT_OK(Serve());
  EXPECT_EQ(TextOf("t_map") + " " + TextOf("t_list"),
            "base=1,disk=3,net=2 b,c");
  ASSERT_EQ(Post("/undo").status, 200);
  EXPECT_EQ(TextOf("t_map") + " " + TextOf("t_list"), "base=1,net=2 a,b,c");
}

TEST_F(AdminTest, UndoFollowsAnOptionThatWasRenamed) {
  Write("state",
        absl::StrReplaceAll(ReadAll(STORED_STATE), {{"t_n", "t_old"}}));
  ASSERT_OK(Serve());
  for (int i = 0; i < 2; ++i) ASSERT_EQ(Post("/undo").status, 200);
  EXPECT_EQ(n.Get(), 10);
}

TEST_F(AdminTest, ATrialDoesNotConfirmAGuess) {
  Define<std::string>("t_key", "right", {.secret = true});
  ASSERT_OK(Registry().Provide({"p", knobs::Rank::kLive, {{"t_n", "1"}}}));
  const AdminReply right =
      Post("/try", R"({"provider": "p", "values": {"t_key": "right"}})");
  EXPECT_THAT(right, Answers(200, R"("after":"10")"));
  EXPECT_EQ(
      right.body,
      Post("/try", R"({"provider": "p", "values": {"t_key": "wrong"}})").body);
}

TEST_F(AdminTest, AgreesWithAModelAcrossRestarts) {
  using Values = std::map<std::string, std::string>;
  const Values defaults = {{"t_n", "10"}, {"t_text", "plain"}};
  std::vector<Values> stack(1);  // The live values after each change.
  std::mt19937 random(1);
  ASSERT_OK(Serve());
  for (int step = 0; step < 95; ++step) {
    const std::string name = random() % 2 == 0 ? "t_n" : "t_text";
    const std::string value = absl::StrCat(random() % 4);
    Values next = stack.back();
    switch (random() % 5) {
      case 0:
        ASSERT_EQ(Post("/undo").status == 200, stack.size() > 1);
        if (stack.size() > 1) stack.pop_back();
        break;
      case 1:
        ASSERT_EQ(
            Post("/unset", R"({"names": [")" + name + "\"]}").status == 200,
            next.count(name) != 0);
        if (next.erase(name) != 0) stack.push_back(next);
        break;
      case 2: {
        const std::string history = Get("/history");
        Stop();
        ASSERT_OK(Serve());
        ASSERT_EQ(Get("/history"), history);
        break;
      }
      default:
        const bool is_valid = name != "t_n" || value != "0";
        ASSERT_EQ(
            Set({{name, value}}, random() % 2 == 0 ? "1h" : Dynamic()).status ==
                200,
            is_valid);
        next[name] = value;
        if (is_valid) stack.push_back(next);
    }
    Values expected = stack.back();
    expected.insert(defaults.begin(), defaults.end());
    ASSERT_EQ((Values{{"t_n", TextOf("t_n")}, {"t_text", TextOf("t_text")}}),
              expected)
        << step;
  }
}

TEST_F(AdminTest, OpensTheStateFileOfFormat1) {
  Write("state", ReadAll(STORED_STATE));
  ASSERT_OK(Serve());
  EXPECT_EQ(n.Get(), 20);  // The 30 expired while no process ran.
  EXPECT_EQ(text.Get(), "");
  EXPECT_EQ(Registry().Explain("t_n")->winner.origin,
            "provider knobs admin by operator 1");
  EXPECT_THAT(Get("/history"),
              HasSubstr(R"("id":3,"time":"2026-01-01T00:10:01.5Z")"));
  EXPECT_THAT(Post("/undo"), Answers(200, R"("undoes":2)"));
  EXPECT_THAT(Post("/undo"), Answers(200, R"("undoes":1)"));
  EXPECT_EQ(text.Get(), "plain");
}

TEST_F(AdminTest, ABadStateFileIsReportedAndLeftAlone) {
  Define("t_pin", 0, {.secret = true});
  const auto with = [](const char* more) {
    return absl::StrCat(
        R"({"format": 1, "values": {"t_text": [{"text": "x"}], )", more, "}}");
  };
  const std::string whole = ReadAll(STORED_STATE);
  const std::vector<std::pair<std::string, std::string>> files = {
      {"", "line 1"},
      {whole.substr(0, whole.size() / 2), "line"},
      {R"({"t_n": 1})", "no state file"},
      {R"({"format": 2, "values": 3})", "format is 2"},
      {R"({"format": 1, "valuse": {}})", "valuse"},
      {with(R"("t_n": [{"text": "0"}])"), "at least 1"},
      {with(R"("t_n": [{"actor": "x"}])"), "no text"},
      {with(R"("t_n": [])"), "no text"},
      {with(R"("t_n": [{"text": "1", "expires": "soon"}])"), "expires"},
      {with(R"("t_n": [{"text": "1"}], "t_old": [{"text": "1"}])"),
       "duplicate"},
      {with(R"("t_gone": [{"text": "1"}])"), "t_gone"},
      {with(R"("t_pin": [{"text": "1"}])"), "secret"}};
  for (const auto& [content, cause] : files) {
    Write("state", content);
    EXPECT_THAT(Describe(Serve()),
                ::testing::AllOf(HasSubstr(Path("state")), HasSubstr(cause)));
    EXPECT_EQ(ReadAll(Path("state")), content);
    EXPECT_EQ(text.Get(), "plain");
  }
}

TEST_F(AdminTest, AChangeThatCannotBeStoredIsNotMade) {
  Write("state.tmp.1.0", "left by a crash");
  ASSERT_OK(Serve());
  EXPECT_FALSE(std::filesystem::exists(Path("state.tmp.1.0")));
  ASSERT_EQ(Set({{"t_n", "20"}}).status, 200);
  EXPECT_EQ(std::filesystem::status(Path("state")).permissions(),
            std::filesystem::perms(0600));
  Write("state", "damaged");
  EXPECT_THAT(Set({{"t_n", "30"}}), Answers(409, "changed the state file"));
  EXPECT_EQ(ReadAll(Path("state")), "damaged");
  EXPECT_EQ(n.Get(), 20);

  std::filesystem::remove(Path("state"));
  ASSERT_EQ(Set({{"t_text", "x"}}).status, 200);
  Stop();
  ASSERT_OK(Serve());
  EXPECT_EQ(n.Get(), 20);
}

TEST_F(AdminTest, AChangeThatIsRefusedAfterItsPreviewIsNotStored) {
  int calls_left = 0;
  const auto rule =
      Registry().AddRule("fickle", [&](const knobs::Values& /*values*/) {
        return --calls_left == 0 ? absl::OutOfRangeError("not now")
                                 : absl::OkStatus();
      });
  ASSERT_OK(Serve());
  calls_left = 2;
  EXPECT_THAT(Set({{"t_n", "20"}}), Answers(400, "not now"));
  Stop();
  ASSERT_OK(Serve());
  EXPECT_EQ(n.Get(), 10);
}

TEST_F(AdminTest, HidesWhatWasSetBeforeTheOptionBecameASecret) {
  {
    const ConfigSaver old_release;
    Define<std::string>("t_key", "");
    ASSERT_OK(Serve());
    ASSERT_EQ(Set({{"t_key", "hunter2"}}).status, 200);
    ASSERT_EQ(Post("/unset", R"({"names": ["t_key"]})").status, 200);
    Stop();
  }
  ASSERT_OK(Define<std::string>("t_key", "", {.secret = true}).Set("hunter3"));
  ASSERT_OK(Serve());
  EXPECT_THAT(ReadAll(Path("state")), Not(HasSubstr("hunter")));
  for (int i = 0; i < 2; ++i) EXPECT_EQ(Post("/undo").status, 200);
  std::string shown =
      ReadAll(Path("state")) + Set({{"t_key", "hunter4"}}).body +
      Set({{"t_key", Dynamic::List{"hunter5"}}}).body +
      Post("/set", R"({"values": {"t_key": hunter6}})").body +
      Post("/try", R"({"provider": "p", "values": {"t_key": "hunter7"}})").body;
  for (const char* path : {"/", "/options", "/options/t_key", "/status",
                           "/history", "/metrics", "/dump"})
    shown += Get(path);
  EXPECT_THAT(shown, Not(HasSubstr("hunter")));
}

TEST_F(AdminTest, TheHistoryIsBounded) {
  ASSERT_OK(knobs::ServeAdmin({}).status());
  admin = knobs::ServeAdmin({}).value();
  EXPECT_ERROR(knobs::ServeAdmin({}), kAlreadyExists, "already");
  for (int i = 1; i <= 102; ++i)
    ASSERT_EQ(Set({{"t_n", absl::StrCat(i)}}).status, 200);
  EXPECT_THAT(Get("/history"), ::testing::AllOf(HasSubstr(R"("id":3,)"),
                                                Not(HasSubstr(R"("id":2,)"))));
}

TEST_F(AdminTest, ACallbackMayReadAndMayEndTheAdmin) {
  ASSERT_OK(Serve());
  Event ended;
  const knobs::Subscription callback = n.OnChange([&](int value) {
    if (value != 20) return;
    EXPECT_THAT(Get("/options/t_n"), HasSubstr(R"("text":"20")"));
    admin = {};
    ended.Raise();
  });
  Set({{"t_n", "20"}});  // The reply may be lost.
  ended.Await();
  ASSERT_OK(Serve());
  EXPECT_EQ(n.Get(), 20);
}

}  // namespace
}  // namespace test
