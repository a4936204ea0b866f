// Edits watched files at random: in place, by renaming, half way, by swapping a
// link, and by taking them away. No commit may have a half-written or mixed
// value. After each few edits, this process must come to hold what a new one
// reads, or else to have an error in Config::Sources.
//
// A seed always gives the same edits. --gtest_random_seed=N gives others.

#include "file_faults.h"

#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

#include "../unit/support.h"
#include "../unit/volume.h"
#include "absl/strings/str_cat.h"

namespace test {
namespace {

namespace fs = std::filesystem;

class FileFaultsTest : public KnobsTest,
                       public ::testing::WithParamInterface<unsigned> {
 protected:
  size_t Pick(size_t count) { return random_() % count; }

  // Every whole value ends in 7, and no other digit is one.
  std::string NewValue() {
    return absl::StrCat(1 + Pick(6), Pick(7), Pick(7), "7");
  }
  std::string NewText() {
    return absl::StrCat("W_PLAIN=", NewValue(), "\nW_BELOW=", NewValue(), "\n");
  }

  void Swap() {
    const std::string version = absl::StrCat("v", ++versions_);
    const std::string value = NewValue();
    fs::create_directory(Path(version));
    Write(version + "/left.env", "W_LEFT=" + value);
    Write(version + "/right.env", "W_RIGHT=" + value);
    fs::create_directory_symlink(version, Path("next"));
    fs::rename(Path("next"), Path("current"));
    fs::remove_all(Path(absl::StrCat("v", versions_ - 1)));
  }

  void WriteSlowly() {
    const std::string text = NewText();
    const size_t cut = Pick(text.size());
    std::ofstream file(Path("plain.env"));
    file << text.substr(0, cut) << std::flush;
    std::this_thread::sleep_for(std::chrono::milliseconds(Pick(15)));
    file << text.substr(cut);
  }

  void Refill() {
    fs::create_directory(Path("listed"));
    Save("listed/w_listed", NewValue());
    is_emptied_ = false;
  }

  void Edit() {
    switch (Pick(12)) {
      case 0:
        return Save("plain.env", Pick(3) == 0 ? "W_PLAIN=x" : NewText());
      case 1:
        return void(Write("plain.env", NewText()));
      case 2:
      case 3:
        return WriteSlowly();
      case 4:
        return void(fs::remove(Path("plain.env")));
      case 5:
      case 6:
        return Swap();
      case 7:
        return volume_.Publish(
            {{"w_mounted", Pick(4) == 0 ? "x" : NewValue()}});
      case 8:
        return volume_.Publish(
            {{".env", "W_MOUNTED=" + NewValue()}, {"empty.json", ""}});
      case 9:
        is_emptied_ = true;
        return void(
            fs::remove_all(Path(Pick(2) == 0 ? "listed" : "listed/w_listed")));
      default:
        return Refill();
    }
  }

  Strings Flags() const {
    Strings flags;
    for (const char* name : {"plain.env", "current/left.env",
                             "current/right.env", "mounted", "listed"})
      flags.push_back("--knobs_file=" + Path(name));
    return flags;
  }

  // Returns "" if a new process cannot start.
  std::string FreshDump() const {
    Strings flags = Flags();
    flags.emplace_back("--knobs_print=json");
    Argv line(flags);
    return RunInChild([&] { execv(FRESH_READER, line.argv()); }).out;
  }

  static std::string DumpOrErrors() {
    for (const knobs::SourceInfo& source : Registry().Sources()) {
      if (!source.error.ok()) return "";
    }
    return knobs::DumpJson().value();
  }

  std::mt19937 random_{GetParam() +
                       10 * static_cast<unsigned>(GTEST_FLAG_GET(random_seed))};
  Volume volume_{Path("mounted")};
  int versions_ = 0;
  bool is_emptied_ = false;  // A new process may take that for nothing to set.
};
INSTANTIATE_TEST_SUITE_P(Seed, FileFaultsTest, ::testing::Range(0U, 3U));

TEST_P(FileFaultsTest, EndsWithWhatANewProcessReads) {
#ifndef __linux__
  GTEST_SKIP() << "Only Linux tells of a writer that has a file open.";
#endif
  Save("plain.env", NewText());
  Swap();
  volume_.Publish({{"w_mounted", NewValue()}});
  Refill();
  ASSERT_OK(ParseKnown(Flags()));
  const auto rule = Registry().AddRule("whole", [](const knobs::Values& next) {
    for (const Option<int>* option :
         {&w_plain, &w_below, &w_left, &w_mounted, &w_listed})
      EXPECT_EQ(next.Get(*option) % 10, 7) << option->name();
    EXPECT_EQ(next.Get(w_left), next.Get(w_right));
    return absl::OkStatus();
  });
  const auto watch = knobs::WatchFiles(
      {absl::Milliseconds(2), [](const auto& /*outcome*/) {}});

  int agreements = 0;
  for (int round = 0; round < 60; ++round) {
    for (size_t edits = 1 + Pick(4); edits > 0; --edits) Edit();
    const std::string fresh = is_emptied_ ? "" : FreshDump();
    const auto deadline =
        std::chrono::steady_clock::now() + std::chrono::seconds(30);
    while (DumpOrErrors() != fresh &&
           std::chrono::steady_clock::now() < deadline)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    ASSERT_LT(std::chrono::steady_clock::now(), deadline)
        << "round " << round << ": " << fresh << DumpOrErrors();
    agreements += !fresh.empty();
  }
  EXPECT_GE(agreements, 5) << "Errors excused nearly every round.";
}

}  // namespace
}  // namespace test
