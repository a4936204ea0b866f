// Nested keys, which JSON, YAML and TOML share, and the choice of format.

#include "format_fixture.h"

namespace test {
namespace {

class NestingTest : public FormatFixture {
 protected:
  NestingTest() : FormatFixture("a.json") {}
};

TEST_F(NestingTest, KeysJoinWithUnderscores) {
  for (const char* text :
       {R"({"t": {"db": {"pool": {"size": 8}}}})",
        R"({"T": {"db.pool-size": 8}})",
        R"({"t.db_pool": {"size": 8}, "t": {"db": {}}, "t_db": null})"}) {
    ExpectValues(text, {{"t_db_pool_size", "8"}});
  }
}

TEST_F(NestingTest, AnObjectUnderAMapIsItsValue) {
  const auto& most = Define("t_limits_most", 0);
  ExpectValues(R"({"t": {"limits": {"most": 2, "A.b": 3}}})",
               {{"t_limits", "A.b=3,most=2"}});
  ASSERT_OK(Load(R"({"t": {"limits": {"most": 2}, "limits_most": 4}})"));
  EXPECT_EQ(most.Get(), 4);
}

TEST_F(NestingTest, ANameMayBeAnOptionAndASection) {
  Define("t_on_exit", false);
  ExpectValues(R"({"t_on": true, "t": {"on": {"exit": true}}})",
               {{"t_on", "true"}, {"t_on_exit", "true"}});
}

TEST_F(NestingTest, ErrorsHaveTheLineAndTheFullPath) {
  ExpectRefused({
      {"{\"t\": {\n\"db\": {\n\"pool-size\"\n: \"x\"}}}",
       "line 3, key \"t.db.pool-size\": expected"},
      {"{\"t\": {\n\"db\": {\"pool-sise\": 2}}}",
       "line 2: unknown option \"t.db.pool-sise\"; did you mean "
       "t_db_pool_size?"},
      {"{\"t_db_pool_size\": 2,\n\"t\": {\"db.pool.size\": 2}}",
       "line 2, key \"t.db.pool.size\": it is a duplicate"},
      {R"({"t": {"name": {"a": 1}}})", "key \"t.name\": expected a"},
      {R"({"t": {"limits": {"a": {}}}})", "key \"t.limits\": expected a"},
      {R"({"t": {"ports": [1, "4294967296"]}})", "t_ports[1]: bad value"},
      {R"({"t": {"zebra": {}}})", "unknown option \"t.zebra\""},
      {R"({"t": {"zebra": null}})", "unknown option \"t.zebra\""},
      {R"({"t": 1})", "unknown option \"t\""},
      {R"({"t_token:hunter2": null})", "unknown option \"t_token:...\""},
  });
}

TEST_F(NestingTest, ExplainGivesTheLine) {
  ASSERT_OK(Load("{\n// A note.\n\"t\": {\n\"on\": true}}"));
  const knobs::Explanation why = *Registry().Explain("t_on");
  EXPECT_EQ(why.winner.origin, Path("a.json"));
  EXPECT_EQ(why.winner.line, 4);
  EXPECT_EQ(why.hidden.front().line, 0);
  EXPECT_THAT(why.ToString(), HasSubstr("true from file " + Path("a.json") +
                                        ", line 4, key \"t.on\"\n"));
}

TEST_F(NestingTest, NestedKeysCountInASharedFile) {
  ASSERT_OK(Load(R"({"t": {"on": true, "x": 1}, "t.big": 2})",
                 {.ignore_unknown = true}));
  EXPECT_TRUE(on.Get());
  EXPECT_EQ(big.Get(), 2);
}

TEST_F(NestingTest, AFileWithAnUnknownExtensionIsJson) {
  for (const char* file : {"a", "a.conf"}) {
    const ConfigSaver saver;
    EXPECT_OK(knobs::LoadFile(Write(
        file, "\xef\xbb\xbf// A note.\n{\"t_name\": \"\\ud83d\\ude00\"}")));
    EXPECT_EQ(name.Get(), "\xf0\x9f\x98\x80");
  }
}

TEST_F(NestingTest, AnotherFormatAsJsonSaysToNameIt) {
  for (const char* text : {"t_on: true", "# A note.\nt_on: true",
                           "[t]\non = true", "T_ON=1", "{t_on: true}"}) {
    EXPECT_ERROR(knobs::LoadFile(Write("a.conf", text)), kInvalidArgument,
                 "line 1", "yaml:PATH");
  }
  EXPECT_THAT(Describe(Load("{t_on: true}")), Not(HasSubstr("yaml:PATH")));
}

TEST_F(NestingTest, ASkippedKeyOneSlipFromAnOptionWarns) {
  const std::string warnings = StderrOf([&] {
    EXPECT_OK(Load("{\"zebra\": 1,\n\"t_nmae\": 1}", {.ignore_unknown = true}));
  });
  EXPECT_THAT(
      warnings,
      HasSubstr("line 2: the key \"t_nmae\" is skipped; did you mean t_name?"));
  EXPECT_THAT(warnings, Not(HasSubstr("zebra")));
}

}  // namespace
}  // namespace test
