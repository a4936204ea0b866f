#include "format_fixture.h"

namespace test {
namespace {

class EnvFileTest : public FormatFixture {
 protected:
  EnvFileTest() : FormatFixture(".env.production") {}
};

TEST_F(EnvFileTest, WhatRealFilesHoldLoads) {
  ExpectValues(R"(# A note.
export T_NAME="a b" # A note.
  T_DB_POOL_SIZE = 8	# A note.

OTHER="${HOME}
T_ON=true"
OTHER=$(date) twice
T_MAYBE=''
T_RATE= # Unset.
export T_PORTS
T_PORTS=80,443)",
               {{"t_name", "a b"},
                {"t_db_pool_size", "8"},
                {"t_on", "false"},
                {"t_maybe", ""},
                {"t_rate", "0"},
                {"t_ports", "80,443"}});
}

TEST_F(EnvFileTest, QuotesDecideWhatIsLiteral) {
  for (const auto& [written, value] :
       std::vector<std::pair<std::string, std::string>>{
           {R"('$A \n "#" ')", R"($A \n "#" )"},
           {R"("\$A\n\"\\\d")", "$A\n\"\\\\d"},
           {"#a#b", "#a#b"},
           {"a=b 'c'  ", "a=b 'c'"},
           {"5$ $1", "5$ $1"},
           {"'a\n# b'", "a\n# b"}}) {
    ExpectValues("T_NAME=" + written, {{"t_name", value}});
  }
}

TEST_F(EnvFileTest, KeysAreVariables) {
  const auto& own = Define("t_own", 0, {.env = "MY_OWN"});
  const auto& none = Define("t_none", 0, {.env = ""});
  ASSERT_OK(Registry().SetEnvPolicy({.prefix = "P_"}));
  const std::string warnings = StderrOf([&] {
    EXPECT_OK(
        Load("MY_OWN=1\nT_NONE=1\nP_T_ENABLED=1\nT_BIG=1\np_t_name=a\nP_T_RAET="
             "1\nP_T_TOKEN_FILE=a"));
  });
  EXPECT_EQ(own.Get(), 1);
  EXPECT_EQ(none.Get(), 0);
  EXPECT_TRUE(on.Get());
  EXPECT_EQ(big.Get(), 0);
  for (const char* part :
       {"line 5: the key \"p_t_name\" is skipped; did you mean P_T_NAME?",
        "did you mean P_T_RATE?",
        "only a real variable can name a secret file"}) {
    EXPECT_THAT(warnings, HasSubstr(part));
  }
  EXPECT_EQ(Registry().Explain("t_own")->winner.source, knobs::Source::kFile);
}

TEST_F(EnvFileTest, BadFilesNameTheCause) {
  ExpectRefused({
      {"", "it is empty"},
      {"A='\n'\nT_DB_POOL_SIZE=x",
       "line 3, key \"T_DB_POOL_SIZE\": expected an int32"},
      {"T_TOKEN=a$hunter2", "line 1, key \"T_TOKEN\": it has a $"},
      {"T_NAME=\"${HOME}\"", "expands nothing"},
      {"T_TOKEN='a'hunter2", "text after its closing quote"},
      {"\nT_TOKEN=\"hunter2\nT_ON=1", "line 2: a quote is never closed"},
      {"T_TOKEN=a\nhunter2", "line 2: expected NAME=value"},
      {"T_TOKEN: hunter2", "expected NAME=value"},
      {"T_ON=1\nT_ON=1", "line 2, key \"T_ON\": it is a duplicate"},
      {"A=1\rT_ON=1", "carriage return"},
  });
}

}  // namespace
}  // namespace test
