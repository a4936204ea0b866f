// Frozen contexts, contexts as JSON, and the fingerprint of a tag.

#include <cmath>
#include <thread>

#include "support.h"

namespace test {
namespace {

using knobs::Dynamic;
using knobs::ScopedContext;

KNOBS_OPTION(int, frozen_low, 1, "");
KNOBS_OPTION(int, frozen_high, frozen_low.Get() + 1, "",
             .min = frozen_low.Get(), .max = frozen_low.Get() + 5,
             .tags = {"frozen_range"});

class FrozenTest : public KnobsTest {
 protected:
  Option<int>& scoped = Define(
      "t_scoped", 1, {.min = 0, .in_fingerprint = true, .tags = {"t_tag"}});
  Option<int>& process = Define("t_process", 1,
                                {.mutability = Mutability::kProcess,
                                 .in_fingerprint = true,
                                 .tags = {"t_tag"}});
  Option<std::string>& text = Define<std::string>(
      "t_text", "a",
      {.mutability = Mutability::kProcess, .in_fingerprint = true});
  Option<int>& plain = Define("t_plain", 1);
};

TEST_F(FrozenTest, SeesNoLaterChangeOfTheFingerprintedOptions) {
  const Override guard(plain, 5);
  const uint64_t key = knobs::Fingerprint();
  const Context frozen = Context::Frozen();
  ASSERT_OK(Registry().Commit(
      knobs::Transaction().Set(scoped, 2).Set(process, 2).Set(text, "b")));
  std::thread([&] {
    EXPECT_EQ(process.Get(), 2);
    const ScopedContext scope(frozen);
    EXPECT_THAT((std::vector{scoped.Get(), process.Get(), plain.Get(),
                             process.GetGlobal()}),
                ElementsAre(1, 1, 5, 2));
    EXPECT_EQ(*text.View(), "a");
    EXPECT_EQ(knobs::Fingerprint(), key);
    EXPECT_THAT(Registry().Explain("t_process")->ToString(),
                HasSubstr("1 from frozen default at"));
  }).join();
  EXPECT_NE(knobs::Fingerprint(), key);
}

TEST_F(FrozenTest, AProcessOptionStillTakesNoOverride) {
  const ScopedContext scope(Context::Frozen());
  EXPECT_ERROR(Context().With(process, 3), kFailedPrecondition, "kProcess");
  EXPECT_THAT(RunInChild([&] { const Override guard(process, 3); }).err,
              HasSubstr("kProcess"));
}

TEST_F(FrozenTest, ATagChoosesTheOptions) {
  const uint64_t key = knobs::FingerprintOf("t_tag");
  const Context frozen = Context::Frozen("t_tag");
  EXPECT_EQ(frozen.ToJson().value(), R"({"t_process":1,"t_scoped":1})");
  Define("t_of_a_plugin", 1, {.in_fingerprint = true});
  ASSERT_OK(text.Set("b"));
  EXPECT_EQ(knobs::FingerprintOf("t_tag"), key);
  ASSERT_OK(process.Set(2));
  EXPECT_NE(Registry().ReadFingerprint("t_tag").value(), key);
  const ScopedContext scope(frozen);
  EXPECT_EQ(knobs::FingerprintOf("t_tag"), key);

  EXPECT_ERROR(Registry().ReadFingerprint("t_tga"), kNotFound, "t_tga");
  EXPECT_THAT(
      StderrOf([] { static_cast<void>(knobs::FingerprintOf("t_gat")); }),
      HasSubstr("t_gat"));
}

TEST_F(FrozenTest, ATagsFingerprintHasTheDocumentedEncoding) {
  uint64_t hash = 0xcbf29ce484222325U;
  for (const char byte : std::string_view("9:t_process1:18:t_scoped1:1"))
    hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3U;
  EXPECT_EQ(knobs::FingerprintOf("t_tag"), hash);
}

TEST_F(FrozenTest, TheKeyIsRightWhileAnotherThreadSetsAndResets) {
  std::map<uint64_t, int> compiled;
  Event done;
  std::thread writer([&] {
    while (!done.raised()) {
      EXPECT_OK(process.Set(2));
      EXPECT_OK(process.Reset());
    }
  });
  for (int i = 0; i < 300; ++i) {
    const ScopedContext scope(Context::Frozen("t_tag"));
    const uint64_t key = knobs::FingerprintOf("t_tag");
    std::this_thread::yield();
    EXPECT_EQ(compiled.emplace(key, process.Get()).first->second,
              process.Get());
  }
  done.Raise();
  writer.join();
}

TEST_F(FrozenTest, JsonCarriesEveryValueExactly) {
  Option<double>& real = Define("t_real", 0.0);
  Option<knobs::Map<absl::Duration>>& waits =
      Define<knobs::Map<absl::Duration>>("t_waits", {}, {.merge = true});
  const Override one(real, NAN);
  const Override other(waits,
                       knobs::Map<absl::Duration>{{"a", absl::Nanoseconds(1)}});
  const Context frozen = Context::Frozen();
  ASSERT_OK(process.Set(2));
  const Context read =
      Context::FromJson(frozen.ToJson().value(), {}, "the host").value();
  EXPECT_EQ(read.Overrides(), frozen.Overrides());
  const ScopedContext scope(read);
  EXPECT_EQ(process.Get(), 1);
  EXPECT_THAT(Registry().Explain("t_real")->ToString(),
              HasSubstr("override at the host"));
}

TEST_F(FrozenTest, ValuesInJsonAreCheckedTogether) {
  EXPECT_EQ(Context::FromJson(R"({"frozen_high": 101, "frozen_low": 100})")
                .value()
                .Get(frozen_high),
            101);
  EXPECT_ERROR(Context::FromJson(R"({"frozen_high": 101})"), kInvalidArgument,
               "frozen_high");
  ASSERT_OK(frozen_high.Set(3));
  EXPECT_ERROR(Context::FromJson(R"({"frozen_low": 100})"), kInvalidArgument,
               "frozen_high");
}

TEST_F(FrozenTest, RefusesWhatJsonCannotCarry) {
  Define("t_port", 80, {.mutability = Mutability::kStartup});
  Define("t_even", 0, {.check = [](int n) {
           return n % 2 == 0 ? absl::OkStatus()
                             : absl::InvalidArgumentError("odd");
         }});
  EXPECT_OK(Context::FromJson(R"({"t_port": 80})"));
  EXPECT_ERROR(Context::FromJson(R"({"t_port": 81})"), kFailedPrecondition,
               "t_port", "kStartup");
  EXPECT_ERROR(Context::FromJson(R"({"t_even": 1})"), kInvalidArgument, "odd");
  EXPECT_ERROR(Context::FromJson(R"({"t_scoped": -1})"), kInvalidArgument,
               "at least 0");
  EXPECT_ERROR(Context::FromJson(R"({"t_scopde": 1})"), kNotFound, "t_scoped");
  EXPECT_EQ(Context::FromJson(R"({"t_scopde": 1, "t_plain": 2})",
                              {.ignore_unknown = true})
                ->ToString(),
            "t_plain=2");
  EXPECT_ERROR(Context::FromJson("[]"), kInvalidArgument, "object");

  const Option<std::string>& bytes = Define<std::string>("t_bytes", "");
  EXPECT_ERROR(Context().With(bytes, "\xff")->ToJson(), kInvalidArgument,
               "t_bytes", "UTF-8");
  EXPECT_ERROR(
      Context().With(Define("t_pin", 0, {.secret = true}), 1)->ToJson(),
      kFailedPrecondition, "t_pin");
}

}  // namespace
}  // namespace test
