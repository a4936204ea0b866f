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

TEST_F(EnvFileTest, AWindowsPathIsKeptOrRefused) {
  for (const char* kept :
       {R"(C:\temp\new)", R"('C:\temp\new')", R"("C:\\temp\\new")"}) {
    ASSERT_OK(knobs::LoadFile(Write("a.env", std::string("T_NAME=") + kept)));
    EXPECT_EQ(name.Get(), R"(C:\temp\new)");
  }
  for (const char* unclear : {R"("C:\temp")", R"("\\host\share")",
                              R"(C:\data\${V})", R"(C:\$Recycle.Bin)"}) {
    EXPECT_ERROR(
        knobs::LoadFile(Write("a.env", std::string("T_NAME=") + unclear)),
        kInvalidArgument, "looks like a Windows path");
  }
  ExpectValues(R"(T_NAME="1:\nb")", {{"t_name", "1:\nb"}});
}

TEST_F(EnvFileTest, KeysAreVariables) {
  const auto& own = Define("t_own", 0, {.env = "MY_OWN"});
  const auto& none = Define("t_none", 0, {.env = ""});
  ASSERT_OK(Registry().SetEnvPolicy({.prefix = "P_"}));
  const std::string warnings = StderrOf([&] {
    EXPECT_OK(
        Load("MY_OWN=1\nT_NONE=1\nP_T_ENABLED=1\nT_BIG=1\np_t_name=a\nP_T_RAET="
             "1"));
  });
  EXPECT_EQ(own.Get(), 1);
  EXPECT_EQ(none.Get(), 0);
  EXPECT_TRUE(on.Get());
  EXPECT_EQ(big.Get(), 0);
  for (const char* part :
       {"line 5: the key \"p_t_name\" is skipped; did you mean P_T_NAME?",
        "did you mean P_T_RATE?"}) {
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
      {"T_NAME=\"$HOME\"", "write ${NAME} for a variable"},
      {"T_TOKEN='a'hunter2", "text after its closing quote"},
      {"\nT_TOKEN=\"hunter2\nT_ON=1", "line 2: a quote is never closed"},
      {"T_TOKEN=a\nhunter2", "line 2: this may be the rest of the secret"},
      {"T_TOKEN: hunter2", "expected NAME=value"},
      {"T_ON=1\nT_ENABLED=1", "line 2, key \"T_ENABLED\": it is a duplicate"},
      {"T_TOKEN_FILE=hunter2", "only a real variable can name a secret file"},
      {"OTHER=\"x\nT_DB_POOL_SIZE=5\nT_NAME=\"web\"",
       "line 1: a quote is never closed"},
      {"export T_NAME=web T_TOKEN=hunter2",
       "runs on into an option's variable"},
      {"T_DB_POOL_SIZE=5T_TOKEN=hunter2", "runs on into an option's variable"},
      {"OTHER='a'T_DB_POOL_SIZE=5", "runs on into an option's variable"},
      {"OTHER=C:\\\nT_DB_POOL_SIZE=5", "runs on into an option's variable"},
      {"T_NAME=a \\\n  b", "may join the next line"},
      {"T_ON", "write NAME=value"},
      {"export T_NAME=web OTHER=hunter2", "a second assignment"},
      {"T_TOKEN=" + std::string(64, 'a') + "\nhunter2=",
       "the rest of the secret"},
      {"T_TOKEN-hunter2", "write NAME=value"},
      {"A=1\rT_ON=1", "carriage return"},
  });
}

TEST_F(EnvFileTest, WhatOtherReadersTakeLoads) {
  ExpectValues("T_DB_POOL_SIZE=x\nT_DB_POOL_SIZE=2\nT_RATE=1\nT_RATE=",
               {{"t_db_pool_size", "2"}, {"t_rate", "0"}});
  ExpectValues(
      "HOME\nT_NAMESPACE\n; A note.\nOPTS=-a \\\n  -b \\\n  "
      "-c\nMY_T_ON=0\nT_ON=1",
      {{"t_on", "true"}});
  ExpectValues("T_NAME=\\$(JOB)\\a", {{"t_name", "$(JOB)\\a"}});
  ExpectValues("OTHER=\"T_ON=1 run\"\nT_NAME=C:\\",
               {{"t_on", "false"}, {"t_name", "C:\\"}});
}

TEST_F(EnvFileTest, ALateOptionTakesTheLastOfItsLines) {
  ASSERT_OK(Load("T_LATE=1\nT_LATE=2\nT_GONE=a\nT_GONE="));
  EXPECT_EQ(Define("t_late", 0).Get(), 2);
  EXPECT_EQ(Define<std::string>("t_gone", "x").Get(), "");
}

}  // namespace
}  // namespace test
