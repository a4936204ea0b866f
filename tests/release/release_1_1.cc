// A user's program that uses the public names that knobs 1.1 added, except
// those of etcd.h and coroutine.h, and LoadOptions::nested_json. Later releases
// must compile and pass it as it stands, so do not edit it to make a change
// fit.
//
//   release_1_1 FOLDER         Checks the names, and the files in FOLDER.
//   release_1_1 FOLDER store   Writes those files. Release 1.1 did that.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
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

#include "absl/base/log_severity.h"
#include "absl/flags/flag.h"
#include "gtest/gtest.h"
#include "knobs/child.h"
#include "knobs/knobs.h"
#include "knobs/testing.h"
#include "knobs/version.h"

// Designated initialisers are an extension when this is built as C++17.
#pragma GCC diagnostic ignored "-Wc++20-extensions"

#if KNOBS_VERSION < 10100
#error "This program needs knobs 1.1 or later."
#endif

ABSL_FLAG(knobs::Bytes, quota, knobs::Bytes(1024), "Help.");
ABSL_FLAG(std::string, password, "", "Help.");

namespace user {

using knobs::Bytes;
using knobs::Config;
using knobs::Map;
using Strings = std::vector<std::string>;
using Seconds = std::chrono::duration<double>;
using Path = const std::filesystem::path&;
using Result = absl::StatusOr<knobs::Outcome>;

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
KNOBS_OPTION(int16_t, new_i16, 1, "Help.", MARKED);
KNOBS_OPTION(uint16_t, new_u16, 2, "Help.", MARKED);
KNOBS_OPTION(uint64_t, new_u64, 3, "Help.", MARKED);
KNOBS_OPTION(float, new_float, 0.5, "Help.", MARKED);
KNOBS_OPTION(double, new_double, 0, "Help.", MARKED);
KNOBS_OPTION(std::string, new_text, "", "Help.", MARKED);
KNOBS_OPTION(Strings, new_words, Strings({"a", "b"}), "Help.", MARKED);
KNOBS_OPTION(Mode, new_mode, Mode::kSafe, "Help.",
             .choices = {{"safe", Mode::kSafe}, {"fast", Mode::kFast}}, MARKED);
KNOBS_OPTION(absl::LogSeverity, new_level, absl::LogSeverity::kInfo, "Help.",
             MARKED);
KNOBS_OPTION(Tag, new_tag, Tag{"none"}, "Help.", MARKED);
KNOBS_OPTION(Bytes, new_size, Bytes(512 << 20), "Help.", MARKED);
KNOBS_OPTION(std::vector<Bytes>, new_sizes, {}, "Help.", MARKED);
KNOBS_OPTION(std::chrono::milliseconds, new_pause, std::chrono::seconds(1),
             "Help.", MARKED);
KNOBS_OPTION(Seconds, new_span, Seconds(0.25), "Help.", MARKED);
KNOBS_OPTION(Map<int>, new_weights, Map<int>({{"a", 1}}), "Help.", .max = 9,
             MARKED);
KNOBS_OPTION(Map<double>, new_shares, {}, "Help.", MARKED);
KNOBS_OPTION(Map<std::string>, new_labels, {}, "Help.", MARKED);
KNOBS_OPTION(std::optional<Bytes>, new_limit, Bytes(9), "Help.", MARKED);
KNOBS_OPTION(std::optional<std::chrono::hours>, new_age, std::nullopt, "Help.",
             MARKED);
KNOBS_OPTION(std::optional<Map<bool>>, new_gates, std::nullopt, "Help.",
             MARKED);

KNOBS_OPTION_NAMED(int, kPoolSize, "new_pool_size", 4, "Help.", .min = 1);
KNOBS_OPTION(int, new_port, 80, "Help.",
             .mutability = knobs::Mutability::kStartup);
KNOBS_OPTION(std::string, new_token, "", "Help.", .secret = true);
KNOBS_OPTION(Strings, new_include, {}, "Every new field.", .repeatable = true,
             .group = "Search", .tags = {"experimental"}, .hidden = true);

// A program may take these addresses, so none may gain an overload or a
// parameter.
template <typename Signature, typename Actual>
constexpr bool Is(Actual /*function*/) {
  return std::is_same_v<Signature, Actual>;
}
static_assert(Is<absl::Status (*)(Path)>(&knobs::UnloadFile));
static_assert(Is<Result (*)()>(&knobs::ReloadFiles));
static_assert(Is<std::string (*)()>(&knobs::DumpHtml));
static_assert(Is<absl::StatusOr<Strings> (*)()>(&knobs::ChildFlags));
static_assert(
    Is<absl::Status (*)(std::string_view)>(&knobs::ReadFlagsFromVariable));
static_assert(std::is_same_v<Map<int>, std::map<std::string, int>>);
static_assert(std::is_move_constructible_v<knobs::TaskOverrides> &&
              !std::is_copy_constructible_v<knobs::TaskOverrides>);
static_assert(Bytes().count() == 0 && Bytes(1) == Bytes(1) &&
              Bytes(1) != Bytes(2) && Bytes(1) < Bytes(2) &&
              Bytes(1) <= Bytes(2) && Bytes(2) > Bytes(1) &&
              Bytes(2) >= Bytes(1));

std::filesystem::path& Folder() {
  static std::filesystem::path folder;
  return folder;
}

std::string Contents(Path path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

bool Has(const Strings& items, std::string_view item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr std::string_view kAwkwardText = "caf\xc3\xa9 \xf0\x9f\x8e\x9b\n";
Strings AwkwardWords() { return {"a,b", "say \"hi\"", "it's", "", " [c]"}; }
Map<std::string> AwkwardLabels() {
  return {{"B", "x,y=z"}, {"a.b-c", ""}, {"k=\xc3\xa9", "\"q\""}};
}
Map<double> Shares() {
  return {{"high", kInfinity}, {"low", -kInfinity}, {"tiny", 1e-300}};
}
std::vector<Bytes> Sizes() {
  return {Bytes(), Bytes(1000), Bytes(1024), Bytes(INT64_MAX)};
}

absl::Status SetStoredValues() {
  return Config::Global().Commit(
      knobs::Transaction()
          .Set(new_i16, INT16_MIN)
          .Set(new_u16, UINT16_MAX)
          .Set(new_u64, UINT64_MAX)
          .Set(new_float, 0.1)
          .Set(new_double, std::nan(""))
          .Set(new_text, kAwkwardText)
          .Set(new_words, AwkwardWords())
          .Set(new_mode, Mode::kFast)
          .Set(new_level, absl::LogSeverity::kWarning)
          .Set(new_tag, Tag{"v1,beta"})
          .Set(new_size, Bytes(int64_t{9} << 29))
          .Set(new_sizes, Sizes())
          .Set(new_pause, std::chrono::milliseconds(90'500))
          .Set(new_span, Seconds(-1.5))
          .Set(new_weights, Map<int>({{"b", -2}, {"a", 9}}))
          .Set(new_shares, Shares())
          .Set(new_labels, AwkwardLabels())
          .Set(new_limit, std::nullopt)
          .Set(new_age, std::chrono::hours(48))
          .Set(new_gates, Map<bool>()));
}

// One line for each state, starting from the values in force.
std::string Fingerprints() {
  std::ostringstream lines;
  lines << "as found " << knobs::Fingerprint() << "\n";
  const knobs::Override size(new_size, Bytes(100'000'000));
  const knobs::Override pause(new_pause, std::chrono::minutes(2));
  const knobs::Override list(new_words, Strings({"x,y", "z"}));
  lines << "under guards " << knobs::Fingerprint() << "\n";
  knobs::TaskOverrides task;
  task.Run([&] {
    const knobs::Override map(new_gates, Map<bool>({{"on", true}}));
    lines << "in a task " << knobs::Fingerprint() << "\n";
  });
  const knobs::ScopedContext scope(
      *knobs::Context().WithText("new_weights", "z=1,Y=2"));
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
  void SetUp() override { ASSERT_NE(mkdtemp(scratch.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(scratch); }

  // Replaces the file in one step, and returns its path.
  std::string Write(const std::string& name, std::string_view text) const {
    std::ofstream(scratch + "/next~") << text;
    std::filesystem::rename(scratch + "/next~", scratch + "/" + name);
    return scratch + "/" + name;
  }

  Config& config = Config::Global();
  knobs::testing::ConfigSaver saver;
  std::string scratch = testing::TempDir() + "release.XXXXXX";
};

TEST_F(ReleaseTest, StoredDumpLoadsWhole) {
  ASSERT_EQ(knobs::LoadFile(Folder() / "config.json"), absl::OkStatus());
  EXPECT_EQ(new_i16.Get(), INT16_MIN);
  EXPECT_EQ(new_u16.Get(), UINT16_MAX);
  EXPECT_EQ(new_u64.Get(), UINT64_MAX);
  EXPECT_EQ(new_float.Get(), 0.1F);
  EXPECT_TRUE(std::isnan(new_double.Get()));
  EXPECT_EQ(new_text.Get(), kAwkwardText);
  EXPECT_EQ(new_words.Get(), AwkwardWords());
  EXPECT_EQ(new_mode.Get(), Mode::kFast);
  EXPECT_EQ(new_level.Get(), absl::LogSeverity::kWarning);
  EXPECT_EQ(new_tag.Get().text, "v1,beta");
  EXPECT_EQ(new_size.Get().count(), int64_t{9} << 29);
  EXPECT_EQ(new_sizes.Get(), Sizes());
  EXPECT_EQ(new_pause.Get().count(), 90'500);
  EXPECT_EQ(new_span.Get().count(), -1.5);
  EXPECT_EQ(new_weights.Get(), Map<int>({{"a", 9}, {"b", -2}}));
  EXPECT_EQ(new_shares.Get(), Shares());
  EXPECT_EQ(new_labels.Get(), AwkwardLabels());
  EXPECT_EQ(new_limit.Get(), std::nullopt);
  EXPECT_EQ(new_age.Get(), std::chrono::hours(48));
  EXPECT_EQ(new_gates.Get(), Map<bool>());
  EXPECT_EQ(Fingerprints(), Contents(Folder() / "fingerprints.txt"));
  EXPECT_EQ(knobs::DumpJson().value(), Contents(Folder() / "config.json"));
}

TEST_F(ReleaseTest, SameValuesGiveTheStoredDumpAndFingerprints) {
  EXPECT_EQ(Fingerprints(), Contents(Folder() / "default_fingerprints.txt"));
  ASSERT_TRUE(SetStoredValues().ok());
  EXPECT_EQ(Fingerprints(), Contents(Folder() / "fingerprints.txt"));
  EXPECT_EQ(knobs::DumpJson().value(), Contents(Folder() / "config.json"));
}

TEST_F(ReleaseTest, ValueText) {
  const auto canonical = [&](std::string_view name, std::string_view text) {
    const absl::Status status = config.UpdateFromText(name, text);
    return absl::IsInvalidArgument(status) ? "refused"
                                           : config.ReadText(name).value();
  };
  EXPECT_EQ(canonical("new_u16", "0o644"), "420");
  EXPECT_EQ(canonical("new_u16", "0b101"), "5");
  EXPECT_EQ(canonical("new_u16", "65536"), "refused");
  EXPECT_EQ(canonical("new_u64", "1.048576e+06"), "1048576");
  EXPECT_EQ(canonical("new_size", "1.5GiB"), "1536MiB");
  EXPECT_EQ(canonical("new_size", "4k"), "refused");
  EXPECT_EQ(canonical("new_pause", "90s"), "1m30s");
  EXPECT_EQ(canonical("new_pause", "1us"), "refused");
  EXPECT_EQ(canonical("new_weights", R"({"b": 2, "a": 1})"), "a=1,b=2");
  EXPECT_EQ(canonical("new_weights", "a=10"), "refused");
  ASSERT_TRUE(config.UpdateFromText("new_words", R"(["a,b", " c"])").ok());
  EXPECT_EQ(new_words.Get(), Strings({"a,b", " c"}));
  std::ostringstream printed;
  printed << Bytes(512 << 20);
  EXPECT_EQ(printed.str(), "512MiB");
}

TEST_F(ReleaseTest, OptionHeader) {
  EXPECT_EQ(kPoolSize.name(), "new_pool_size");
  ASSERT_TRUE(kPoolSize.Set(6).ok());
  ASSERT_TRUE(kPoolSize.SetDefault(5).ok());
  EXPECT_EQ(kPoolSize.Get(), 6);
  ASSERT_TRUE(kPoolSize.Reset().ok());
  EXPECT_EQ(kPoolSize.Get(), 5);

  std::map<std::string, knobs::OptionInfo> infos;
  for (const knobs::OptionInfo& info : config.List()) infos[info.name] = info;
  EXPECT_EQ(infos.at("new_pool_size").default_value, "5");
  const knobs::OptionInfo& info = infos.at("new_include");
  EXPECT_TRUE(info.repeatable);
  EXPECT_EQ(info.group, "Search");
  EXPECT_EQ(info.tags, Strings({"experimental"}));
  EXPECT_TRUE(info.hidden);
}

TEST_F(ReleaseTest, EnvPolicyAndSecretFile) {
  const knobs::testing::ScopedEnv prefixed("APP_NEW_I16", "7");
  const knobs::testing::ScopedEnv kept("NEW_POOL_SIZE", "8");
  const knobs::EnvPolicy policy = {.prefix = "APP_", .keep = {"new_pool"}};
  ASSERT_TRUE(config.SetEnvPolicy(policy).ok());
  EXPECT_EQ(new_i16.Get(), 7);
  EXPECT_EQ(kPoolSize.Get(), 8);
  ASSERT_TRUE(config.SetEnvPolicy({.automatic = false}).ok());
  EXPECT_EQ(kPoolSize.Get(), 4);
  ASSERT_TRUE(config.SetEnvPolicy({}).ok());
  const knobs::testing::ScopedEnv file("NEW_TOKEN_FILE", Write("token", "s\n"));
  EXPECT_EQ(new_token.Get(), "s");
}

TEST_F(ReleaseTest, PreviewAndOnCommit) {
  std::vector<knobs::Change> heard;
  const knobs::Subscription audit = config.OnCommit(
      [&](const std::vector<knobs::Change>& changes) { heard = changes; });
  const knobs::Transaction change =
      knobs::Transaction().Set(kPoolSize, 5).Set(new_token, "s").By("ann");
  EXPECT_EQ(config.Preview(change).value().changed.size(), 2U);
  EXPECT_TRUE(absl::IsInvalidArgument(
      config.Preview(knobs::Transaction().Set(kPoolSize, 0)).status()));
  EXPECT_TRUE(heard.empty());
  ASSERT_TRUE(config.Commit(change).ok());
  ASSERT_EQ(heard.size(), 2U);
  EXPECT_EQ(heard[0].name, "new_pool_size");
  EXPECT_EQ(heard[0].before, "4");
  EXPECT_EQ(heard[0].after, "5");
  EXPECT_NE(heard[0].origin, "");
  EXPECT_EQ(heard[0].actor, "ann");
  EXPECT_EQ(heard[1].after, "<secret>");
}

TEST_F(ReleaseTest, Providers) {
  EXPECT_EQ(new_port.Get(), 80);
  ASSERT_TRUE(kPoolSize.Set(5).ok());
  const knobs::Provided live = {
      .name = "admin",
      .rank = knobs::Rank::kLive,
      .values = {{"new.pool-size", "6"}, {"new_port", "81"}, {"stranger", "1"}},
      .actor = "ann",
      .ignore_unknown = true};
  const knobs::Outcome outcome = config.Provide(live).value();
  EXPECT_EQ(outcome.changed.at(0).actor, "ann");
  EXPECT_EQ(outcome.needs_restart, Strings({"new_port"}));
  EXPECT_EQ(outcome.ignored, Strings({"stranger"}));
  EXPECT_EQ(kPoolSize.Get(), 6);
  ASSERT_TRUE(config.Provide({.name = "admin"}).ok());
  EXPECT_EQ(kPoolSize.Get(), 5);

  ASSERT_TRUE(
      config.Provide({"a", knobs::Rank::kFile, {{"new_i16", "7"}}}).ok());
  ASSERT_TRUE(
      config.Provide({"b", knobs::Rank::kPreset, {{"new_i16", "8"}}}).ok());
  const knobs::Explanation why = config.Explain("new_i16").value();
  EXPECT_EQ(why.winner.source, knobs::Source::kFile);
  EXPECT_EQ(why.hidden.at(0).source, knobs::Source::kPreset);
}

TEST_F(ReleaseTest, TaskKeepsItsGuardAcrossSlices) {
  knobs::TaskOverrides task(knobs::Context().With(new_i16, 7).value());
  std::optional<knobs::Override<int>> guard;
  task.Run([&] { guard.emplace(kPoolSize, 5); });
  EXPECT_EQ(kPoolSize.Get(), 4);
  knobs::TaskOverrides moved = std::move(task);
  std::thread([&] {
    EXPECT_EQ(moved.Run([] { return kPoolSize.Get() + new_i16.Get(); }), 12);
    moved.Run([&] { guard.reset(); });
  }).join();
}

TEST_F(ReleaseTest, FormatsAndDirectories) {
  const std::map<std::string, std::string> files = {
      {"a.json", "// Nested.\n{\"new\": {\"pool-size\": 8}}"},
      {"a.yaml", "# Nested.\nnew: {pool-size: 8}"},
      {"a.toml", "# Nested.\nnew = {pool.size = 8}"},
      {"a.env", "STRANGER=1\nexport NEW_POOL_SIZE=8"}};
  for (const auto& [name, text] : files) {
    SCOPED_TRACE(name);
    const std::string path = Write(name, text);
    const absl::Status loaded = knobs::LoadFile(path);
    std::filesystem::remove(path);
    const bool may_be_left_out = name == "a.yaml" || name == "a.toml";
    if (may_be_left_out && absl::IsUnimplemented(loaded)) continue;
    ASSERT_EQ(loaded, absl::OkStatus());
    EXPECT_EQ(kPoolSize.Get(), 8);
    EXPECT_EQ(config.Explain("new_pool_size").value().winner.line, 2);
    EXPECT_TRUE(knobs::UnloadFile(path).ok());
    EXPECT_TRUE(absl::IsNotFound(knobs::UnloadFile(path)));
    EXPECT_EQ(kPoolSize.Get(), 4);
  }
  Write("new_pool_size", "9\n");
  ASSERT_EQ(knobs::LoadFile(scratch), absl::OkStatus());
  EXPECT_EQ(kPoolSize.Get(), 9);
}

TEST_F(ReleaseTest, ReloadAndWatch) {
  ASSERT_TRUE(knobs::LoadFile(Write("a.json", R"({"new_i16": 5})")).ok());
  Write("a.json", R"({"new_i16": "bad"})");
  EXPECT_TRUE(absl::IsInvalidArgument(knobs::ReloadFiles().status()));
  EXPECT_EQ(new_i16.Get(), 5);
  Write("a.json", R"({"new_i16": 6})");
  EXPECT_EQ(knobs::ReloadFiles().value().changed.at(0).after, "6");

  EXPECT_EQ(knobs::WatchOptions().period, absl::Milliseconds(250));
  std::atomic<bool> heard = false;
  const knobs::Subscription watch = knobs::WatchFiles(
      {.period = absl::Milliseconds(1), .on_reload = [&](const Result& result) {
         if (result.ok() && !result->changed.empty()) heard = true;
       }});
  Write("a.json", R"({"new_i16": 7})");
  for (int i = 0; i < 60'000 && !heard; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  EXPECT_TRUE(heard);
  EXPECT_EQ(new_i16.Get(), 7);
}

TEST_F(ReleaseTest, FlagsHeader) {
  const knobs::testing::ScopedEnv flags("MY_FLAGS", "--new_text='a b'");
  ASSERT_EQ(knobs::ReadFlagsFromVariable("MY_FLAGS"), absl::OkStatus());
  EXPECT_EQ(new_text.Get(), "a b");

  const std::string file = "--flagfile=" + Write("flags", "--new_include=a\n");
  const std::vector<const char*> line = {"prog", file.c_str(),
                                         "--new_include=b,c"};
  EXPECT_EQ(knobs::ParseKnownFlags(3, line.data()).value(),
            Strings({"prog", file}));
  EXPECT_EQ(new_include.Get(), Strings({"a", "b", "c"}));

  EXPECT_NE(knobs::DumpHtml().find("new_pool_size"), std::string::npos);
  for (const char* flag :
       {"--knobs_print=html", "--knobs_print=help", "--knobs_print=bash"}) {
    const std::vector<const char*> print = {"prog", flag};
    testing::internal::CaptureStdout();
    const absl::Status status =
        knobs::ParseKnownFlags(2, print.data()).status();
    const std::string printed = testing::internal::GetCapturedStdout();
    EXPECT_EQ(status, absl::OkStatus());
    EXPECT_NE(printed.find("new_pool_size"), std::string::npos) << flag;
  }
}

TEST_F(ReleaseTest, AdoptedFlags) {
  const knobs::testing::ScopedEnv quota("APP_QUOTA", "2KiB");
  const knobs::AdoptOptions options = {.env_prefix = "APP_",
                                       .secrets = {"password"}};
  ASSERT_EQ(knobs::AdoptAbslFlags(options), absl::OkStatus());
  EXPECT_TRUE(knobs::AdoptAbslFlags().ok());
  EXPECT_EQ(absl::GetFlag(FLAGS_quota), Bytes(2048));
  ASSERT_TRUE(config.UpdateFromText("password", "hunter2").ok());
  EXPECT_EQ(absl::GetFlag(FLAGS_password), "hunter2");
  EXPECT_EQ(knobs::DumpText().find("hunter2"), std::string::npos);
}

TEST_F(ReleaseTest, ChildHeader) {
  ASSERT_TRUE(new_token.Set("s").ok());
  const knobs::Override size(new_size, Bytes(2048));
  EXPECT_EQ(knobs::ChildFlags().value(), Strings({"--new_size=2KiB"}));
  const Strings environment = knobs::ChildEnvironment().value();
  EXPECT_TRUE(Has(environment, "NEW_SIZE=2KiB"));
  EXPECT_TRUE(Has(environment, "NEW_POOL_SIZE=4"));
  EXPECT_FALSE(Has(environment, "NEW_TOKEN=s"));
  const knobs::ChildOptions options = {.secrets = true};
  EXPECT_TRUE(Has(knobs::ChildEnvironment(options).value(), "NEW_TOKEN=s"));
}

}  // namespace user

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  user::Folder() = argv[1];
  if (argc > 2) return user::Store() ? 0 : 1;
  knobs::testing::FailOnLeakedChanges();
  return RUN_ALL_TESTS();
}
