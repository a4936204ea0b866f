// Overrides, views, names, tasks and fingerprints, beside their peers.

#include <cstdint>
#include <string>
#include <thread>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/reflection.h"
#include "absl/strings/str_cat.h"
#include "knobs/knobs.h"
#include "unrolled.h"

KNOBS_OPTION(int64_t, hot_n, 1, "", .min = 0);
KNOBS_OPTION(std::string, hot_text, "", "");
KNOBS_OPTION(std::string, hot_name, "", "");
KNOBS_OPTION(
    int64_t, hot_checked, 1, "",
    .check = [](int64_t) { return absl::OkStatus(); });
KNOBS_OPTION(int64_t, hot_input, 1, "");
KNOBS_OPTION(int64_t, hot_derived, hot_input.Get() * 2, "");
ABSL_FLAG(int64_t, peer_n, 1, "");
ABSL_FLAG(std::string, peer_text, "", "");
ABSL_FLAG(std::string, peer_name, "", "");

#define TEN(F, p) \
  F(p##0)         \
  F(p##1) F(p##2) F(p##3) F(p##4) F(p##5) F(p##6) F(p##7) F(p##8) F(p##9)
#define FIFTY(F) TEN(F, a) TEN(F, b) TEN(F, c) TEN(F, d) TEN(F, e)
#define DEFINE_BOTH(id)                                              \
  KNOBS_OPTION(int64_t, marked_##id, 1, "", .in_fingerprint = true); \
  ABSL_FLAG(int64_t, peer_##id, 1, "");
FIFTY(DEFINE_BOTH)

namespace {

#define GET_PEER(id) Use(absl::GetFlag(FLAGS_peer_##id));
[[gnu::noinline, gnu::flatten]] void GetFiftyFlags() { FIFTY(GET_PEER) }

void ReadOne() { Use(marked_a7.Get()); }

knobs::Context EightOverrides() {
  knobs::Context context;
  for (int i = 0; i < 8; ++i) {
    context = context.WithText("marked_a" + std::to_string(i), "2").value();
  }
  return context;
}

auto BindUnderEightOverrides() {
  const knobs::ScopedContext scope(EightOverrides());
  return knobs::Bind([] { ReadOne(); });
}

void ReadBoth() {
  Use(hot_n.Get());
  Use(hot_name.View()->size());
}

[[gnu::noinline]] void Request(int64_t number) {
  const knobs::Override first(hot_n, number);
  const knobs::Override second(hot_name, ShortText(number));
  knobs::Bind([] { ReadBoth(); })();
}

// Defines `kCount` options, once, and overrides and reads each on this thread.
template <int kCount>
void OverrideMany() {
  static const auto kOptions = [] {
    std::vector<const knobs::Option<int>*> options;
    options.reserve(kCount);
    for (int i = 0; i < kCount; ++i) {
      options.push_back(*knobs::Config::Global().Define<int>(
          absl::StrCat("of_", kCount, "_", i), 0, ""));
    }
    return options;
  }();
  for (const knobs::Option<int>* option : kOptions) {
    const knobs::Override guard(*option, 1);
    Use(option->Get());
  }
}

void BindAndDrop() {
  const auto task = knobs::Bind(ReadOne);
  Use(&task);
}

void OverrideAndLeave() { const knobs::Override guard(hot_n, 2); }

}  // namespace

TIME(knobs_overridden, const knobs::Override guard(hot_n, 2), Use(hot_n.Get()));
TIME(knobs_overridden_elsewhere, OverrideAndLeave(), Use(hot_n.Get()));
TIME(knobs_in_context,
     const knobs::ScopedContext scope(*knobs::Context().With(hot_n, 2)),
     Use(hot_n.Get()));

TIME(knobs_guard, , const knobs::Override guard(hot_n, 2); Use(&guard));
TIME(knobs_checked_guard, , const knobs::Override guard(hot_checked, 2);
     Use(&guard));
TIME(knobs_string_guard, int64_t next = 0,
     const knobs::Override guard(hot_name, ShortText(++next));
     Use(&guard));
TIME(knobs_nested_string_guards, int64_t next = 0,
     const knobs::Override outer(hot_name, ShortText(++next));
     const knobs::Override inner(hot_name, ShortText(++next)); Use(&inner));
TIME(absl_string_guard, int64_t next = 0,
     const std::string old = absl::GetFlag(FLAGS_peer_name);
     absl::SetFlag(&FLAGS_peer_name, ShortText(++next));
     absl::SetFlag(&FLAGS_peer_name, old));
TIME(absl_guard, , const int64_t old = absl::GetFlag(FLAGS_peer_n);
     absl::SetFlag(&FLAGS_peer_n, 2); absl::SetFlag(&FLAGS_peer_n, old));

TIME(knobs_view, , Use(hot_text.View()->size()));
TIME(absl_view, , Use(absl::GetFlag(FLAGS_peer_text).size()));

TIME(knobs_by_name, , Use(*knobs::Config::Global().Read<int64_t>("marked_c5")));
TIME(absl_by_name, ,
     Use(absl::FindCommandLineFlag("peer_c5")->TryGet<int64_t>().value_or(0)));

TIME(knobs_derived, , Use(hot_derived.Get()));
TIME(knobs_derived_overridden, const knobs::Override guard(hot_input, 2),
     Use(hot_derived.Get()));
TIME(knobs_input_guard, Use(hot_derived.Get()),
     const knobs::Override guard(hot_input, 2);
     Use(&guard));

TIME(knobs_any_get, const knobs::AnyOption option(hot_n),
     Use(*option.Get()->As<int64_t>()));
TIME(absl_any_get, const auto* flag = absl::FindCommandLineFlag("peer_n"),
     Use(flag->TryGet<int64_t>().value_or(0)));
TIME(knobs_any_new_guard, int64_t next = 0;
     const knobs::AnyOption option(hot_n),
     const auto guard = option.Override(++next);
     Use(&guard));
TIME(knobs_any_guard, const knobs::AnyOption option(hot_n),
     const auto guard = option.Override(2);
     Use(&guard));

TIME(knobs_bound_task, const auto task = BindUnderEightOverrides(), task());
TIME(knobs_bind, const knobs::Override guard(hot_n, 2), BindAndDrop());
TIME(knobs_bind_after_10000, OverrideMany<10'000>();
     const knobs::Override guard(hot_n, 2), BindAndDrop());
TIME(knobs_request, int64_t next = 0, Request(++next));
TIME(knobs_overlapping_request, int64_t next = 0;
     knobs::Context last, const knobs::Override first(hot_n, ++next);
     const knobs::Override second(hot_name, ShortText(next));
     knobs::Bind(ReadBoth)(); last = knobs::Context::Current());
TIME(knobs_slice, knobs::TaskOverrides task(EightOverrides()),
     task.Run([] { Use(0); }));

TIME(knobs_fingerprint, , Use(knobs::Fingerprint()));
TIME(knobs_fingerprint_recurring, , Use(knobs::Fingerprint());
     const knobs::Override guard(marked_a0, 2); Use(knobs::Fingerprint()));
TIME(knobs_fingerprint_changed, int64_t next = 0,
     const knobs::Override guard(marked_a0, ++next);
     Use(knobs::Fingerprint()));
TIME(absl_fingerprint, , GetFiftyFlags());

int main(int argc, char** argv) {
  // Until a second thread exists, std::shared_ptr and malloc skip their
  // atomics.
  std::thread([] {}).join();
  benchmark::Initialize(&argc, argv);
  absl::ParseCommandLine(argc, argv);  // From here on its lookups take no lock.
  const std::string text(64, 'x');
  absl::SetFlag(&FLAGS_peer_text, text);
  if (!hot_text.Set(text).ok()) return 1;
  benchmark::RunSpecifiedBenchmarks();
}
