// The options that the tests of nested keys and of each format set.

#pragma once

#include <optional>
#include <utility>

#include "absl/strings/str_replace.h"
#include "support.h"

namespace test {

class FormatFixture : public KnobsTest {
 protected:
  explicit FormatFixture(std::string file) : file_(std::move(file)) {}

  absl::Status Load(const std::string& text,
                    const knobs::LoadOptions& options = {}) {
    return knobs::LoadFile(Write(file_, text), options);
  }

  // Loads `text` as Unix and Windows save it, and expects each pair's option to
  // have the pair's text.
  void ExpectValues(
      const std::string& text,
      const std::vector<std::pair<std::string, std::string>>& values) {
    const std::string windows = absl::StrReplaceAll(text, {{"\n", "\r\n"}});
    for (const std::string& saved :
         {text, text + "\n", "\xef\xbb\xbf" + windows, windows + "\r\n"}) {
      const ConfigSaver saver;
      ASSERT_OK(Load(saved)) << saved;
      for (const auto& [option, value] : values)
        EXPECT_EQ(TextOf(option), value) << option << " in " << saved;
    }
  }

  // Each pair is a file and a part of its error. No error may show "hunter2".
  void ExpectRefused(
      const std::vector<std::pair<std::string, std::string>>& cases) {
    for (const auto& [text, cause] : cases) {
      const absl::Status status = Load(text);
      EXPECT_THAT(std::string(status.message()),
                  ::testing::AllOf(HasSubstr(Path(file_)), HasSubstr(cause),
                                   Not(HasSubstr("hunter2"))))
          << text.substr(0, 200);
      EXPECT_EQ(size.Get(), 1);
    }
  }

  Option<int>& size = Define("t_db_pool_size", 1);
  Option<bool>& on = Define("t_on", false, {.aliases = {"t_enabled"}});
  Option<std::string>& name = Define<std::string>("t_name", "");
  Option<std::string>& token =
      Define<std::string>("t_token", "", {.secret = true});
  Option<double>& rate = Define("t_rate", 0.0);
  Option<int64_t>& big = Define<int64_t>("t_big", 0);
  Option<knobs::Bytes>& cache = Define("t_cache", knobs::Bytes());
  Option<std::vector<int>>& ports = Define<std::vector<int>>("t_ports", {});
  Option<Strings>& hosts = Define<Strings>("t_hosts", {});
  Option<knobs::Map<int>>& limits = Define<knobs::Map<int>>("t_limits", {});
  Option<std::optional<std::string>>& maybe =
      Define<std::optional<std::string>>("t_maybe", "x");

 private:
  std::string file_;
};

}  // namespace test
