// What editors, package managers, Docker and Kubernetes do to config paths.

#include <filesystem>
#include <thread>

#include "support.h"
#include "volume.h"

namespace test {
namespace {

class MountTest : public KnobsTest {
 protected:
  void MakeDirectory(const std::string& name) const {
    std::filesystem::create_directories(Path(name));
  }

  // Makes "current" lead to a directory in which both options are `version`.
  void Swap(int version) const {
    const std::string name = std::to_string(version);
    if (std::filesystem::create_directory(Path(name))) {
      Write(name + "/a.env", "T_A=" + name);
      Write(name + "/b.env", "T_B=" + name);
    }
    std::filesystem::create_directory_symlink(name, Path("next"));
    std::filesystem::rename(Path("next"), Path("current"));
  }

  Option<int>& a = Define("t_a", 0);
  Option<int>& b = Define("t_b", 0);
};

TEST_F(MountTest, LeftoversInADirectoryAreSkipped) {
  MakeDirectory("d");
  Write("d/app.yaml.bak", "t_a: 9");
  for (const char* name :
       {"app.yaml.rpmnew", "app.yaml.dpkg-dist", "app.yaml.tmp",
        "app.json.2024-01-01", "#app.yaml#", "README", "README.md", "t_a.bak",
        "app - Copy.json", "README.txt"})
    Write(std::string("d/") + name, "");
  Write("d/t_a", "1");
  Write("d/t.tmp", "2");
  const auto& tmp = Define("t_tmp", 0);
  ASSERT_OK(knobs::LoadFile(Path("d")));
  EXPECT_EQ(a.Get(), 1);
  EXPECT_EQ(tmp.Get(), 2);
  Write("d/t_c", "1");
  Write("d/app.json.txt", "{}");
  EXPECT_ERROR(knobs::ReloadFiles(), kNotFound, "t_c", "app.json.txt");
}

TEST_F(MountTest, AVolumeMayHaveAnEmptyFileADotEnvOrNothing) {
  NEEDS_POSIX("symlinks");
  Volume volume(Path("v"));
  volume.Publish({{"overrides.json", ""}, {".env", "T_A=1"}});
  ASSERT_OK(knobs::LoadFile(Path("v/overrides.json")));
  ASSERT_OK(knobs::UnloadFile(Path("v/overrides.json")));
  ASSERT_OK(knobs::LoadFile(Path("v")));
  EXPECT_EQ(a.Get(), 1);
  volume.Publish({});
  ASSERT_OK(knobs::ReloadFiles());
  EXPECT_EQ(a.Get(), 0);
}

TEST_F(MountTest, AnEmptiedDirectoryIsRefused) {
  MakeDirectory("d");
  ASSERT_OK(knobs::LoadFile(Path("d")));
  Write("d/t_a", "1");
  ASSERT_OK(knobs::ReloadFiles());
  std::filesystem::remove(Path("d/t_a"));
  EXPECT_ERROR(knobs::ReloadFiles(), kInvalidArgument, "lost all of its files");
  EXPECT_ERROR(knobs::LoadFile(Path("d")), kInvalidArgument,
               "lost all of its files");
  std::filesystem::remove(Path("d"));
  EXPECT_ERROR(knobs::ReloadFiles(), kNotFound, "No such file");
  EXPECT_EQ(a.Get(), 1);
}

TEST_F(MountTest, ADirectoryInPlaceOfAFileIsRefused) {
  MakeDirectory("d/app.json");
  EXPECT_ERROR(knobs::LoadFile(Path("d/app.json")), kInvalidArgument,
               "it is a directory");
  EXPECT_ERROR(knobs::LoadFile(Path("d")), kInvalidArgument,
               "app.json: it is a directory");
}

TEST_F(MountTest, ASwapBetweenTwoLoadsBringsTheFirstFileUpToDate) {
  NEEDS_POSIX("symlinks");
  Swap(1);
  ASSERT_OK(knobs::LoadFile(Path("current/a.env")));
  Swap(2);
  ASSERT_OK(knobs::LoadFile(Path("current/b.env")));
  EXPECT_EQ(a.Get(), 2);
  EXPECT_EQ(b.Get(), 2);
}

TEST_F(MountTest, FilesBehindOneLinkAreNeverMixed) {
  NEEDS_POSIX("symlinks");
  Swap(1);
  Event done;
  std::thread swapper([&] {
    for (int i = 0; !done.raised(); ++i) Swap(1 + i % 2);
  });
  for (int i = 0; i < 100 && !HasFailure(); ++i) {
    const ConfigSaver saver;
    EXPECT_OK(ParseKnown({"--knobs_file=" + Path("current/a.env"),
                          "--knobs_file=" + Path("current/b.env")}));
    for (int reloads = 0; reloads < 3; ++reloads) {
      EXPECT_EQ(a.Get(), b.Get());
      EXPECT_OK(knobs::ReloadFiles());
    }
  }
  done.Raise();
  swapper.join();
}

}  // namespace
}  // namespace test
