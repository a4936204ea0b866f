#include "absl/strings/str_cat.h"
#include "format_fixture.h"

namespace test {
namespace {

class YamlTest : public FormatFixture {
 protected:
  YamlTest() : FormatFixture("a.YML") {}
};

TEST_F(YamlTest, WhatRealFilesHoldLoads) {
  ExpectValues(R"(---
t:
  db:
    pool-size: 8
  on: !!bool True
  rate: 1E-3
  big: 1e14
  cache: "100 MB"
  ports: [80, 0x1bb]  # A note.
  hosts:
    - no
    - " a,b"
  name: k=v, x=y
  limits: {a: 1, B: 2}
  maybe: ~)",
               {{"t_db_pool_size", "8"},
                {"t_on", "true"},
                {"t_rate", "0.001"},
                {"t_big", "100000000000000"},
                {"t_cache", "100MB"},
                {"t_ports", "80,443"},
                {"t_hosts", R"(["no", " a,b"])"},
                {"t_name", "k=v, x=y"},
                {"t_limits", "B=2,a=1"},
                {"t_maybe", ""}});
}

TEST_F(YamlTest, TheTypeDecidesWhatAScalarMeans) {
  for (const std::string text :
       {"no", "1.10", "0644", ".inf", "1_0", "2001-12-14"}) {
    ExpectValues("t_name: " + text, {{"t_name", text}});
  }
  ExpectValues("t_name: 'null'\nt_on: yes\nt_rate: -.Inf",
               {{"t_name", "null"}, {"t_on", "true"}, {"t_rate", "-inf"}});
  ExpectValues("t_name: !!str ~\nt_rate: 1_000.5",
               {{"t_name", "~"}, {"t_rate", "1000.5"}});
  ExpectValues("t_name: |\n  a\n  b\nt_ports: 1, 2",
               {{"t_name", "a\nb\n"}, {"t_ports", "1,2"}});
  Define<knobs::Map<double>>("t_weights", {});
  ExpectValues("t_weights: US_East=0.5,a.info=1",
               {{"t_weights", "US_East=0.5,a.info=1"}});
  ASSERT_OK(Load("t_maybe: ''"));
  EXPECT_EQ(maybe.Get(), "");
  ASSERT_OK(Load("t_maybe:"));
  EXPECT_EQ(maybe.Get(), std::nullopt);
}

TEST_F(YamlTest, MergesChainAndAreOverridden) {
  ExpectValues(R"(.base: &base {big: 1, rate: 1, name: base, ports: &ports [1]}
x-middle: &middle
  big: 2
  <<: *base
x-other: &other {name: other, cache: 1kB}
t:
  rate: 3
  <<: [*middle, *other]
  hosts: *ports)",
               {{"t_big", "2"},
                {"t_rate", "3"},
                {"t_name", "base"},
                {"t_cache", "1kB"},
                {"t_hosts", "1"}});
  std::string chain = ".0: &a {big: 7}\n";
  for (int i = 1; i < 100; ++i)
    absl::StrAppend(&chain, ".", i, ": &", i % 2 == 0 ? "a" : "b", " {<<: *",
                    i % 2 == 0 ? "b" : "a", "}\n");
  ExpectValues(chain + "t: *b", {{"t_big", "7"}});
}

TEST_F(YamlTest, CommentsAloneSetNothing) {
  for (const char* text :
       {"# A note.", "---", "t:\n  # on: true", "{}\n---\n# The end."}) {
    ExpectValues(text, {{"t_on", "false"}});
  }
}

TEST_F(YamlTest, BadFilesNameTheCause) {
  ExpectRefused({
      {"", "it is empty"},
      {" \n", "it is empty"},
      {std::string("\xff\xfet\0", 4), "UTF-16"},
      {"t_on: true\nt_name: \xe9t\xe9", "line 2: not valid YAML"},
      {"t:\n\ton: true", "indent with spaces"},
      {"t_on: true\nt_token: \"hunter2", "quoted scalar from line 2"},
      {"t_token: *hunter2", "line 1: an alias names no anchor"},
      {"t_token: !hunter2", "line 1: it has a tag"},
      {"t: !include other.yaml", "key \"t\": it has a tag"},
      {"t_name: {{ .Values.name }}", "line 1: it has a list or a map as a key"},
      {"t_token:hunter2", "line 1: expected lines such as"},
      {"- t_on: true", "expected lines such as"},
      {"t_on: true\n---\nt_on: false", "line 3: a second document"},
      {"t:\n  db:\n    pool_size:",
       "line 3, key \"t.db.pool_size\": expected an int32"},
      {"t_name: null", "not null"},
      {"t_on: true\nt_on: true", "line 2, key \"t_on\": it is a duplicate"},
      {".a: &a {on: true, on: false}\nt: {<<: *a}", "duplicate"},
      {".a: &a {}\nt:\n  <<: *a\n  <<: *a", "line 4: << is given twice"},
      {"t: {<<: 1}", "<< takes a map"},
      {"t: &t {db: *t}", "an alias names no anchor"},
      {"t_hosts: [a: b]", "not a map"},
  });
}

TEST_F(YamlTest, OtherProgramsKeysMayHoldAnything) {
  EXPECT_OK(Load("a: !ENV x\nb: {{ c }}\nd: [{e: [1]}]\nt: {on: true}",
                 {.ignore_unknown = true}));
  EXPECT_TRUE(on.Get());
}

TEST_F(YamlTest, AKeyForAnchorsThatNamesAnOptionIsRefused) {
  Define("x_forwarded", false);
  ExpectRefused({{"x-forwarded: true", "write x_forwarded"}});
}

TEST_F(YamlTest, TextWithTwoReadingsIsRefused) {
  ExpectRefused({{"t_ports: [010, 020]", "may mean octal"},
                 {"t_rate: 010", "may mean octal"},
                 {"t_hosts:\n  a\n  b", "several lines"},
                 {"t_limits:\n  a=1\n  b=2", "several lines"},
                 {"t:\n  name: web\n    token:hunter2",
                  "holds the name and value of a secret"},
                 {"t: {token: abc,hunter2}", "has a comma in quotes"},
                 {"t:\n  name: |\n    text\n    token: hunter2",
                  "holds the name and value of a secret"},
                 {"t:\n  limits:\n    a: 1\n    token: hunter2",
                  "holds the name and value of a secret"}});
  EXPECT_FALSE(Load("t: {name: a,b}", {.ignore_unknown = true}).ok());
  ExpectValues("t_ports: [007, 08]\nt_name: '010'\nt_hosts: |\n  a\n  b",
               {{"t_ports", "7,8"}, {"t_name", "010"}, {"t_hosts", "a,b"}});
}

TEST_F(YamlTest, ASecretMapsKeyIsInNoError) {
  Define<knobs::Map<int>>("t_keys", {}, {.secret = true});
  ExpectRefused({{"t: {keys.hunter2: 1}", "unknown option \"t.keys....\""}});
}

TEST_F(YamlTest, InputPastALimitIsRefused) {
  std::string directives;
  for (int i = 0; i < 101; ++i)
    absl::StrAppend(&directives, "%TAG !t", i, "! a\n");
  ExpectRefused({{directives + "---", "line 101: %TAG"}});
  std::string aliases = ".0: &0 [x]\n";
  std::string merges = ".0: &0 {a: 1}\n";
  std::string deep = aliases;
  for (int i = 1; i < 40; ++i) {
    absl::StrAppend(&aliases, ".", i, ": &", i, " [*", i - 1, ", *", i - 1,
                    "]\n");
    absl::StrAppend(&merges, ".", i, ": &", i, " {<<: [*", i - 1, ", *", i - 1,
                    "]}\n");
    absl::StrAppend(&deep, ".", i, ": &", i, " [*", i - 1, "]\n");
  }
  ExpectRefused({{aliases,
                  "with its aliases expanded, the file is larger than the "
                  "limit of 16 MiB"},
                 {merges, "with its aliases expanded"},
                 {deep, "32 levels"},
                 {std::string(1'000'000, '['), "32 levels"},
                 {"#" + std::string(size_t{4} << 20U, ' '), "limit of 4 MiB"}});
}

}  // namespace
}  // namespace test
