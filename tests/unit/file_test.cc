// LoadFile.

#include <filesystem>
#include <optional>

#include "support.h"

namespace test {
namespace {

class FileTest : public KnobsTest {
 protected:
  absl::Status Load(const std::string& text,
                    const knobs::LoadOptions& options = {}) {
    return knobs::LoadFile(Write("a.json", text), options);
  }

  Option<int>& n = Define("t_n", 5);
  Option<bool>& on = Define("t_on", false, {.aliases = {"t_enabled"}});
};

TEST_F(FileTest, FilesAsPeopleSaveThemLoadLikeCleanOnes) {
  for (const char* text :
       {"{\"t_n\": 8, \"t_on\": true}\n",
        "\xef\xbb\xbf{\"t_n\": 8, \"t_on\": true}",
        "{\r\n\t\"t_n\": 8, // eight\r\n\t\"t_on\": true\r\n}\r\n",
        "/* a\n note */ {\"t_n\": 8, \"t_on\": true} // no final newline",
        R"({"T_N": 8, "t_On": true})", R"({"t_n": "8", "t_on": "true"})",
        R"({"$schema": "s.json", "t_n": 8.0, "t_on": true})"}) {
    const ConfigSaver saver;
    EXPECT_OK(Load(text)) << text;
    EXPECT_EQ(n.Get(), 8) << text;
    EXPECT_TRUE(on.Get()) << text;
  }
}

TEST_F(FileTest, ListsAndOptionalsTakeTheSameLooseForms) {
  auto& list = Define<std::vector<int>>("t_list", {});
  auto& maybe = Define<std::optional<int>>("t_maybe", 1);
  ASSERT_OK(Load(R"({"t_list": [1, "2", 3.0], "t_maybe": null})"));
  EXPECT_THAT(list.Get(), ElementsAre(1, 2, 3));
  EXPECT_EQ(maybe.Get(), std::nullopt);
  ASSERT_OK(Load(R"({"t_list": "4, 5"})"));
  EXPECT_THAT(list.Get(), ElementsAre(4, 5));
  EXPECT_ERROR(Load(R"({"t_list": [1, null]})"), kInvalidArgument, "t_list[1]");
  EXPECT_ERROR(Load(R"({"t_list": [[1]]})"), kInvalidArgument, "not a list");
}

TEST_F(FileTest, StringsAreTextForDurationsAndChoices) {
  auto& waits = Define<std::vector<absl::Duration>>("t_waits", {});
  auto& wait = Define<std::optional<absl::Duration>>("t_wait", absl::Hours(1));
  auto& mode =
      Define<std::optional<std::string>>("t_mode", "a", {.choices = {"a"}});
  ASSERT_OK(Load(R"({"t_waits": [" 1s "], "t_wait": "", "t_mode": ""})"));
  EXPECT_THAT(waits.Get(), ElementsAre(absl::Seconds(1)));
  EXPECT_EQ(wait.Get(), std::nullopt);
  EXPECT_EQ(mode.Get(), std::nullopt);
}

TEST_F(FileTest, DotDotAfterASymlinkLeadsToAnotherFile) {
  NEEDS_POSIX("symlinks");
  std::filesystem::create_directories(Path("x/y"));
  std::filesystem::create_directory_symlink("x/y", Path("link"));
  Write("x/a.json", "{}");
  ASSERT_OK(Load(R"({"t_n": 3})"));
  ASSERT_OK(knobs::LoadFile(Path("link/../a.json")));
  EXPECT_EQ(n.Get(), 3);
  Write("a.json", "{}");
  ASSERT_OK(knobs::LoadFile(Path("x/../a.json")));
  EXPECT_EQ(n.Get(), 5);
}

TEST_F(FileTest, BadFilesNameTheCauseAndChangeNothing) {
  Define<int64_t>("t_big", 0);
  Define("t_x", 0.0F);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"{\n\"t_n\": 8\n\"t_on\": true}", "line 3: not valid JSON"},
      {"{\"t_n\": 8} x", "line 1"},
      {"{\"t_n\": 8", "unexpected end of input"},
      {"{\"t_n\": 8, \"t_on\": \"\xe9\"}", "ill-formed UTF-8"},
      {std::string("\xff\xfe{\0}\0", 6), "UTF-16"},
      {std::string("\0{\0}", 4), "UTF-16"},
      {std::string("{\"t_n\": 8}\0x", 12), "NUL"},
      {"", "empty"},
      {"\xef\xbb\xbf \r\n", "empty"},
      {"[8]", "expected a JSON object"},
      {R"({"t_n": 8, "t_n": 8})", "key \"t_n\": it is a duplicate"},
      {R"({"t_n": 8, "T_N": 9})", "key \"T_N\": it is a duplicate"},
      {R"({"t_on": true, "t_enabled": true})", "t_on is given twice"},
      {R"({"t_n": {"on": true}})", "not a map"},
      {R"({"t_n": 8.5})", "t_n: bad value \"8.5\""},
      {R"({"t_n": null})", "not null"},
      {R"({"t_n": [8]})", "not a list"},
      {R"({"t_n": 1e999})", "out of range"},
      {R"({"t_big": 9007199254740993.0})", "\"9007199254740993.0\""},
      {R"({"t_big": -9223372036854775809})", "\"-9223372036854775809\""},
      {R"({"t_x": 1e60})", "t_x: bad value \"1e60\""},
      {R"({"t_x": NaN})", "take double quotes"},
      {R"({"t_n": 8, "t_on": 1})", "expected a bool"}};
  for (const auto& [text, cause] : cases) {
    EXPECT_ERROR(Load(text), kInvalidArgument, Path("a.json"), cause) << text;
    EXPECT_EQ(n.Get(), 5);
  }
}

TEST_F(FileTest, BadPathsNameTheCause) {
  EXPECT_ERROR(knobs::LoadFile(Path("no.json")), kNotFound, "no.json",
               "No such file");
  EXPECT_ERROR(ParseKnown({"--knobs_file="}), kInvalidArgument,
               "path is empty");
}

TEST_F(FileTest, AllBadKeysAreReportedTogether) {
  EXPECT_ERROR(Load(R"({"t_no": 1})"), kNotFound, "a.json",
               "did you mean t_n or t_on?");
  EXPECT_ERROR(Load(R"({"t_n": "x", "other": 1, "t_on": {}})"),
               kInvalidArgument, "t_n: bad value", "\"other\"", "not a map");
  EXPECT_OK(
      Load(R"({"t_n": 1, "other": {"a": [[]]}})", {.ignore_unknown = true}));
  EXPECT_ERROR(Load(R"({"t_n": "x"})", {.ignore_unknown = true}),
               kInvalidArgument);
}

TEST_F(FileTest, LimitsAreExact) {
  const auto nested = [](size_t levels) {
    return "{\"x\": " + std::string(levels - 1, '[') +
           std::string(levels - 1, ']') + "}";
  };
  EXPECT_OK(Load(nested(32), {.ignore_unknown = true}));
  EXPECT_ERROR(Load(nested(33), {.ignore_unknown = true}), kInvalidArgument,
               "32 levels");
  EXPECT_ERROR(Load(nested(1'000'000)), kInvalidArgument, "32 levels");
  const std::string largest = "x" + std::string((size_t{16} << 20U) - 1, ' ');
  EXPECT_ERROR(Load(largest), kInvalidArgument, "line 1");
  EXPECT_ERROR(Load(largest + " "), kInvalidArgument, "16 MiB");
}

TEST_F(FileTest, ReloadReplacesWhatThePathGaveOrChangesNothing) {
  ASSERT_OK(Load(R"({"t_n": 3})"));
  EXPECT_ERROR(Load(R"({"t_on": "x"})"), kInvalidArgument);
  EXPECT_EQ(n.Get(), 3);
  Write("a.json", "{}");
  ASSERT_OK(knobs::LoadFile(Path("./a.json")));
  EXPECT_EQ(n.Get(), 5);
}

TEST_F(FileTest, ReloadFollowsASwappedSymlink) {
  NEEDS_POSIX("symlinks");
  namespace fs = std::filesystem;
  fs::create_directory(Path("v1"));
  fs::create_directory(Path("v2"));
  Write("v1/c.json", R"({"t_n": 3})");
  Write("v2/c.json", R"({"t_on": true})");
  fs::create_directory_symlink("v1", Path("..data"));
  fs::create_symlink("..data/c.json", Path("c.json"));
  ASSERT_OK(knobs::LoadFile(Path("c.json")));
  EXPECT_EQ(n.Get(), 3);
  fs::create_directory_symlink("v2", Path("..next"));
  fs::rename(Path("..next"), Path("..data"));
  ASSERT_OK(knobs::LoadFile(Path("c.json")));
  EXPECT_EQ(n.Get(), 5);
  EXPECT_TRUE(on.Get());
}

TEST_F(FileTest, LaterFileWinsAndTheEarlierShowsAgain) {
  const std::string a = Write("a.json", R"({"t_n": 1})");
  const std::string b = Write("b.json", R"({"t_n": 2})");
  ASSERT_OK(ParseKnown({"--knobs_file=" + a, "--knobs_file=" + b}));
  EXPECT_EQ(n.Get(), 2);
  ASSERT_OK(knobs::LoadFile(Write("b.json", "{}")));
  EXPECT_EQ(n.Get(), 1);
}

TEST_F(FileTest, ManyPathsKeepTheirOrder) {
  auto& many = Define("t_many", -1);
  const auto load = [&](int i, const std::string& value) {
    const std::string json =
        value.empty() ? "{}" : "{\"t_many\": " + value + "}";
    return knobs::LoadFile(Write(std::to_string(i), json));
  };
  for (int i = 0; i < 300; ++i) ASSERT_OK(load(i, std::to_string(i)));
  ASSERT_OK(ParseKnown({"--knobs_file", Path("7"), "--knobs_file", Path("8"),
                        "--knobs_file", Path("7")}));
  EXPECT_EQ(Registry().Explain("t_many")->hidden.size(), 300U);
  for (const int i : {7, 8, 299}) {
    EXPECT_EQ(many.Get(), i);
    ASSERT_OK(load(i, ""));
  }
}

}  // namespace
}  // namespace test
