#include "support.h"

#include <fstream>
#include <regex>
#include <sstream>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/os/os.h"

namespace test {

namespace os = knobs::internal::os;

bool AbslParseFlag(absl::string_view text, Endpoint* out, std::string* error) {
  const size_t colon = text.rfind(':');
  if (colon == absl::string_view::npos ||
      !absl::SimpleAtoi(text.substr(colon + 1), &out->port)) {
    *error = absl::StrCat("no port in ", text);
    return false;
  }
  out->host = std::string(text.substr(0, colon));
  return true;
}

std::string AbslUnparseFlag(const Endpoint& endpoint) {
  return absl::StrCat(endpoint.host, ":", endpoint.port);
}

::testing::AssertionResult IsError(const absl::Status& status,
                                   absl::StatusCode code,
                                   const Strings& parts) {
  const std::string printed =
      status.ToString(absl::StatusToStringMode::kWithEverything);
  if (printed.find("Source Location") != std::string::npos) {
    return ::testing::AssertionFailure() << "a trace in " << printed;
  }
  if (status.code() != code) {
    return ::testing::AssertionFailure() << "wrong code: " << status;
  }
  for (const std::string& part : parts) {
    if (std::string(status.message()).find(part) == std::string::npos) {
      return ::testing::AssertionFailure() << "no " << part << " in " << status;
    }
  }
  return ::testing::AssertionSuccess();
}

Option<Color>& DefineColor(std::string_view name, bool in_fingerprint) {
  return Define<Color>(name, Color::kRed,
                       {.choices = {{"red", Color::kRed},
                                    {"green", Color::kGreen},
                                    {"blue", Color::kBlue}},
                        .in_fingerprint = in_fingerprint});
}

Argv::Argv(const Strings& arguments) : texts_({"prog"}) {
  texts_.insert(texts_.end(), arguments.begin(), arguments.end());
  for (std::string& text : texts_) pointers_.push_back(text.data());
  pointers_.push_back(nullptr);
}

absl::StatusOr<Strings> ParseKnown(const Strings& arguments) {
  Argv line(arguments);
  return knobs::ParseKnownFlags(line.argc(), line.argv());
}

std::string TextOf(std::string_view name) {
  const absl::StatusOr<std::string> text = Registry().ReadText(name);
  return text.ok() ? *text : text.status().ToString();
}

Strings Changes(const knobs::Outcome& outcome) {
  Strings changes;
  for (const knobs::Change& change : outcome.changed) {
    changes.push_back(
        absl::StrCat(change.name, ": ", change.before, " -> ", change.after));
  }
  return changes;
}

knobs::OptionInfo InfoOf(std::string_view name) {
  for (const knobs::OptionInfo& info : Registry().List()) {
    if (info.name == name) return info;
  }
  ADD_FAILURE() << name << " is not listed";
  return {};
}

std::string StderrOf(const std::function<void()>& action) {
  ::testing::internal::CaptureStderr();
  action();
  return ::testing::internal::GetCapturedStderr();
}

std::string StdoutOf(const std::function<void()>& action) {
  ::testing::internal::CaptureStdout();
  action();
  return ::testing::internal::GetCapturedStdout();
}

void OnThreads(size_t count, const std::function<void(size_t)>& work) {
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (size_t i = 0; i < count; ++i) threads.emplace_back(work, i);
  for (std::thread& thread : threads) thread.join();
}

std::string ReadAll(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

::testing::Matcher<const std::string&> HasPattern(const std::string& pattern) {
  return ::testing::ResultOf(
      [regex = std::regex(pattern)](const std::string& text) {
        return std::regex_search(text, regex);
      },
      true);
}

std::string KnobsTest::Path(const std::string& name) const {
  return os::ToText((directory_ / os::ToPath(name)).make_preferred());
}

std::string KnobsTest::Write(const std::string& name,
                             const std::string& text) const {
  std::ofstream(os::ToPath(Path(name)), std::ios::binary) << text;
  return Path(name);
}

// On Windows, this has to wait for readers.
void KnobsTest::Move(const std::string& from, const std::string& to) const {
  EXPECT_OK(os::Replace(Path(from), Path(to)));
}

}  // namespace test

int main(int argc, char** argv) {
  ::testing::InitGoogleMock(&argc, argv);
  knobs::testing::FailOnLeakedChanges();
  return RUN_ALL_TESTS();
}
