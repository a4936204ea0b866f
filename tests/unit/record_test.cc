// Records, nested containers and Dynamic as the types of options.

#include <cmath>
#include <random>

#include "records.h"

namespace test {
namespace {

using ::knobs::Dynamic;

struct Tree {
  int weight = 0;
  std::vector<Tree> children{};
};

knobs::Schema<Tree> KnobsSchema(const Tree* /*type*/) {
  return knobs::Schema<Tree>()
      .Field("weight", &Tree::weight, "")
      .Field("children", &Tree::children, "");
}

struct Twice {
  int n = 0;
};

knobs::Schema<Twice> KnobsSchema(const Twice* /*type*/) {
  return knobs::Schema<Twice>()
      .Field("n", &Twice::n, "")
      .Field("n", &Twice::n, "");
}

class RecordTest : public KnobsTest {
 protected:
  absl::Status Load(const std::string& json, knobs::LoadOptions options = {}) {
    return knobs::LoadFile(Write("a.json", json), std::move(options));
  }

  // Expects a dump to give again the values that `change` made.
  void ExpectDumpLoads(const std::function<void()>& change) {
    std::string json;
    Dynamic values;
    {
      const ConfigSaver saver;
      change();
      json = knobs::DumpJson().value();
      values = Registry().Dump().value();
    }
    const ConfigSaver saver;
    ASSERT_OK(Load(json));
    EXPECT_EQ(Registry().Dump().value(), values);
  }

  Option<Listeners>& listeners = Define<Listeners>("t_listeners", {{"a", 1}});
};

TEST_F(RecordTest, EverySourceTakesJson) {
  const auto text = [](int port) {
    return R"([{"port": )" + std::to_string(port) + "}]";
  };
  ASSERT_OK(Registry().DefinePreset("p", {"", {{"t.listeners", text(2)}}}));
  ASSERT_OK(Registry().ApplyPreset("p"));
  EXPECT_EQ(Addresses(listeners.Get()), "0.0.0.0:2");
  ASSERT_OK(Load(R"({"t": {"listeners": )" + text(3) + "}}"));
  EXPECT_EQ(Addresses(listeners.Get()), "0.0.0.0:3");
  const ScopedEnv env("T_LISTENERS", text(4));
  EXPECT_EQ(Addresses(listeners.Get()), "0.0.0.0:4");
  ASSERT_OK(ParseKnown({"--t_listeners=" + text(5)}));
  EXPECT_EQ(Addresses(listeners.Get()), "0.0.0.0:5");
  ASSERT_OK(listeners.Set({{"b", 6}, {"c", 7}}));
  EXPECT_EQ(Addresses(listeners.Get()), "b:6 c:7");
  ASSERT_OK(Registry().Provide({.name = "live",
                                .rank = knobs::Rank::kLive,
                                .values = {{"t_listeners", text(8)}}}));
  EXPECT_EQ(Addresses(listeners.Get()), "0.0.0.0:8");
  const Override guard(listeners, {{"d", 9}});
  EXPECT_EQ(Addresses(listeners.Get()), "d:9");
  EXPECT_EQ(Registry().Explain("t_listeners")->hidden.size(), 7U);
}

TEST_F(RecordTest, ViewsShareOneObject) {
  const auto first = listeners.View();
  EXPECT_EQ(&*first, &*listeners.View());
  ASSERT_OK(listeners.Set({}));
  EXPECT_EQ(Addresses(*first), "a:1");
}

TEST_F(RecordTest, RulesAndCallbacksSeeRecords) {
  Strings seen;
  const auto watch = listeners.OnChange(
      [&](const Listeners& now) { seen.push_back(Addresses(now)); });
  const auto rule = Registry().AddRule("some", [&](const knobs::Values& next) {
    return next.Get(listeners).empty() ? absl::InvalidArgumentError("none")
                                       : absl::OkStatus();
  });
  EXPECT_ERROR(listeners.Set({}), kInvalidArgument, "none");
  ASSERT_OK(Registry().UpdateFromText("t_listeners",
                                      R"([{"port": 1, "address": "a"}])"));
  ASSERT_OK(Registry().Commit(
      knobs::Transaction().Set(listeners, {{"a", 1, Color::kBlue}})));
  EXPECT_THAT(seen, ElementsAre("a:1", "a:1"));
  EXPECT_EQ(listeners.Get()[0].color, Color::kBlue);
}

TEST_F(RecordTest, AnErrorHasThePathAndLine) {
  for (const auto& [item, cause] :
       std::vector<std::pair<std::string, std::string>>{
           {"{\n\"port\": 0\n}", "t_listeners[1].port: bad value \"0\""},
           {"{\n\"port\": 70000}", "line 3: expected a uint16"},
           {"\n{}", "[1].port: bad value from file " + Path("a.json") +
                        ", line 3: the field is required"},
           {"{\"port\": 1,\n\"prot\": 1}",
            "line 3: unknown field \"prot\"; did you mean port?"},
           {"{\"port\": 1,\n\"PORT\": 1}",
            "line 3: it is given more than once"},
           {"{\"port\": 1, \"tls\":\n{\"cert_file\": \"\"}}",
            "[1].tls.cert_file"},
           {"{\"port\": 1, \"color\": \"pink\"}", "one of red, blue"},
           {"[]", "expected a map of the fields of test::Listener, not a list"},
           {"\"a:80\"", "expected test::Listener, as in {...}"}}) {
    EXPECT_THAT(
        Describe(Load("{\"t_listeners\": [{\"port\": 1},\n" + item + "]}")),
        HasSubstr(cause));
    EXPECT_EQ(Addresses(listeners.Get()), "a:1");
  }
  EXPECT_ERROR(listeners.Set({{"a", 0}}), kInvalidArgument,
               "t_listeners[0].port");
  EXPECT_ERROR(ParseKnown({"--t_listeners=[{port: 1}]"}), kInvalidArgument,
               "not valid JSON");
}

TEST_F(RecordTest, FieldsAreSpeltAsKeysAre) {
  for (const char* tls :
       {R"({"certFile": "c", "Require-Client.Auth": true})",
        R"({"cert": {"file": "c"}, "requireClientAuth": "yes"})"}) {
    ASSERT_OK(Load(std::string(R"({"t_listeners": [{"port": "1", "TLS": )") +
                   tls + "}]}"));
    const Tls found = listeners.Get()[0].tls.value_or(Tls());
    EXPECT_EQ(found.cert_file, "c");
    EXPECT_TRUE(found.require_client_auth);
  }
}

TEST_F(RecordTest, AFieldThatIsLeftOutKeepsTheOptionsDefault) {
  auto& main = Define<Listener>("t_main", {"a", 1, Color::kBlue, Tls{"c"}});
  ASSERT_OK(
      Load(R"({"t_main": {"port": 2, "tls": {"require_client_auth": true}}})"));
  EXPECT_EQ(Addresses({main.Get()}), "a:2");
  EXPECT_EQ(main.Get().tls.value_or(Tls()).cert_file, "c");
  EXPECT_EQ(InfoOf("t_main").fields.at(0).default_value, "a");
}

TEST_F(RecordTest, ASourceThatSkipsKeysSkipsFields) {
  const std::string items = R"([{"port": 2}, {"port": 3, "next_release": {}}])";
  EXPECT_ERROR(Load("{\"t_listeners\": " + items + "}"), kNotFound,
               "next_release");
  ASSERT_OK(Load("{\"t_listeners\": " + items + "}", {.ignore_unknown = true}));
  EXPECT_EQ(Addresses(listeners.Get()), "0.0.0.0:2 0.0.0.0:3");
  EXPECT_THAT(Registry().Sources()[0].ignored,
              ElementsAre("t_listeners[1].next_release"));

  knobs::Provided provided = {.name = "p",
                              .values = {{"t_listeners", items}},
                              .ignore_unknown = true,
                              .partial = true};
  EXPECT_EQ(Registry().Provide(provided)->ignored.size(), 1U);
  provided.values = {{"t_listeners", "[]"}};
  ASSERT_OK(Registry().Provide(provided));
  EXPECT_EQ(Registry().Sources()[1].ignored, Strings());
}

TEST_F(RecordTest, ALateOptionTakesItsSkippedKeys) {
  ASSERT_OK(Load(R"({"t": {"mainTls": {"cert_file": "c"}, "more": [{"port": 2}],
                           "extra": {"a": {"b": 1}}}})",
                 {.ignore_unknown = true}));
  EXPECT_EQ(Define<std::optional<Tls>>("t_main_tls", {})
                .Get()
                .value_or(Tls())
                .cert_file,
            "c");
  EXPECT_EQ(Addresses(Define<Listeners>("t_more", {}).Get()), "0.0.0.0:2");
  EXPECT_EQ(Define<Dynamic>("t_extra", {}).Get().ToJson(), R"({"a":{"b":1}})");
  EXPECT_EQ(Registry().Sources()[0].ignored, Strings());
}

TEST_F(RecordTest, ASecretFieldMakesASecret) {
  auto& logins = Define<knobs::Map<Login>>("t_logins", {});
  ASSERT_OK(Load(R"({"t_logins": {"db": {"password": "hunter2"}}})"));
  EXPECT_EQ(logins.Get().at("db").password, "hunter2");
  EXPECT_TRUE(InfoOf("t_logins").secret);
  std::string shown =
      knobs::DumpText() + knobs::DumpHtml() + *knobs::DumpJson();
  for (const char* bad :
       {R"({"db": {"password": ["hunter2"]}})", R"({"db": "hunter2"})",
        R"({"db": {"password:hunter2": 1}})", R"({"hunter2": 1})",
        R"({"db": {"password": hunter2}})"}) {
    const absl::Status status = Registry().UpdateFromText("t_logins", bad);
    EXPECT_FALSE(status.ok());
    shown += Describe(status);
  }
  EXPECT_THAT(shown, Not(HasSubstr("hunter2")));
}

TEST_F(RecordTest, DefinitionsAreChecked) {
  EXPECT_ERROR(Registry().Define<Listener>("t_a", {}, ""), kInvalidArgument,
               "t_a.port");
  EXPECT_ERROR(Registry().Define<std::vector<Twice>>("t_b", {}, ""),
               kAlreadyExists, "twice");
  auto& main = Define<Listener>("t_main", {}, {.required = true});
  EXPECT_ERROR(Registry().Validate(), kInvalidArgument, "t_main is required");
  ASSERT_OK(main.Set({"a", 1}));
  EXPECT_OK(Registry().Validate());
}

TEST_F(RecordTest, ContainersNestAndBoundsReachTheirItems) {
  using Grid = knobs::Map<std::vector<std::optional<int>>>;
  auto& grid = Define<Grid>("t_grid", {}, {.max = 9});
  ASSERT_OK(
      Registry().UpdateFromText("t_grid", R"({"b": [1, null], "a": [],})"));
  EXPECT_EQ(grid.Get(), (Grid{{"a", {}}, {"b", {1, std::nullopt}}}));
  EXPECT_EQ(TextOf("t_grid"), R"({"a":[],"b":[1,null]})");
  EXPECT_EQ(InfoOf("t_grid").type, "map<list<optional<int32>>>");
  EXPECT_ERROR(grid.Set({{"a", {1, 10}}}), kInvalidArgument, "t_grid[\"a\"][1]",
               "at most 9");
  EXPECT_ERROR(Registry().Read<knobs::Map<std::vector<int>>>("t_grid"),
               kInvalidArgument);
}

TEST_F(RecordTest, ARecordMayHoldItselfUpToTheDepthLimit) {
  auto& tree = Define<Tree>("t_tree", {});
  Tree deep;
  for (int i = 0; i < 14; ++i) deep = Tree{i, {deep}};
  ExpectDumpLoads([&] { ASSERT_OK(tree.Set(deep)); });
  EXPECT_ERROR(tree.Set({0, {deep}}), kInvalidArgument, "limit of 31 levels");
  EXPECT_EQ(InfoOf("t_tree").fields.size(), 2U);
}

TEST_F(RecordTest, LimitsCountWhatRecordsGrowInto) {
  Define<std::vector<Login>>("t_logins", {});
  std::string text = "[{}";
  for (int i = 0; i < 2'500'000; ++i) text += ",{}";
  EXPECT_ERROR(Registry().UpdateFromText("t_logins", text + "]"),
               kInvalidArgument, "limit of 2500000 items");
}

TEST_F(RecordTest, ADynamicKeepsKinds) {
  auto& any = Define<Dynamic>("t_any", {});
  const std::string json =
      R"({"a":[1,1.0,"1",true,null,18446744073709551615],"b":{}})";
  ASSERT_OK(Load("{\"t_any\": " + json + "}"));
  EXPECT_EQ(any.Get().ToJson(), json);
  EXPECT_EQ(TextOf("t_any"), json);
  ASSERT_OK(Load(R"({"t_any": "[1]"})"));
  EXPECT_EQ(any.Get(), Dynamic("[1]"));
  ASSERT_OK(ParseKnown({"--t_any=[1]"}));
  EXPECT_EQ(any.Get(), Dynamic(std::vector<int>{1}));
  ASSERT_OK(any.Set(std::vector{absl::Seconds(1)}));
  EXPECT_EQ(any.Get().ToJson(), R"(["1s"])");
  EXPECT_ERROR(ParseKnown({"--t_any=abc"}), kInvalidArgument, "double quotes");
  EXPECT_ERROR(ParseKnown({"--t_any=18446744073709551616"}), kInvalidArgument,
               "in quotes");
}

TEST_F(RecordTest, ADumpNeverTurnsANumberIntoText) {
  auto& any = Define<Dynamic>("t_any", {});
  ExpectDumpLoads([&] {
    ASSERT_OK(listeners.Set({{"a", 1, Color::kRed, {}, INFINITY}}));
    ASSERT_OK(any.Set("inf"));
  });
  ASSERT_OK(any.Set(std::vector<double>{INFINITY}));
  EXPECT_ERROR(knobs::DumpJson(), kInvalidArgument, "t_any", "inf or nan");
}

Dynamic RandomDynamic(std::mt19937& random, int depth) {
  const Strings texts = {"", "null", "1", " a,b ", "${A}", "[", "nan", "\n\"é"};
  const auto text = [&] { return texts[random() % texts.size()]; };
  const size_t kind = random() % (depth > 0 ? 7 : 5);
  if (kind < 5) {
    return Dynamic::List{nullptr, random() % 2 == 0,
                         -int64_t{1} * static_cast<int>(random() % 9),
                         static_cast<double>(random() % 9) / 4, text()}[kind];
  }
  Dynamic::List list;
  Dynamic::Map map;
  for (size_t count = random() % 4; count > 0; --count)
    map[text()] = list.emplace_back(RandomDynamic(random, depth - 1));
  return kind == 5 ? Dynamic(list) : Dynamic(map);
}

TEST_F(RecordTest, RandomValuesSurviveDumpsAndText) {
  auto& any = Define<Dynamic>("t_any", {}, {.in_fingerprint = true});
  std::mt19937 random(23);
  std::map<uint64_t, Dynamic> by_fingerprint;
  for (int i = 0; i < 200; ++i) {
    const Dynamic value = RandomDynamic(random, 3);
    ExpectDumpLoads([&] {
      ASSERT_OK(any.Set(value));
      ASSERT_OK(Registry().UpdateFromText("t_any", TextOf("t_any")));
      EXPECT_EQ(any.Get(), value);
      EXPECT_EQ(
          by_fingerprint.emplace(knobs::Fingerprint(), value).first->second,
          value);
    });
  }
}

// The numbers are FNV-1a of the bytes in each comment.
TEST_F(RecordTest, FingerprintsArePinned) {
  Define<std::vector<Tls>>("r", {{"c", true}}, {.in_fingerprint = true});
  // 1:r[{9:cert_file1:c19:require_client_auth4:true}]
  EXPECT_EQ(knobs::Fingerprint(), 0xe0e1c63a74c436c8U);
  Define<Dynamic>("s", Dynamic::List{1, 1.0, "1", true, nullptr},
                  {.in_fingerprint = true});
  // Then 1:s[i1:1d1:1s1:1b4:true~]
  EXPECT_EQ(knobs::Fingerprint(), 0x062af17e0932ceceU);
}

TEST_F(RecordTest, AnyOptionAndReportsKnowTheFields) {
  const knobs::AnyOption any(listeners);
  ASSERT_OK(
      any.Set(Dynamic::List{Dynamic::Map{{"port", 2}, {"weight", "inf"}}}));
  EXPECT_EQ(
      any.Get()->ToJson(),
      R"([{"address":"0.0.0.0","color":"red","port":2,"tls":null,"weight":"inf"}])");
  EXPECT_THAT(any.Explain().winner.value,
              HasSubstr(R"("color": red, "port": 2)"));
  EXPECT_THAT(any.Info().schema.ToJson(),
              ::testing::AllOf(HasSubstr(R"("required":["port"])"),
                               HasSubstr(R"("additionalProperties":false)"),
                               HasSubstr(R"("type":["object","null"])")));
  const std::string help =
      StdoutOf([] { ASSERT_OK(ParseKnown({"--knobs_print=help"})); });
  EXPECT_THAT(help, HasSubstr("--t_listeners=JSON"));
  EXPECT_THAT(help, HasSubstr("tls.cert_file (string; required)"));
  EXPECT_THAT(knobs::DumpHtml(),
              HasSubstr("port (uint16, at least 1; required): The port."));
}

TEST_F(RecordTest, AChildIsGivenTheSameRecord) {
  ASSERT_OK(listeners.Set({{"a,b", 2, Color::kBlue, Tls{"c"}}}));
  const std::string text = TextOf("t_listeners");
  const Strings flags = knobs::ChildFlags().value();
  ASSERT_OK(listeners.Reset());
  ASSERT_OK(ParseKnown(flags));
  EXPECT_EQ(TextOf("t_listeners"), text);
}

}  // namespace
}  // namespace test
