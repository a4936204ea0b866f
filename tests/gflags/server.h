// The gflags of a small server, and a fixture that starts it.

#pragma once

#include <gflags/gflags.h>

#include <cstdint>
#include <string>
#include <vector>

#include "../unit/support.h"
#include "knobs/gflags.h"

DECLARE_int32(port);
DECLARE_int32(level);
DECLARE_bool(trace);
DECLARE_double(rate);
DECLARE_string(host);
DECLARE_string(password);

namespace test {

// What the validators of `port` and `level` were called with. They refuse a
// negative number.
std::vector<int32_t>& Validated();

// If this is set, they call it too.
inline void (*on_validate)() = nullptr;

enum class Parser : uint8_t { kGflags, kKnobs, kKnownFlags };

// Adoption lasts, so each test runs in a child process.
class GflagsTest : public KnobsTest {
 protected:
  static absl::Status Adopt() {
    return knobs::AdoptGflags({.env_prefix = "APP_",
                               .secrets = {"password"},
                               .reloadable = {"level", "rate", "tr*"}});
  }

  static absl::Status Parse(const Strings& arguments,
                            Parser parser = Parser::kGflags) {
    Argv line(arguments);
    int argc = line.argc();
    char** argv = line.argv();
    if (parser == Parser::kKnownFlags)
      return knobs::ParseKnownFlags(argc, argv).status();
    if (parser == Parser::kKnobs) {
      knobs::ParseCommandLine(argc, argv);
      return absl::OkStatus();
    }
    gflags::ParseCommandLineFlags(&argc, &argv, /*remove_flags=*/true);
    return Registry().Validate();
  }

  static void UnderEachParser(const std::function<void(Parser)>& checks) {
    for (const Parser parser :
         {Parser::kGflags, Parser::kKnobs, Parser::kKnownFlags}) {
      SCOPED_TRACE(static_cast<int>(parser));
      ExpectInChild([&] { checks(parser); });
    }
  }

  std::string FileFlag(const std::string& json) const {
    return "--knobs_file=" + Write("a.json", json);
  }

  absl::StatusOr<knobs::Outcome> Reload(const std::string& json) const {
    Save("a.json", json);
    return knobs::ReloadFiles();
  }

  static std::string Why(const char* name) {
    return Registry().Explain(name)->ToString();
  }

  static gflags::CommandLineFlagInfo Page(const char* name) {
    return gflags::GetCommandLineFlagInfoOrDie(name);
  }

  static bool SetOnPage(const char* name, const char* text) {
    return !gflags::SetCommandLineOption(name, text).empty();
  }
};

}  // namespace test
