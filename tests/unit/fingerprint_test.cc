#include <chrono>
#include <optional>
#include <set>
#include <thread>

#include "support.h"

namespace test {
namespace {

using ::knobs::Fingerprint;
using FingerprintTest = KnobsTest;

template <typename T>
Option<T>& DefineMarked(std::string_view name, const T& value) {
  return Define<T>(name, value, {.in_fingerprint = true});
}

// Users store these keys, so the numbers can never change. They are FNV-1a of
// the bytes in each comment, worked out apart from this library.
TEST_F(FingerprintTest, IsPinned) {
  EXPECT_EQ(Fingerprint(), 0xcbf29ce484222325U);  // No bytes.
  DefineMarked("x64", true);
  DefineMarked<Strings>("axes", {"a", "bc"});
  EXPECT_EQ(Fingerprint(), 0x9cc18d2702a6ef56U);  // 4:axes[1:a2:bc]3:x644:true

  DefineMarked("y_double", 1e-9);
  DefineMarked("y_float", 0.1F);
  DefineMarked("y_int", -5);
  DefineMarked<std::optional<int>>("y_none", std::nullopt);
  DefineColor("y_red", /*in_fingerprint=*/true);
  DefineMarked("y_wait", absl::Minutes(90));
  // Then 8:y_double5:1e-097:y_float3:0.15:y_int2:-56:y_none~5:y_red3:red
  // and 6:y_wait5:1h30m.
  EXPECT_EQ(Fingerprint(), 0xf6fa1d939acf5350U);
}

TEST_F(FingerprintTest, IsPinnedForMapsSizesAndChronoDurations) {
  DefineMarked<knobs::Map<int>>("m", {{"bc", -2}, {"a", 1}});
  DefineMarked<knobs::Map<int>>("n", {});
  DefineMarked<uint16_t>("p", 65535);
  DefineMarked("s", knobs::Bytes(512 << 20));
  DefineMarked("t", std::chrono::milliseconds(1500));
  // 1:m{1:a1:12:bc2:-2}1:n{}1:p5:655351:s6:512MiB1:t4:1.5s
  EXPECT_EQ(Fingerprint(), 0x740e310ecf489e6eU);
}

TEST_F(FingerprintTest, FollowsMarkedValuesAndNothingElse) {
  auto& marked = DefineMarked("t_marked", 1);
  const uint64_t one = Fingerprint();
  auto& other = Define("t_other", 1);
  ASSERT_OK(other.Set(2));
  const Override unmarked(other, 3);
  ASSERT_OK(ParseKnown({"--t_marked=1"}));
  EXPECT_EQ(Fingerprint(), one);

  uint64_t two = 0;
  {
    const Override guard(marked, 2);
    two = Fingerprint();
    EXPECT_NE(two, one);
    std::thread([&] { EXPECT_EQ(Fingerprint(), one); }).join();
    const knobs::ScopedContext none({});
    EXPECT_EQ(Fingerprint(), one);
  }
  EXPECT_EQ(Fingerprint(), one);
  std::thread([&] { EXPECT_OK(marked.Set(2)); }).join();
  EXPECT_EQ(Fingerprint(), two);
}

TEST_F(FingerprintTest, TellsApartValuesWithTheSameText) {
  using MaybeList = std::optional<Strings>;
  auto& list = DefineMarked<MaybeList>("t_list", {});
  std::set<uint64_t> keys;
  for (const MaybeList& value :
       {MaybeList(), MaybeList(Strings()), MaybeList(Strings{""}),
        MaybeList(Strings{"a,b"}), MaybeList(Strings{"a", "b"})}) {
    const Override guard(list, value);
    EXPECT_TRUE(keys.insert(Fingerprint()).second);
  }
}

TEST_F(FingerprintTest, IgnoresTheOrderOfDefinition) {
  const auto key = [](const Strings& names) {
    const ConfigSaver saver;
    for (const std::string& name : names) DefineMarked(name, 1);
    return Fingerprint();
  };
  EXPECT_EQ(key({"t_a", "t_b"}), key({"t_b", "t_a"}));
  EXPECT_NE(key({"t_a", "t_b"}), key({"t_a", "t_c"}));
}

}  // namespace
}  // namespace test
