// A user's program that uses every public name of knobs 1.0. Later releases
// must compile and pass it as it stands, so do not edit it to make a change
// fit.
//
//   release_1_0 FOLDER         Checks the names, and the files in FOLDER.
//   release_1_0 FOLDER store   Writes those files. Release 1.0 did that.

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/flags/commandlineflag.h"
#include "absl/flags/reflection.h"
#include "gtest/gtest.h"
#include "knobs/config.h"
#include "knobs/context.h"
#include "knobs/env.h"
#include "knobs/files.h"
#include "knobs/flags.h"
#include "knobs/knobs.h"
#include "knobs/option.h"
#include "knobs/schema.h"
#include "knobs/testing.h"

// Designated initialisers are an extension when this is built as C++17.
#pragma GCC diagnostic ignored "-Wc++20-extensions"

namespace user {

using Strings = std::vector<std::string>;

enum class Mode : uint8_t { kSafe, kFast };

struct Tag {
  std::string text;
};
bool AbslParseFlag(absl::string_view text, Tag* tag, std::string* /*error*/) {
  tag->text = std::string(text);
  return true;
}
std::string AbslUnparseFlag(const Tag& tag) { return tag.text; }

#define MARKED .in_fingerprint = true
KNOBS_OPTION(bool, old_bool, false, "Help.", MARKED);
KNOBS_OPTION(int32_t, old_i32, 1, "Help.", MARKED);
KNOBS_OPTION(uint32_t, old_u32, 2, "Help.", MARKED);
KNOBS_OPTION(int64_t, old_i64, 3, "Help.", MARKED);
KNOBS_OPTION(uint64_t, old_u64, 4, "Help.", MARKED);
KNOBS_OPTION(float, old_float, 0.5, "Help.", MARKED);
KNOBS_OPTION(double, old_double, 0, "Help.", MARKED);
KNOBS_OPTION(std::string, old_text, "", "Help.", MARKED);
KNOBS_OPTION(Mode, old_mode, Mode::kSafe, "Help.",
             .choices = {{"safe", Mode::kSafe}, {"fast", Mode::kFast}}, MARKED);
KNOBS_OPTION(absl::Duration, old_wait, absl::Seconds(1), "Help.", MARKED);
KNOBS_OPTION(Tag, old_tag, Tag{"none"}, "Help.", MARKED);
KNOBS_OPTION(std::vector<double>, old_numbers, {}, "Help.", MARKED);
KNOBS_OPTION(Strings, old_words, Strings({"a", "b"}), "Help.", MARKED);
KNOBS_OPTION(std::optional<int>, old_limit, 9, "Help.", MARKED);
KNOBS_OPTION(std::optional<std::string>, old_note, std::nullopt, "Help.",
             MARKED);
KNOBS_OPTION(std::optional<Strings>, old_hosts, std::nullopt, "Help.", MARKED);

KNOBS_OPTION(int, old_plain, 4, "No spec.");
KNOBS_OPTION(int, old_empty_spec, 4, "An empty spec.", );
KNOBS_OPTION(int, old_last_comma, 4, "A comma ends the spec.", .min = 1, );
KNOBS_OPTION(
    int, old_full, 4, "Every field.", .min = 1, .max = 9, .choices = {},
    .check =
        [](const int& n) {
          return n == 7 ? absl::OutOfRangeError("seven") : absl::OkStatus();
        },
    .env = "OLD_OTHER", .mutability = knobs::Mutability::kProcess,
    .in_fingerprint = false, .secret = true, .aliases = {"old_alias"},
    .deprecated = "use old_plain");

// A program may take these addresses, so none may gain an overload or a
// parameter.
template <typename Signature, typename Actual>
constexpr bool Is(Actual /*function*/) {
  return std::is_same_v<Signature, Actual>;
}
using knobs::Config;
using Path = const std::filesystem::path&;
static_assert(
    Is<std::vector<char*> (*)(int, char**)>(&knobs::ParseCommandLine));
static_assert(Is<absl::Status (*)()>(&knobs::RegisterAbslFlags));
static_assert(Is<absl::StatusOr<Strings> (*)(int, const char* const*)>(
    &knobs::ParseKnownFlags));
static_assert(Is<absl::Status (*)(Path, knobs::LoadOptions)>(&knobs::LoadFile));
static_assert(Is<absl::StatusOr<std::string> (*)()>(&knobs::DumpJson));
static_assert(Is<std::string (*)()>(&knobs::DumpText));
static_assert(Is<absl::Status (*)(Path)>(&knobs::WriteSummary));
static_assert(Is<uint64_t (*)()>(&knobs::Fingerprint));
static_assert(Is<Config& (*)()>(&Config::Global));
static_assert(Is<absl::Status (Config::*)()>(&Config::Validate));
static_assert(Is<absl::Status (Config::*)()>(&Config::ReloadEnv));
static_assert(Is<absl::Status (Config::*)(std::string_view)>(&Config::Reset));
static_assert(
    Is<absl::Status (Config::*)(const knobs::Transaction&)>(&Config::Commit));
static_assert(std::is_same_v<knobs::Option<int>::value_type, int>);
static_assert(std::is_nothrow_move_constructible_v<knobs::Subscription> &&
              std::is_nothrow_move_assignable_v<knobs::Subscription> &&
              !std::is_copy_constructible_v<knobs::Subscription>);

template <auto... kValues>
constexpr bool CountFromZero() {
  int next = 0;
  return ((static_cast<int>(kValues) == next++) && ...);
}
static_assert(CountFromZero<knobs::Source::kDefault, knobs::Source::kPreset,
                            knobs::Source::kFile, knobs::Source::kEnvironment,
                            knobs::Source::kFlag, knobs::Source::kCode,
                            knobs::Source::kOverride>());
static_assert(
    CountFromZero<knobs::Mutability::kScoped, knobs::Mutability::kProcess,
                  knobs::Mutability::kStartup>());

std::filesystem::path& Folder() {
  static std::filesystem::path folder;
  return folder;
}

std::string Contents(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr std::string_view kAwkwardText = " \"caf\xc3\xa9\"\\\n\x1b ";

absl::Status SetStoredValues() {
  return Config::Global().Commit(
      knobs::Transaction()
          .Set(old_bool, true)
          .Set(old_i32, INT32_MIN)
          .Set(old_u32, UINT32_MAX)
          .Set(old_i64, INT64_MIN)
          .Set(old_u64, UINT64_MAX)
          .Set(old_float, 0.1)
          .Set(old_double, std::nan(""))
          .Set(old_text, kAwkwardText)
          .Set(old_mode, Mode::kFast)
          .Set(old_wait, absl::Milliseconds(90'500))
          .Set(old_tag, Tag{"v1,beta"})
          .Set(old_numbers, {-0.0, 1e-300, 1e21, -kInfinity})
          .Set(old_words, {"a,b", "", " c"})
          .Set(old_limit, std::nullopt)
          .Set(old_note, "")
          .Set(old_hosts, Strings()));
}

// One line for each state, starting from the values in force.
std::string Fingerprints() {
  std::ostringstream lines;
  lines << "as found " << knobs::Fingerprint() << "\n";
  const knobs::Override number(old_double, 1.0 / 3);
  const knobs::Override list(old_hosts, Strings({"h1", "h2"}));
  lines << "under guards " << knobs::Fingerprint() << "\n";
  const knobs::ScopedContext scope(
      *knobs::Context().WithText("old_wait", "1ns"));
  lines << "under a context " << knobs::Fingerprint() << "\n";
  return lines.str();
}

bool Store() {
  std::ofstream(Folder() / "default_fingerprints.txt") << Fingerprints();
  if (!SetStoredValues().ok()) return false;
  std::ofstream(Folder() / "config.json") << knobs::DumpJson().value();
  std::ofstream(Folder() / "fingerprints.txt") << Fingerprints();
  return true;
}

class ReleaseTest : public testing::Test {
 protected:
  Config& config = Config::Global();
  knobs::testing::ConfigSaver saver;
};

TEST_F(ReleaseTest, StoredDumpLoadsWhole) {
  ASSERT_EQ(knobs::LoadFile(Folder() / "config.json"), absl::OkStatus());
  EXPECT_TRUE(old_bool.Get());
  EXPECT_EQ(old_i32.Get(), INT32_MIN);
  EXPECT_EQ(old_u32.Get(), UINT32_MAX);
  EXPECT_EQ(old_i64.Get(), INT64_MIN);
  EXPECT_EQ(old_u64.Get(), UINT64_MAX);
  EXPECT_EQ(old_float.Get(), 0.1F);
  EXPECT_TRUE(std::isnan(old_double.Get()));
  EXPECT_EQ(old_text.Get(), kAwkwardText);
  EXPECT_EQ(old_mode.Get(), Mode::kFast);
  EXPECT_EQ(old_wait.Get(), absl::Milliseconds(90'500));
  EXPECT_EQ(old_tag.Get().text, "v1,beta");
  EXPECT_EQ(old_numbers.Get(), std::vector({-0.0, 1e-300, 1e21, -kInfinity}));
  EXPECT_TRUE(std::signbit(old_numbers.Get().at(0)));
  EXPECT_EQ(old_words.Get(), Strings({"a,b", "", " c"}));
  EXPECT_EQ(old_limit.Get(), std::nullopt);
  EXPECT_EQ(old_note.Get(), "");
  EXPECT_EQ(old_hosts.Get(), Strings());
  EXPECT_EQ(Fingerprints(), Contents(Folder() / "fingerprints.txt"));
}

TEST_F(ReleaseTest, SameValuesGiveTheStoredDumpAndFingerprints) {
  EXPECT_EQ(Fingerprints(), Contents(Folder() / "default_fingerprints.txt"));
  ASSERT_TRUE(SetStoredValues().ok());
  EXPECT_EQ(Fingerprints(), Contents(Folder() / "fingerprints.txt"));
  EXPECT_EQ(knobs::DumpJson().value(), Contents(Folder() / "config.json"));
}

TEST_F(ReleaseTest, OptionHeader) {
  knobs::Option<int>& option = old_plain;
  EXPECT_EQ(option.name(), "old_plain");
  std::vector<int> heard;
  knobs::Subscription subscription =
      option.OnChange([&](const int& n) { heard.push_back(n); });
  ASSERT_TRUE(option.Set(int64_t{5}).ok());
  {
    const knobs::Override deduced(option, 6);
    const knobs::Override<std::string> named(old_text, "text");
    const knobs::ValueView<std::string> view = old_text.View();
    EXPECT_EQ(option.Get(), 6);
    EXPECT_EQ(*option.View(), 6);
    EXPECT_EQ(option.GetGlobal(), 5);
    EXPECT_EQ(*view, "text");
    EXPECT_EQ(view->size(), 4U);
  }
  ASSERT_TRUE(option.Reset().ok());
  subscription = {};
  ASSERT_TRUE(option.Set(7).ok());
  EXPECT_EQ(heard, std::vector({4, 5, 4}));
  EXPECT_EQ(old_empty_spec.Get() + old_last_comma.Get(), 8);
  EXPECT_TRUE(absl::IsOutOfRange(old_full.Set(7)));
}

TEST_F(ReleaseTest, ConfigDefinesReadsAndUpdates) {
  const knobs::Spec<std::string> in_order = {
      {},    {},    {"a", "b"},  nullptr, "", knobs::Mutability::kStartup,
      false, false, {"old_was"}, ""};
  const absl::StatusOr<knobs::Option<std::string>*> made =
      config.Define<std::string>("old_made", "a", "Help.", in_order);
  ASSERT_TRUE(made.ok());
  EXPECT_TRUE(absl::IsAlreadyExists(
      config.Define<int>("old_made", 0, "Help.").status()));
  EXPECT_TRUE(config.Update("old_made", "b").ok());
  EXPECT_EQ((*made)->Get(), "b");
  EXPECT_TRUE(absl::IsFailedPrecondition(config.Reset("old_made")));

  EXPECT_TRUE(config.UpdateFromText("old_plain", "0x10").ok());
  EXPECT_EQ(config.Read<int>("old_plain").value(), 16);
  EXPECT_EQ(config.ReadText("old_plain").value(), "16");
  EXPECT_TRUE(absl::IsInvalidArgument(config.Update("old_plain", "1")));
  EXPECT_TRUE(absl::IsNotFound(config.Reset("old_none")));
  EXPECT_TRUE(config.ReloadEnv().ok());
  EXPECT_TRUE(config.Validate().ok());
}

TEST_F(ReleaseTest, ConfigListsAndExplains) {
  std::map<std::string, knobs::OptionInfo> infos;
  for (const knobs::OptionInfo& info : config.List()) infos[info.name] = info;
  const knobs::OptionInfo& info = infos.at("old_full");
  EXPECT_EQ(info.type, "int32");
  EXPECT_EQ(info.help, "Every field.");
  EXPECT_EQ(info.default_value, "<secret>");
  EXPECT_EQ(info.min, "1");
  EXPECT_EQ(info.max, "9");
  EXPECT_EQ(infos.at("old_mode").choices, Strings({"safe", "fast"}));
  EXPECT_EQ(info.env, "OLD_OTHER");
  EXPECT_EQ(info.mutability, knobs::Mutability::kProcess);
  EXPECT_FALSE(info.in_fingerprint);
  EXPECT_TRUE(info.secret);
  EXPECT_EQ(info.aliases, Strings({"old_alias"}));
  EXPECT_EQ(info.deprecated, "use old_plain");
  EXPECT_NE(info.defined_at.find("release_1_0.cc:"), std::string::npos);

  const knobs::Preset in_order = {"Help.", {{"old_plain", "2"}}};
  ASSERT_TRUE(config
                  .DefinePreset(
                      "two", {.help = in_order.help, .values = in_order.values})
                  .ok());
  ASSERT_TRUE(config.ApplyPreset("two").ok());
  const knobs::Explanation why = config.Explain("old_plain").value();
  const knobs::Explanation::Layer& winner = why.winner;
  EXPECT_EQ(why.name, "old_plain");
  EXPECT_EQ(winner.source, knobs::Source::kPreset);
  EXPECT_EQ(winner.origin, "two");
  EXPECT_EQ(winner.value, "2");
  EXPECT_EQ(winner.error, "");
  EXPECT_EQ(why.hidden.at(0).source, knobs::Source::kDefault);
  EXPECT_NE(why.ToString().find("two"), std::string::npos);
}

TEST_F(ReleaseTest, TransactionsRulesAndSnapshots) {
  const absl::StatusOr<knobs::Subscription> rule =
      config.AddRule("order", [](const knobs::Values& proposed) {
        return proposed.Get(old_i32) <= proposed.Get(old_plain)
                   ? absl::OkStatus()
                   : absl::AbortedError("out of order");
      });
  ASSERT_TRUE(rule.ok());
  EXPECT_TRUE(absl::IsAborted(old_i32.Set(10)));
  knobs::Transaction both;
  both.Set(old_i32, 10).SetText("old_plain", "20");
  EXPECT_TRUE(config.Commit(both).ok());
  const knobs::Values values = config.Snapshot();
  EXPECT_TRUE(config.Commit(knobs::Transaction().SetText("old_i32", "0")).ok());
  EXPECT_EQ(values.Get(old_i32), 10);
}

TEST_F(ReleaseTest, ContextHeader) {
  const knobs::Context context = knobs::Context()
                                     .With(old_plain, 5)
                                     .value()
                                     .WithText("old_text", "a", {"old_text"})
                                     .value();
  EXPECT_FALSE(context.WithText("old_plain", "1", Strings({"old_text"})).ok());
  EXPECT_EQ(context.Get(old_text), "a");
  EXPECT_NE(context.ToString().find("old_plain"), std::string::npos);
  const knobs::ScopedContext scope(context);
  EXPECT_EQ(knobs::Context::Current().Get(old_plain), 5);
  int seen = 0;
  std::thread(knobs::Bind([&](int more) { seen = old_plain.Get() + more; }), 1)
      .join();
  EXPECT_EQ(seen, 6);
}

TEST_F(ReleaseTest, EnvHeader) {
  const knobs::testing::ScopedEnv set("OLD_PLAIN", "8");
  EXPECT_EQ(knobs::GetEnv<int>("OLD_PLAIN", 0).value(), 8);
  EXPECT_EQ(old_plain.Get(), 8);
  const knobs::testing::ScopedEnv unset("OLD_PLAIN", std::nullopt);
  EXPECT_EQ(knobs::GetEnv<int>("OLD_PLAIN", 1).value(), 1);
}

TEST_F(ReleaseTest, FilesHeader) {
  std::string folder = testing::TempDir() + "release.XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  std::ofstream(folder + "/a.json") << R"({"old_plain": 31, "stranger": 1})";
  EXPECT_TRUE(absl::IsNotFound(knobs::LoadFile(folder + "/a.json")));
  EXPECT_TRUE(
      knobs::LoadFile(folder + "/a.json", {.ignore_unknown = true}).ok());
  EXPECT_EQ(old_plain.Get(), 31);
  ASSERT_TRUE(knobs::WriteSummary(folder).ok());
  EXPECT_EQ(Contents(folder + "/config.json"), knobs::DumpJson().value());
  EXPECT_EQ(Contents(folder + "/config.txt"), knobs::DumpText());
  std::filesystem::remove_all(folder);
}

TEST_F(ReleaseTest, FlagsHeader) {
  ASSERT_TRUE(config.DefinePreset("p", {"", {{"old_last_comma", "3"}}}).ok());
  const std::string file =
      "--knobs_file=" + (Folder() / "config.json").string();
  const std::vector<const char*> line = {"prog",
                                         file.c_str(),
                                         "--knobs_preset=p",
                                         "--noold_bool",
                                         "--knobs_print=text",
                                         "--knobs_print=json",
                                         "--theirs",
                                         "--knobs_print=markdown",
                                         "--knobs_print=schema",
                                         "--knobs_explain=old_last_comma"};
  testing::internal::CaptureStdout();
  const absl::StatusOr<Strings> rest =
      knobs::ParseKnownFlags(static_cast<int>(line.size()), line.data());
  EXPECT_NE(testing::internal::GetCapturedStdout().find("preset p"),
            std::string::npos);
  EXPECT_EQ(rest.value(), Strings({"prog", "--theirs"}));
  EXPECT_FALSE(old_bool.Get());
  EXPECT_EQ(old_mode.Get(), Mode::kFast);

  ASSERT_TRUE(knobs::RegisterAbslFlags().ok());
  Strings texts = {"prog", "--old_plain", "6", "input"};
  std::vector<char*> argv = {texts[0].data(), texts[1].data(), texts[2].data(),
                             texts[3].data()};
  EXPECT_STREQ(knobs::ParseCommandLine(4, argv.data()).at(1), "input");
  EXPECT_EQ(absl::FindCommandLineFlag("old_plain")->TryGet<int>().value(), 6);
}

struct Settings {
  std::string name = "a";
  bool on = false;
  double share = 0.5;
  std::vector<int> ids;
};

TEST_F(ReleaseTest, SchemaHeader) {
  const knobs::FieldSpec<double> in_order = {0, 1, {}, nullptr};
  const knobs::Schema<Settings> schema =
      knobs::Schema<Settings>()
          .Field("name", &Settings::name, "Help.",
                 {.choices = {"a", "b"},
                  .check = [](const std::string&) { return absl::OkStatus(); }})
          .Field("on", &Settings::on, "Help.")
          .Field("share", &Settings::share, "Help.", in_order)
          .Field("ids", &Settings::ids, "Help.", {.min = 0, .max = 9});
  const knobs::NamedValues values = {{"name", "b"},
                                     {"on", true},
                                     {"share", knobs::NamedValue(1)},
                                     {"ids", {1, 2}}};
  EXPECT_EQ(schema.Parse(values).value().ids, std::vector({1, 2}));
  EXPECT_FALSE(schema.Parse({{"share", 1.5}}).ok());
  EXPECT_FALSE(schema.Parse({{"ids", std::vector<int>({10})}}).ok());
  EXPECT_TRUE(schema.ParseText({{"on", "yes"}}).value().on);
  const std::map<std::string, std::string> texts = {{"share", "0.25"}};
  EXPECT_EQ(schema.ParseText(texts).value().share, 0.25);
  EXPECT_NE(schema.Help().find("share"), std::string::npos);
}

using EveryModeTest = testing::TestWithParam<knobs::Context>;
INSTANTIATE_TEST_SUITE_P(Release, EveryModeTest,
                         knobs::testing::AllValues(old_bool, old_mode),
                         testing::PrintToStringParamName());

TEST_P(EveryModeTest, IsNamedAfterItsValues) {
  std::ostringstream name;
  knobs::PrintTo(GetParam(), &name);
  EXPECT_EQ(name.str(),
            std::string("old_bool_") +
                (GetParam().Get(old_bool) ? "true" : "false") + "__old_mode_" +
                (GetParam().Get(old_mode) == Mode::kFast ? "fast" : "safe"));
}

}  // namespace user

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  user::Folder() = argv[1];
  if (argc > 2) return user::Store() ? 0 : 1;
  knobs::testing::FailOnLeakedChanges();
  return RUN_ALL_TESTS();
}
