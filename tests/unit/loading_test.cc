// How a file is loaded: its format, whether it must exist, and what becomes of
// its unknown keys. Also flagfiles as sources.

#include <tuple>

#include "absl/strings/str_cat.h"
#include "format_fixture.h"

namespace test {
namespace {

class LoadingTest : public FormatFixture {
 protected:
  LoadingTest() : FormatFixture("a.flags") {}
};

TEST_F(LoadingTest, AFormatMayBeNamed) {
  const std::string path = Write("defaults", "T_DB_POOL_SIZE=2");
  EXPECT_ERROR(knobs::LoadFile(path), kInvalidArgument,
               "--knobs_file=yaml:PATH");
  EXPECT_ERROR(knobs::LoadFile(path, {.format = "xml"}), kInvalidArgument,
               "json, yaml, toml, ini, env, flags");
  EXPECT_ERROR(knobs::LoadFile(Path(""), {.format = "env"}), kInvalidArgument,
               "directory");
  ASSERT_OK(ParseKnown({"--knobs_file=env:" + path}));
  Write("defaults", "T_DB_POOL_SIZE=3");
  ASSERT_OK(knobs::ReloadFiles());
  EXPECT_EQ(size.Get(), 3);
  const Pipe pipe("--t_db_pool_size=4");
  ASSERT_OK(knobs::LoadFile(pipe.path(), {.format = "flags"}));
  EXPECT_EQ(size.Get(), 4);
}

// Notepad and PowerShell write each of these, by default or on request.
TEST_F(LoadingTest, AFileFromWindowsIsReadAlikeOrItsEncodingIsNamed) {
  for (const auto& [file, before, after] :
       {std::tuple("w.json", "{\"t_name\": \"", "\"}"),
        {"w.env", "T_NAME=", ""},
        {"w.flags", "--t_name=", ""}}) {
    SCOPED_TRACE(file);
    const ConfigSaver saver;
    const std::string text = absl::StrCat(before, "caf\xe9", after, "\r\n");
    std::string wide = "\xff\xfe";
    for (const char c : text) wide += {c, '\0'};

    Write(file, absl::StrCat("\xef\xbb\xbf", before, "café", after, "\r\n"));
    ASSERT_OK(knobs::LoadFile(Path(file)));
    EXPECT_EQ(name.Get(), "café");
    Write(file, wide);
    EXPECT_ERROR(knobs::ReloadFiles(), kInvalidArgument, "UTF-16");
    Write(file, text);
    EXPECT_ERROR(knobs::ReloadFiles(), kInvalidArgument, "UTF-8");
    EXPECT_EQ(name.Get(), "café");
  }
}

TEST_F(LoadingTest, CommentsAndOthersFlagsMayBeInAnyEncoding) {
  EXPECT_OK(
      knobs::LoadFile(Write("a.env", "# caf\xe9\nTHEIRS=\xe9\nT_ON=true")));
  const std::string start = "# caf\xe9\n--theirs=\xe9\n--t_name=";
  EXPECT_OK(ParseKnown({"--flagfile=" + Write("f", start + "a")}));
  EXPECT_ERROR(ParseKnown({"--flagfile=" + Write("f", start + "\xe9")}),
               kInvalidArgument, "f:3", "ANSI");
  EXPECT_EQ(name.Get(), "a");
}

TEST_F(LoadingTest, AnOptionalFileComesAndGoesInItsPlace) {
  ASSERT_OK(
      ParseKnown({"--knobs_optional_file=" + Path("local/a.json"),
                  "--knobs_file=" + Write("b.json", R"({"t_name": "b"})")}));
  EXPECT_OK(Registry().Sources()[0].error);
  std::filesystem::create_directory(Path("local"));
  Write("local/a.json", R"({"t_name": "a", "t_on": true})");
  ASSERT_OK(knobs::ReloadFiles());
  EXPECT_TRUE(on.Get());
  EXPECT_EQ(name.Get(), "b");
  Write("local/a.json", "{");
  EXPECT_ERROR(knobs::ReloadFiles(), kInvalidArgument, "not valid JSON");
  std::filesystem::remove_all(Path("local"));
  ASSERT_OK(knobs::ReloadFiles());
  EXPECT_FALSE(on.Get());
}

TEST_F(LoadingTest, TheWatcherFindsAnOptionalFile) {
  ASSERT_OK(knobs::LoadFile(Path("a.json"), {.optional = true}));
  Event reloaded;
  const auto watch = knobs::WatchFiles(
      {absl::Milliseconds(1), [&](auto&) { reloaded.Raise(); }});
  Save("a.json", R"({"t_on": true})");
  reloaded.Await();
  EXPECT_TRUE(on.Get());
}

TEST_F(LoadingTest, UnknownKeysMayBeWarnings) {
  const std::string flag =
      "--knobs_file=" + Write("a.json", R"({"t_on": true, "t_next": 1})");
  EXPECT_ERROR(ParseKnown({flag}), kNotFound, "t_next");
  EXPECT_ERROR(ParseKnown({flag, "--knobs_unknown=skip"}), kInvalidArgument,
               "error or warn");
  EXPECT_THAT(
      StderrOf([&] { ASSERT_OK(ParseKnown({flag, "--knobs_unknown=warn"})); }),
      HasSubstr("line 1: skipping an unknown option \"t_next\""));
  EXPECT_TRUE(on.Get());
  Write("a.json", R"({"t_newer": 1})");
  EXPECT_THAT(StderrOf([] { ASSERT_OK(knobs::ReloadFiles()); }),
              HasSubstr("t_newer"));
  EXPECT_THAT(Registry().Sources()[0].ignored, ElementsAre("t_newer"));
}

TEST_F(LoadingTest, BuiltinFlagsHaveVariablesUnderAPrefix) {
  const ScopedEnv file(
      "MY_KNOBS_FILE",
      Write("a.json", R"({"t_on": true, "t_name": "a", "x": 1})"));
  const ScopedEnv unknown("MY_KNOBS_UNKNOWN", "warn");
  ASSERT_OK(ParseKnown({}));
  EXPECT_FALSE(on.Get());
  ASSERT_OK(Registry().SetEnvPolicy({.prefix = "MY_"}));
  EXPECT_ERROR(ParseKnown({"--knobs_unknown=error"}), kNotFound);
  ASSERT_OK(
      ParseKnown({"--knobs_file=" + Write("b.json", R"({"t_name": "b"})")}));
  ASSERT_OK(ParseKnown({}));  // A second parse leaves the order alone.
  EXPECT_TRUE(on.Get());
  EXPECT_EQ(name.Get(), "b");
}

TEST_F(LoadingTest, KeysMayBeInCamelCase) {
  auto& tls = Define("t_use_jwt_tls_ids2_pem", false);
  ASSERT_OK(knobs::LoadFile(
      Write(
          "a.json",
          R"({"tDb": {"PoolSize": 2}, "t": {"useJWTTLSIDs2Pem": true, "lateKey": 3}})"),
      {.ignore_unknown = true}));
  EXPECT_EQ(size.Get(), 2);
  EXPECT_TRUE(tls.Get());
  EXPECT_EQ(Define("t_latek_ey", 0).Get(), 0);
  EXPECT_EQ(Define("t_late_key", 0).Get(), 3);
  EXPECT_ERROR(Load("--tOn\n--t_on=x"), kInvalidArgument, "line 2");
}

TEST_F(LoadingTest, JsonMayHaveTrailingCommas) {
  const auto load = [&](const char* text) {
    return knobs::LoadFile(Write("a.json", text));
  };
  ASSERT_OK(load(R"({"t_hosts": [",]", "\",}", /* , */ ], // "
                     "t_limits": {"a": 1,},})"));
  EXPECT_THAT(hosts.Get(), ElementsAre(",]", "\",}"));
  for (const char* bad :
       {R"({"t_ports": [,]})", R"({"t_ports": [1,,]})", "{,}"})
    EXPECT_ERROR(load(bad), kInvalidArgument, "not valid JSON");
}

TEST_F(LoadingTest, WordsForNullClearAnOptionalThatIsNoString) {
  auto& count = Define<std::optional<int>>("t_count", 1);
  auto& list = Define<std::optional<Strings>>("t_list", Strings{"null"});
  auto& mode = Define<std::optional<Color>>(
      "t_mode", {}, {.choices = {{"none", Color::kRed}}});
  EXPECT_EQ(TextOf("t_list"), R"(["null"])");
  for (const std::string word : {"null", "~", "None"}) {
    const ConfigSaver saver;
    ASSERT_OK(ParseKnown(
        {"--t_count=" + word, "--t_maybe=" + word, "--t_mode=" + word}));
    ASSERT_OK(
        knobs::LoadFile(Write("a.json", R"({"t_list": ")" + word + "\"}")));
    EXPECT_EQ(count.Get(), std::nullopt);
    EXPECT_EQ(list.Get(), std::nullopt);
    EXPECT_EQ(maybe.Get(), word);
    EXPECT_EQ(mode.Get().has_value(), word == "None");  // A choice comes first.
  }
}

TEST_F(LoadingTest, AFlagfileIsASourceThatReloads) {
  Define<Strings>("t_tags", {}, {.repeatable = true});
  ExpectValues(
      "# A comment.\n  --t_db_pool_size=2\n-t_db_pool_size=3 \n--t_on\n"
      "--t_name=\"${A}\" #\n--t_tags=a\n--t_tags=b,c",
      {{"t_db_pool_size", "3"},
       {"t_on", "true"},
       {"t_name", "\"${A}\" #"},
       {"t_tags", "a,b,c"}});
  ASSERT_OK(
      Load("--t_on\n--t_db_pool_size=2\n--not_late", {.ignore_unknown = true}));
  EXPECT_FALSE(Define("t_late", true).Get());
  EXPECT_EQ(Registry().Explain("t_on")->winner.source, knobs::Source::kFile);
  Write("a.flags", "--t_on\n--no-t-on");
  ASSERT_OK(knobs::ReloadFiles());
  EXPECT_FALSE(on.Get());
  EXPECT_EQ(size.Get(), 1);
}

TEST_F(LoadingTest, AFlagfilesErrorsNameTheCause) {
  ExpectRefused({
      {"--t_db_pool_size=2\n--t_token hunter2",
       "line 2: expected --NAME=VALUE"},
      {"t_on=1", "expected --NAME=VALUE"},
      {"--t_token=${X}", "does not expand"},
      {"--t_name", "missing its value"},
      {"--t_nmae=a", "did you mean t_name"},
      {"--t_name=a --t_token=hunter2", "runs on"},
      {"--flagfile=b.flags", "its own --knobs_file"},
      {"--t_on\r--t_name=a\n", "carriage return"},
  });
}

}  // namespace
}  // namespace test
