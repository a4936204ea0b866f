// Files in the shapes that real programs have.

#include "records.h"

namespace test {
namespace {

class RealFilesTest : public KnobsTest {
 protected:
  absl::Status Load(const std::string& name, const std::string& text) {
    return knobs::LoadFile(Write(name, text));
  }

  Option<Listeners>& listeners = Define<Listeners>("app_listeners", {{"a", 1}});
  Option<knobs::Dynamic>& extra = Define<knobs::Dynamic>("app_extra", {});
};

TEST_F(RealFilesTest, ABrokersYaml) {
  auto& version = Define<std::string>("version", "");
  auto& seeds = Define<Strings>("app_seeds", {"s"});
  auto& quotas = Define<knobs::Map<int>>("app_quotas", {{"a", 1}});
  ASSERT_OK(Load("a.yaml", R"(
version: 1.10
x-secure: &secure
  tls: {certFile: /etc/a.pem}
  weight: 1_0.5
app:
  seeds:
    # - old-host
  quotas:
  listeners:
  - {address: 127.0.0.1, port: 9644}
  - <<: *secure
    port: 9093
    color: blue
)"));
  EXPECT_EQ(version.Get(), "1.10");
  EXPECT_EQ(seeds.Get(), Strings());
  EXPECT_TRUE(quotas.Get().empty());
  EXPECT_EQ(Addresses(listeners.Get()), "127.0.0.1:9644 0.0.0.0:9093");
  EXPECT_EQ(listeners.Get()[1].tls.value_or(Tls()).cert_file, "/etc/a.pem");
  EXPECT_EQ(listeners.Get()[1].weight, 10.5);
  EXPECT_ERROR(
      Load("a.yaml",
           "app:\n  listeners:\n  - port: 1\n  - address: b\n    port: x"),
      kInvalidArgument, "app_listeners[1].port", "line 5");
}

TEST_F(RealFilesTest, YamlKeysWithNoValue) {
  auto& realm = Define<std::string>("app_realm", "r");
  ASSERT_OK(Load("a.yaml", "app:\n  realm:\n  listeners:\n"));
  EXPECT_EQ(realm.Get() + Addresses(listeners.Get()), "");
  EXPECT_ERROR(Load("a.yaml", "app_listeners:\n- port: 1\n  tls:"),
               kInvalidArgument, "null for none, or {}");
}

TEST_F(RealFilesTest, ATrainingJobsAxisRules) {
  auto& rules =
      Define<std::vector<std::vector<knobs::Dynamic>>>("app_axis_rules", {});
  ASSERT_OK(Load("a.yml",
                 "app:\n  axis_rules: [['batch', [data, fsdp]], # Why.\n    "
                 "[heads, tensor],]"));
  EXPECT_EQ(knobs::Dynamic(rules.Get()).ToJson(),
            R"([["batch",["data","fsdp"]],["heads","tensor"]])");
}

TEST_F(RealFilesTest, ADynamicFollowsYamlsCoreSchema) {
  ASSERT_OK(Load(
      "a.yaml",
      "app_extra: [~, Null, TRUE, no, -1, +2, 0o17, 0x1F, 1_0, 1.e-5, .5, 1e3,"
      " '1', !!str 2, !!int '3', !!float 4, inf, 1.2.3, 2001-01-01, -.inf, "
      "08]"));
  EXPECT_EQ(
      extra.Get().ToJson(),
      R"([null,null,true,"no",-1,2,15,31,"1_0",1e-05,0.5,1000.0,"1","2",3,4.0,"inf",)"
      R"("1.2.3","2001-01-01","-inf",8])");
  EXPECT_EQ(extra.Get().list()->at(19).kind(), knobs::Dynamic::Kind::kDouble);
  EXPECT_ERROR(Load("a.yaml", "app_extra: {mode: 0644}"), kInvalidArgument,
               "octal", "[\"mode\"]");
  EXPECT_ERROR(Load("a.yaml", "app_extra: {a: 1, a: 2}"), kInvalidArgument,
               "twice");
}

TEST_F(RealFilesTest, ASecretAtTheWrongIndentIsNotShown) {
  Define<std::string>("app_token", "", {.secret = true});
  for (const char* above :
       {"extra:\n    a:\n      b: 1\n  ", "listeners:\n  - port: 1\n"}) {
    const absl::Status status =
        Load("a.yaml", std::string("app:\n  ") + above + "    token: hunter2");
    EXPECT_FALSE(status.ok());
    EXPECT_THAT(Describe(status), Not(HasSubstr("hunter2")));
  }
}

TEST_F(RealFilesTest, TomlsArraysOfTables) {
  ASSERT_OK(Load("a.toml", R"(
[[app.listeners]]
port = 1_000
[[app.listeners]]
address = 'b'
port = 2
[app.listeners.tls]
cert-file = 'c'
[app.extra]
all = [1, 1_0.0, "1", true, 1979-05-27, 0b11]
)"));
  EXPECT_EQ(Addresses(listeners.Get()), "0.0.0.0:1000 b:2");
  EXPECT_EQ(extra.Get().ToJson(),
            R"({"all":[1,10.0,"1",true,"1979-05-27",3]})");
  EXPECT_ERROR(
      Load("a.toml",
           "[[app.listeners]]\nport = 1\n[[app.listeners]]\n\nport = 0"),
      kInvalidArgument, "app_listeners[1].port", "line 5");
}

TEST_F(RealFilesTest, EveryFormatHasTheLimitOnDepth) {
  const auto nested = [](size_t levels) {
    return std::string(levels, '[') + std::string(levels, ']');
  };
  for (const auto& [file, start] :
       knobs::KeysAndTexts{{"a.yaml", "app_extra: "},
                           {"a.toml", "app_extra = "},
                           {"a.env", "APP_EXTRA="},
                           {"a.flags", "--app_extra="}}) {
    EXPECT_OK(Load(file, start + nested(31))) << file;
    EXPECT_ERROR(Load(file, start + nested(32)), kInvalidArgument,
                 "nested deeper");
    EXPECT_FALSE(Load(file, start + nested(100'000)).ok());
  }
}

}  // namespace
}  // namespace test
