// Puts a secret into every source, makes an ordinary typing mistake near it,
// and looks for it in all that knobs gives back.
//
// A seed always gives the same run. --gtest_random_seed=N gives other runs.

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <random>

#include "../unit/support.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace test {
namespace {

// Each mistake replaces one occurrence of its first text with its second.
using Mistakes = std::vector<std::pair<const char*, const char*>>;

// @ stands for the secret.
struct Sample {
  const char* kind;
  const char* text;
  Mistakes mistakes;
};

const Mistakes kAnywhere = {
    {"\n", ""},       {"\n", " "},       {"\n", "\\n"},     {"\n", ";"},
    {"\n", "\r"},     {"\n", " \\\n"},   {"\n", "\n  "},    {"@", "\"@"},
    {"@", "@\""},     {"@", "'@"},       {"@", "<@>"},      {"@", " @"},
    {"@", "$@"},      {"@", "*@"},       {"@", "!@"},       {"@", "{@"},
    {"@", "[@"},      {"token", "tokn"}, {"TOKEN", "TOKN"}, {"keys", "kyes"},
    {"web", "\"web"}, {"web", ""},       {"5", ""}};
const Mistakes kOfAssignments = {{"=@", " @"}, {"=@", ":@"},  {"=@", "@"},
                                 {"=@", "-@"}, {"=@", "==@"}, {"=@", " = @"}};

const std::vector<Sample> kSamples = {
    {"a.env",
     "S_QPS=5\nS_TOKEN=@\nS_NAME=web\nS_KEYS=a=1,@=2\nOTHER=1\nS_TOKEN=@\n",
     kOfAssignments},
    {"a.env",
     "export S_NAME=web\nexport S_TOKEN=@\n",
     {{"\nexport", ""}, {"=@", "=\n@"}, {"S_TOKEN", "S_TOKEN_FILE"}}},
    {"flagfile", "--s_qps=5\n--s_token=@\n--s_name=web\n--s_keys=@=1\n",
     kOfAssignments},
    {"arguments",
     "--s_qps\n5\n--s_token=@\n--s_name=web\n--s_token=@\n",
     {{"5\n", ""},
      {"=@", " @"},
      {"=@", ":@"},
      {"=@", "@"},
      {"=@", "=a\n-@"},
      {"--s_t", "\u2013s_t"}}},
    {"flags in a variable",
     "--s_qps=5\n--s_token=@\n--s_name=web\n--s_token=@\n", kOfAssignments},
    {"variables",
     "S_QPS=5\nS_TOKEN=@\nS_NAME=web\nFLAGS_s_token=@\n",
     {{"S_TOKEN", "S_TOKEN_FILE"}}},
    {"provider", "s_qps=5\ns_token=@\ns_name=web\ns_keys=@=1\n",
     kOfAssignments},
    {"preset", "s_qps=5\ns_token=@\n", kOfAssignments},
    {"directory", "s_qps=5\ns_token=@\n", {}},
    {"a.json",
     "{\"s\": {\"name\": \"web\",\n\"token\": \"@\",\n\"keys\": {\"a\": "
     "\"1\",\n\"@\": \"2\"},\n\"qps\": 5}}\n",
     {{"\"@\"", "@"},
      {",", ""},
      {"\": \"@", ": @"},
      {"\"1\",\n\"@\": \"2\"}", "\"1\"},\n\"@\": \"2\""}}},
    {"a.yaml",
     "s:\n  name: web\n  token: @\n  keys:\n    a: 1\n    @: 2\n  qps: 5\n  "
     "labels:\n    a: b\ns_token2: x\n",
     {{": @", ":@"},
      {": @", " @"},
      {": @", "=@"},
      {"    @", "  @"},
      {"    @", "@"},
      {": @", ":\n  @"},
      {"name: web\n", "name: |\n    web\n  "}}},
    {"a.yaml",
     "s:\n  labels:\n    a: b\n  token: @\n",
     {{"  token", "    token"}, {"  token", "token"}}},
    {"a.yaml",
     "s: {qps: 5, token: @, name: web}\n",
     {{"@", "a,@"}, {"@", "a, @"}, {": @", ":@"}, {", token: ", " token:"}}},
    {"a.toml",
     "[s]\nqps = 5\ntoken = \"@\"\nname = \"web\"\n[s.keys]\n@ = \"1\"\n",
     {{"\"@\"", "@"}, {" = \"@", " \"@"}}},
};

class SecretLeakTest : public KnobsTest {
 protected:
  static knobs::KeysAndTexts PairsOf(const std::string& text) {
    knobs::KeysAndTexts pairs;
    for (const auto line : absl::StrSplit(text, '\n', absl::SkipEmpty()))
      pairs.push_back(absl::StrSplit(line, absl::MaxSplits('=', 1)));
    return pairs;
  }

  // Returns what the source's own call says.
  std::string Give(const std::string& kind, const std::string& text,
                   bool is_shared) const {
    if (kind == "flagfile" || kind == "arguments") {
      const Strings line =
          kind == "flagfile"
              ? Strings{"--flagfile=" + Write("flags", text)}
              : Strings(absl::StrSplit(text, '\n', absl::SkipEmpty()));
      if (is_shared) return Describe(ParseKnown(line));
      Argv argv(line);
      knobs::ParseCommandLine(argv.argc(), argv.argv());
      return "";
    }
    if (kind == "flags in a variable") {
      setenv("S_FLAGS", text.c_str(), 1);
      std::string result = Describe(knobs::ReadFlagsFromVariable("S_FLAGS"));
      unsetenv("S_FLAGS");
      return result;
    }
    if (kind == "variables") {
      for (const auto& [name, value] : PairsOf(text)) {
        // Any other name is another program's variable, which a child inherits.
        if (Registry().Find(absl::AsciiStrToLower(name)).ok() ||
            name == "S_TOKEN_FILE" || name == "FLAGS_s_token")
          setenv(name.c_str(), value.c_str(), 1);
      }
      return "";
    }
    if (kind == "provider") {
      return Describe(Registry().Provide({.name = "p",
                                          .values = PairsOf(text),
                                          .ignore_unknown = is_shared,
                                          .retry = true}));
    }
    if (kind == "preset") {
      EXPECT_OK(Registry().DefinePreset("p", {"", PairsOf(text)}));
      return Describe(Registry().ApplyPreset("p"));
    }
    if (kind != "directory")
      return Describe(knobs::LoadFile(Write(kind, text), {is_shared}));
    std::filesystem::remove_all(Path("d"));
    std::filesystem::create_directory(Path("d"));
    for (const auto& [name, value] : PairsOf(text)) Write("d/" + name, value);
    return Describe(knobs::LoadFile(Path("d"), {is_shared}));
  }

  static void PrintEverything() {
    const auto print = [](const absl::StatusOr<Strings>& texts) {
      std::cout << (texts.ok() ? absl::StrJoin(*texts, " ") : Describe(texts));
    };
    std::cout << Registry().Validate() << knobs::DumpText() << knobs::DumpHtml()
              << knobs::DumpJson().value_or("") << Describe(knobs::DumpJson())
              << Describe(knobs::ReloadFiles());
    print(knobs::ChildFlags());
    print(knobs::ChildEnvironment({.with_flags = true}));
    for (const knobs::Explanation& why : Registry().ExplainAll())
      std::cout << why.ToString();
    for (const knobs::SourceInfo& source : Registry().Sources()) {
      std::cout << source.name << source.error;
      print(source.ignored);
    }
  }

  std::string OutputOf(const std::string& kind, const std::string& text,
                       bool is_shared, bool token_is_secret = true) const {
    const Outcome outcome = RunInChild([&] {
      Define("s_qps", 1);
      Define<std::string>("s_name", "");
      Define<knobs::Map<std::string>>("s_labels", {});
      Define<std::string>("s_token", "", {.secret = token_is_secret});
      Define<std::string>("s_token2", "", {.secret = true});
      Define<knobs::Map<std::string>>("s_keys", {}, {.secret = true});
      std::cout << Give(kind, absl::StrReplaceAll(text, {{"@", "Zq7Xhunter2"}}),
                        is_shared);
      PrintEverything();
    });
    EXPECT_GE(outcome.status, 0) << text;
    return outcome.out + outcome.err;
  }
};

TEST_F(SecretLeakTest, NoMistakeShowsIt) {
  std::mt19937 random(static_cast<unsigned>(GTEST_FLAG_GET(random_seed)));
  for (int round = 0; round < 1500; ++round) {
    const Sample& sample = kSamples[random() % kSamples.size()];
    const Mistakes& mistakes = sample.mistakes.empty() || random() % 2 == 0
                                   ? kAnywhere
                                   : sample.mistakes;
    const auto [right, wrong] = mistakes[random() % mistakes.size()];
    std::string text = sample.text;
    const size_t at =
        text.find(right, random() % 2 == 0 ? 0 : random() % text.size());
    if (at == std::string::npos) continue;
    text.replace(at, std::string_view(right).size(), wrong);
    const std::string output = OutputOf(sample.kind, text, random() % 2 == 0);
    if (const size_t leak = output.find("hunter2"); leak != std::string::npos) {
      ADD_FAILURE() << sample.kind << ":\n"
                    << text << "\n"
                    << output.substr(leak - std::min<size_t>(leak, 200), 300);
    }
  }
}

TEST_F(SecretLeakTest, NoticesAValueThatIsNoSecret) {
  EXPECT_THAT(OutputOf("a.env", "S_TOKEN=@", false, /*token_is_secret=*/false),
              HasSubstr("hunter2"));
}

}  // namespace
}  // namespace test
