// What the unit tests share.

#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "knobs/knobs.h"
#include "knobs/testing.h"

// In C++17, designated initialisers outside KNOBS_OPTION are an extension.
#pragma GCC diagnostic ignored "-Wc++20-extensions"

#define EXPECT_OK(result) EXPECT_EQ(::test::Describe(result), "OK")
#define ASSERT_OK(result) ASSERT_EQ(::test::Describe(result), "OK")

// EXPECT_ERROR(result, code, texts...) expects an error with that code, whose
// message has each of the texts.
#define EXPECT_ERROR(result, ...)                       \
  EXPECT_TRUE(::test::IsError(::test::StatusOf(result), \
                              absl::StatusCode::__VA_ARGS__))

#ifdef _WIN32
int setenv(const char* name, const char* text, int overwrite);
int unsetenv(const char* name);
#define NEEDS_POSIX(what) GTEST_SKIP() << "This needs " what "."
#else
#define NEEDS_POSIX(what) static_cast<void>(0)
#endif

namespace test {

using ::knobs::Context;
using ::knobs::Mutability;
using ::knobs::Option;
using ::knobs::Override;
using ::knobs::testing::ConfigSaver;
using ::knobs::testing::ScopedEnv;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using Strings = std::vector<std::string>;

enum class Color : uint8_t { kRed, kGreen, kBlue };

// A type of the user's, written "host:port".
struct Endpoint {
  bool operator==(const Endpoint& other) const {
    return host == other.host && port == other.port;
  }

  std::string host = "localhost";
  int port = 80;
};
bool AbslParseFlag(absl::string_view text, Endpoint* out, std::string* error);
std::string AbslUnparseFlag(const Endpoint& endpoint);

inline absl::Status StatusOf(absl::Status status) { return status; }
template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}
template <typename Result>
std::string Describe(const Result& result) {
  return StatusOf(result).ToString();
}
::testing::AssertionResult IsError(const absl::Status& status,
                                   absl::StatusCode code, const Strings& parts);
template <typename... Texts>
::testing::AssertionResult IsError(const absl::Status& status,
                                   absl::StatusCode code,
                                   const Texts&... parts) {
  return IsError(status, code, Strings{parts...});
}

inline knobs::Config& Registry() { return knobs::Config::Global(); }

template <typename T>
Option<T>& Define(std::string_view name, const T& default_value,
                  const knobs::Spec<T>& spec = {}) {
  return *Registry().Define<T>(name, default_value, "Help.", spec).value();
}

Option<Color>& DefineColor(std::string_view name, bool in_fingerprint = false);

// ParseKnownFlags on "prog" and `arguments`.
absl::StatusOr<Strings> ParseKnown(const Strings& arguments);

// The value as text, or the error.
std::string TextOf(std::string_view name);

// Returns "name: before -> after" for each change.
Strings Changes(const knobs::Outcome& outcome);

// What List gives for one option.
knobs::OptionInfo InfoOf(std::string_view name);

std::string StderrOf(const std::function<void()>& action);
std::string StdoutOf(const std::function<void()>& action);

struct Outcome {
  int status = 0;  // The exit status, or minus the signal.
  std::string out;
  std::string err;
};

// For code that exits, or that changes the process for good. A child may have
// no child of its own.
Outcome RunInChild(const std::function<void()>& action);

// Runs `checks` in a child process, and fails if they fail, crash or hang
// there. No thread may have finished without being joined, because TSan
// reports such a thread as a leak in the child.
void ExpectInChild(const std::function<void()>& checks);

// argc and argv for "prog" and `arguments`.
class Argv {
 public:
  explicit Argv(const Strings& arguments);
  int argc() const { return static_cast<int>(texts_.size()); }
  char** argv() { return pointers_.data(); }

 private:
  Strings texts_;
  std::vector<char*> pointers_;
};

// Calls `work(i)` for each `i` below `count`, each on a thread of its own, and
// waits for them all.
void OnThreads(size_t count, const std::function<void(size_t)>& work);

// Runs `work`, and calls `handler` from a signal handler after each of its
// machine instructions. Returns false, having run neither, where that cannot be
// done.
bool InterruptEveryInstruction(void (*handler)(),
                               const std::function<void()>& work);

// A signal from one thread to others. It stays raised.
class Event {
 public:
  void Raise() { raised_ = true; }
  bool raised() const { return raised_; }
  void Await() const {
    while (!raised_) std::this_thread::yield();
  }

 private:
  std::atomic<bool> raised_ = false;
};

// A pipe that holds `text`, as a shell's <(...) does.
class Pipe {
 public:
  explicit Pipe(const std::string& text);
  Pipe(const Pipe&) = delete;
  ~Pipe() { close_(); }

  std::string path() const { return path_; }

 private:
  std::string path_;
  std::function<void()> close_;
};

// GoogleTest's own regular expressions have no [] or | on Windows.
::testing::Matcher<const std::string&> HasPattern(const std::string& pattern);

std::string ReadAll(const std::filesystem::path& path);

// Undoes a test's definitions and changes, and gives it a directory.
class KnobsTest : public ::testing::Test {
 protected:
  KnobsTest();
  ~KnobsTest() override;

  std::string Path(const std::string& name) const;
  std::string Write(const std::string& name, const std::string& text) const;

  // Writes a new file and renames it, as an editor does.
  void Save(const std::string& name, const std::string& text) const {
    Write(".next", text);
    Move(".next", name);
  }
  void Move(const std::string& from, const std::string& to) const;

 private:
  ConfigSaver saver_;
  std::filesystem::path directory_;
};

}  // namespace test
