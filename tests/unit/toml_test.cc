#include "format_fixture.h"

namespace test {
namespace {

class TomlTest : public FormatFixture {
 protected:
  TomlTest() : FormatFixture("a.toml") {}
};

TEST_F(TomlTest, WhatRealFilesHoldLoads) {
  ExpectValues(R"(t_on = true
[t]
name = 'C:\new'  # A note.
rate = 1_000.5E-3
big = 1e14
cache = "100 MB"
ports = [
  80,  # A note.
  0x1bb, 1_0]
hosts = ["é", 1.10, """a
b"""]
limits.a = 1
limits."B.c" = 2
[t.db]
pool.size = 8)",
               {{"t_on", "true"},
                {"t_name", "C:\\new"},
                {"t_rate", "1.0005"},
                {"t_big", "100000000000000"},
                {"t_cache", "100MB"},
                {"t_ports", "80,443,10"},
                {"t_hosts", R"(["é", "1.10", "a\nb"])"},
                {"t_limits", "B.c=2,a=1"},
                {"t_db_pool_size", "8"}});
}

TEST_F(TomlTest, TheTypeDecidesWhatAScalarMeans) {
  for (const std::string text :
       {"1.10", "true", "-inf", "1979-05-27 07:32:00Z", "07:32:00"}) {
    ExpectValues("t = {name = " + text + " }", {{"t_name", text}});
  }
  ExpectValues("t_rate = +inf", {{"t_rate", "inf"}});
  ExpectValues("# A note.\n[t]", {{"t_on", "false"}});
}

TEST_F(TomlTest, BadFilesNameTheCause) {
  ExpectRefused({
      {"", "it is empty"},
      {"[t.db]\n\npool_size = 8.5",
       "line 3, key \"t.db.pool_size\": expected an int32"},
      {"hunter2 = true\nhunter2 = false",
       "line 2: not valid TOML: while parsing key-value pair: cannot redefine "
       "existing boolean"},
      {"t_on = true\n[t]\non = true",
       "line 3, key \"t.on\": it is a duplicate"},
      {"t_token = hunter2", "line 1: not valid TOML"},
      {"t_token = \"hunter2", "line 1: not valid TOML"},
      {"[[t.hosts]]\na = 1", "key \"t.hosts\": expected a string, not a map"},
      {"t_name = \"\xe9\"", "utf-8"},
      {"[[[", "not valid TOML"},
      {"é = 1", "not valid TOML"},
      {"t_name =\xc2\xa0\"a\"", "line 1 has a no-break space"},
  });
  EXPECT_THAT(Describe(Load("t_token = 12345678901234567890123")),
              Not(HasSubstr("12345")));
}

TEST_F(TomlTest, InputPastALimitIsRefused) {
  std::string dotted = "a";
  for (int i = 0; i < 100'000; ++i) dotted += ".a";
  ExpectRefused(
      {{dotted + " = 1", "32 levels"},
       {"a = '''b''''\nc = \"\\\"\" # '\n[" + dotted + "]",
        "line 3: nested deeper"},
       {"a = " + std::string(40, '[') + std::string(40, ']'), "32 levels"},
       {"a = " + std::string(100'000, '['), "nested"},
       {"#" + std::string(size_t{1} << 20U, ' '), "limit of 1 MiB"}});
  const std::string dots(100, '.');
  ExpectValues("t_name = '" + dots + "' # " + dots, {{"t_name", dots}});
}

TEST_F(TomlTest, TooManyTablesAreRefusedBeforeParsing) {
  std::string text;
  for (int i = 0; i < 4000; ++i) {
    text += std::to_string(i);
    for (int part = 0; part < 30; ++part) text += ".a";
    text += "=1\n";
  }
  ExpectRefused({{text, "the limit of 100000"}});
}

}  // namespace
}  // namespace test
