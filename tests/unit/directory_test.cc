#ifndef _WIN32
#include <sys/stat.h>
#endif

#include "support.h"
#include "volume.h"

namespace test {
namespace {

class DirectoryTest : public KnobsTest {
 protected:
  absl::Status Load(const knobs::LoadOptions& options = {}) {
    return knobs::LoadFile(Path(""), options);
  }

  Option<int>& a = Define("t_a", 0);
  Option<int>& b = Define("t_b", 0);
  Option<std::string>& crt = Define<std::string>("t_crt", "");
};

TEST_F(DirectoryTest, LoadsFormatsAndKeysInNameOrderAsOneSource) {
  Write("10.json", R"({"t": {"a": 1, "b": 1}})");
  Write("20.env", "T_B=2");
  Write("T.crt", "\xef\xbb\xbf x\n\r\n");
  for (const char* skipped : {".t_a", "t_a~", "30.json~"}) Write(skipped, "x");
  std::filesystem::create_directory(Path("t_a"));
#ifndef _WIN32
  ASSERT_EQ(mkfifo(Path("t_b").c_str(), 0600), 0);
#endif
  ASSERT_OK(Load());
  EXPECT_EQ(a.Get(), 1);
  EXPECT_EQ(b.Get(), 2);
  EXPECT_EQ(crt.Get(), " x\n");
  const knobs::Explanation why = *Registry().Explain("t_b");
  EXPECT_EQ(why.winner.origin, Path("20.env"));
  EXPECT_EQ(why.hidden.size(), 1U);
  ASSERT_OK(knobs::UnloadFile(Path(".")));
  EXPECT_EQ(a.Get() + b.Get(), 0);
}

TEST_F(DirectoryTest, EveryBadFileIsNamedAndNothingChanges) {
  Write("t_a", "1");
  Write("t_b", "x\n");
  Write("t_crt", std::string("\0", 1));
  Write("c.json", "{");
  Write("ca.der", std::string("\0", 1));
  EXPECT_ERROR(Load(), kInvalidArgument,
               "bad value \"x\" from file " + Path("t_b"),
               Path("c.json") + ": line 1", Path("ca.der") + ": unknown option",
               Path("t_crt") + ": it is UTF-16");
  EXPECT_EQ(a.Get(), 0);
  for (const char* bad : {"t_b", "t_crt", "c.json"})
    std::filesystem::remove(Path(bad));
  EXPECT_OK(Load({.ignore_unknown = true}));
}

TEST_F(DirectoryTest, ALinkToNothingIsAnError) {
  NEEDS_POSIX("symlinks");
  std::filesystem::create_symlink("gone", Path("t_b"));
  EXPECT_ERROR(Load({.ignore_unknown = true}), kNotFound, "t_b: No such file");
}

TEST_F(DirectoryTest, AKeyWithNoBytesIsEmptyTextOnlyInAVolume) {
  NEEDS_POSIX("symlinks");
  ASSERT_OK(crt.SetDefault("default"));
  Volume(Path("volume")).Publish({{"t_crt", ""}});
  ASSERT_OK(knobs::LoadFile(Path("volume")));
  EXPECT_EQ(crt.Get(), "");
  EXPECT_OK(knobs::LoadFile(Path("volume/..data")));
  Write("t_crt", "");
  EXPECT_ERROR(Load(), kInvalidArgument, Path("t_crt") + ": it is empty");
  Write("t_crt", "\n");
  EXPECT_OK(Load());
}

TEST_F(DirectoryTest, AVolumeHasTheKeysOfItsNewVersionAtOnce) {
  NEEDS_POSIX("symlinks");
  Volume volume(Path(""));
  volume.Publish({{"t_a", "1"}});
  ASSERT_OK(Load());
  volume.Publish({{"t_b", "2"}}, [&] { EXPECT_OK(Load()); });
  EXPECT_EQ(a.Get(), 0);
  EXPECT_EQ(b.Get(), 2);
}

TEST_F(DirectoryTest, AVolumeIsReadAtOneVersion) {
  NEEDS_POSIX("symlinks");
  Volume volume(Path(""));
  volume.Publish({{"t_a", "1"}, {"t_b", "1"}});
  Event done;
  OnThreads(2, [&](size_t me) {
    for (int i = 2; me == 0 && i < 300; ++i)
      volume.Publish({{"t_a", std::to_string(i)}, {"t_b", std::to_string(i)}});
    if (me == 0) return done.Raise();
    do {
      ASSERT_OK(Load());
      ASSERT_NE(a.Get(), 0);
      ASSERT_EQ(a.Get(), b.Get());
    } while (!done.raised());
  });
}

TEST_F(DirectoryTest, AVolumeLoadsWhileItsKeysAreRemoved) {
  NEEDS_POSIX("symlinks");
  Volume::Files files;
  for (int i = 0; i < 100; ++i) files["key" + std::to_string(i)] = "1";
  Volume volume(Path(""));
  for (int round = 0; round < 10; ++round) {
    volume.Publish(files);
    Event swapped;
    Event loading;
    OnThreads(2, [&](size_t me) {
      if (me == 0) {
        volume.Publish({}, [&] {
          swapped.Raise();
          loading.Await();
        });
      } else {
        swapped.Await();
        loading.Raise();
        EXPECT_OK(Load());
      }
    });
  }
}

TEST_F(DirectoryTest, ADirectoryThatIsReplacedIsReadAtOneVersion) {
  namespace fs = std::filesystem;
  constexpr int kLast = 500;
  std::vector<Option<int>*> options(10);
  for (size_t i = 0; i < options.size(); ++i)
    options[i] = &Define("t_" + std::to_string(i), 0);
  // A new directory often gets the inode of the one that was just removed.
  const auto replace = [&](int version) {
    fs::create_directory(Path("next"));
    for (const Option<int>* option : options)
      Write("next/" + std::string(option->name()), std::to_string(version));
    Move("now", "old");
    Move("next", "now");
    // Windows keeps it until the reader has closed its file.
    for (std::error_code error; fs::exists(Path("old"), error);)
      fs::remove_all(Path("old"), error);
  };
  fs::create_directory(Path("now"));
  replace(1);
  Event done;
  int strays = 0;
  OnThreads(2, [&](size_t me) {
    for (int version = 2; me == 0 && version <= kLast; ++version) {
      replace(version);
      Move("now", "away");
      Move("away", "now");
    }
    if (me == 0) return done.Raise();
    while (!done.raised()) {
      if (!knobs::LoadFile(Path("now")).ok()) continue;
      for (const Option<int>* option : options) {
        strays += static_cast<int>(option->Get() == 0 ||
                                   option->Get() != options[0]->Get());
      }
    }
  });
  EXPECT_EQ(strays, 0);
  EXPECT_OK(knobs::LoadFile(Path("now")));
  EXPECT_EQ(options.back()->Get(), kLast);
}

TEST_F(DirectoryTest, ASwappedLinkToADirectoryIsFollowed) {
  NEEDS_POSIX("symlinks");
  for (const std::string version : {"1", "2"}) {
    std::filesystem::create_directory(Path(version));
    Write(version + "/t_a", version);
    std::filesystem::create_directory_symlink(version, Path("next"));
    std::filesystem::rename(Path("next"), Path("current"));
    ASSERT_OK(version == "1" ? knobs::LoadFile(Path("current"))
                             : knobs::ReloadFiles().status());
    EXPECT_EQ(TextOf("t_a"), version);
  }
}

TEST_F(DirectoryTest, LimitsAreExact) {
  Write("x", std::string(size_t{8} << 20U, 'x'));
  Write("y", std::string(size_t{8} << 20U, 'x'));
  EXPECT_OK(Load({.ignore_unknown = true}));
  Write("z", "x");
  EXPECT_ERROR(Load({.ignore_unknown = true}), kInvalidArgument,
               "its files together: larger than the limit of 16 MiB");
  Write("x", "");
  for (int i = 3; i < 10'000; ++i) Write("." + std::to_string(i), "");
  EXPECT_OK(Load({.ignore_unknown = true}));
  Write(".last", "");
  EXPECT_ERROR(Load({.ignore_unknown = true}), kInvalidArgument,
               "limit of 10000 entries");
}

}  // namespace
}  // namespace test
