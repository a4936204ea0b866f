// Random operations on KNOBS_OPTIONs that have never been used, compared with a
// plain model. Each seed has a process of its own.

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <random>

#include "../unit/support.h"

namespace test {
namespace {

// Each default is one more than the value of the option before.
KNOBS_OPTION(int, lazy_0, 1, "Help.", .in_fingerprint = true);
KNOBS_OPTION(std::string, lazy_1, std::to_string(lazy_0.Get() + 1), "Help.");
KNOBS_OPTION(
    int, lazy_2, std::stoi(lazy_1.Get()) + 1, "Help.",
    .check = [](int) { return absl::OkStatus(); });
KNOBS_OPTION(std::string, lazy_3, std::to_string(lazy_2.GetGlobal() + 1),
             "Help.", .in_fingerprint = true);

constexpr size_t kLazy = 4;

std::string LazyName(size_t i) { return "lazy_" + std::to_string(i); }

int AsInt(int value) { return value; }
int AsInt(const std::string& value) { return std::stoi(value); }

template <typename Read>
int ReadLazy(size_t i, Read read) {
  if (i % 2 == 0) return AsInt(read(i == 0 ? lazy_0 : lazy_2));
  return AsInt(read(i == 1 ? lazy_1 : lazy_3));
}

// Reads by one of the ways that see overrides.
int ReadSomehow(size_t i, size_t way) {
  switch (way % 6) {
    case 0:
      return ReadLazy(i, [](auto& o) { return *o.View(); });
    case 1:
      return ReadLazy(i, [](auto& o) { return Context::Current().Get(o); });
    case 2:
      return ReadLazy(i, [](auto& o) { return Registry().Snapshot().Get(o); });
    case 3:
      return std::stoi(TextOf(LazyName(i)));
    default:
      return ReadLazy(i, [](auto& o) { return o.Get(); });
  }
}

std::shared_ptr<void> GuardLazy(size_t i, int value) {
  if (i % 2 == 0)
    return std::make_shared<Override<int>>(i == 0 ? lazy_0 : lazy_2, value);
  return std::make_shared<Override<std::string>>(i == 1 ? lazy_1 : lazy_3,
                                                 std::to_string(value));
}

struct LazyModel {
  int Default(size_t i) const { return i == 0 ? 1 : Value(i - 1) + 1; }
  int Value(size_t i) const {
    return written[i].value_or(env[i].value_or(file[i].value_or(Default(i))));
  }

  std::array<std::optional<int>, kLazy> file, env, written;
};

class LazyModelTest : public KnobsTest {
 protected:
  // A step reads at most one option, so that the others may stay unused.
  void Step(std::mt19937& random, LazyModel& model, int depth) {
    const size_t i = random() % kLazy;
    const int value = 10 * static_cast<int>(1 + random() % 9);
    const std::string text = std::to_string(value);
    const size_t kind = random() % (depth < 3 ? 11 : 9);
    if (kind == 0) {
      model.written[i] = value;
      EXPECT_OK(Registry().UpdateFromText(LazyName(i), text));
    } else if (kind == 1) {
      model.written[i].reset();
      EXPECT_OK(Registry().Reset(LazyName(i)));
    } else if (kind == 2) {
      model.file = {};
      model.file[i] = value;
      EXPECT_OK(knobs::LoadFile(
          Write("m.json", "{\"" + LazyName(i) + "\": \"" + text + "\"}")));
    } else if (kind == 3) {
      const auto guard = GuardLazy(i, value);
      LazyModel under = model;
      under.written[i] = value;
      const size_t other = random() % kLazy;
      // The default of lazy_3 reads with GetGlobal.
      EXPECT_EQ(ReadSomehow(other, random()),
                (other == 3 && i != 3 ? model : under).Value(other));
    } else if (kind < 9) {
      EXPECT_EQ(ReadSomehow(i, random()), model.Value(i)) << LazyName(i);
    } else if (kind == 9) {
      const ConfigSaver saver;
      LazyModel inner = model;
      for (int n = 0; n < 4; ++n) Step(random, inner, depth + 1);
    } else {
      const ScopedEnv env("LAZY_" + std::to_string(i), text);
      const std::optional<int> old = std::exchange(model.env[i], value);
      for (int n = 0; n < 4; ++n) Step(random, model, depth + 1);
      model.env[i] = old;
    }
  }
};

TEST_F(LazyModelTest, NoValueDependsOnTheOrderOfFirstUses) {
  for (unsigned seed = 1; seed <= 80 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    ExpectInChild([&] {
      std::mt19937 random(seed);
      LazyModel model;
      for (int n = 0; n < 20; ++n) Step(random, model, 0);
      for (size_t i = 0; i < kLazy; ++i)
        EXPECT_EQ(ReadSomehow(i, 4), model.Value(i));
    });
  }
}

// Thread `i` counts option `i` up from 100, while every thread reads them all.
// A read must give a value between the last write that had ended before it and
// the last that had begun after it, and never less than any thread has read
// before.
class OverlapTest : public KnobsTest {
 protected:
  void Work(size_t me, std::mt19937 random) {
    for (int n = 0; n < 150 && !HasFailure(); ++n) {
      const size_t i = random() % kLazy;
      const size_t kind = random() % 8;
      if (kind == 0) {
        CountUp(me, random() % 2 == 0);
      } else if (kind == 1) {
        const auto guard = GuardLazy(i, -n);
        const auto task = knobs::Bind([&] { return ReadSomehow(i, random()); });
        EXPECT_EQ(task(), -n);
        ExpectCurrent(i, [&] {
          return ReadLazy(i, [](auto& o) { return o.GetGlobal(); });
        });
        (void)knobs::Fingerprint();
      } else {
        ExpectCurrent(i, [&] { return ReadSomehow(i, random()); });
      }
    }
  }

  void ExpectFinalValues() {
    LazyModel model;
    for (size_t i = 0; i < kLazy; ++i) {
      if (begun_[i] != 0) model.written[i] = begun_[i];
      EXPECT_EQ(ReadSomehow(i, 4), model.Value(i));
    }
  }

 private:
  void CountUp(size_t i, bool in_transaction) {
    const int value = begun_[i] = std::max(begun_[i] + 1, 100);
    const std::string text = std::to_string(value);
    const absl::Status status =
        in_transaction
            ? Registry().Commit(knobs::Transaction().SetText(LazyName(i), text))
            : Registry().UpdateFromText(LazyName(i), text);
    EXPECT_OK(status);
    Raise(lowest_[i], value);
  }

  void ExpectCurrent(size_t i, const std::function<int()>& read) {
    const int lowest = lowest_[i];
    const int value = read();
    if (lowest < 100) return;  // It may still follow the option before.
    EXPECT_GE(value, lowest) << LazyName(i);
    EXPECT_LE(value, begun_[i]) << LazyName(i);
    Raise(lowest_[i], value);
  }

  static void Raise(std::atomic<int>& bound, int value) {
    for (int old = bound;
         old < value && !bound.compare_exchange_weak(old, value);) {
    }
  }

  std::array<std::atomic<int>, kLazy> begun_{};
  std::array<std::atomic<int>, kLazy> lowest_{};
};

TEST_F(OverlapTest, ThreadsAgreeFromTheFirstUseOn) {
  for (unsigned seed = 1; seed <= 30 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    ExpectInChild([&] {
      std::atomic<size_t> started = 0;
      OnThreads(kLazy, [&](size_t me) {
        ++started;
        while (started < kLazy) std::this_thread::yield();
        Work(me, std::mt19937(static_cast<unsigned>(seed * kLazy + me)));
      });
      ExpectFinalValues();
    });
  }
}

}  // namespace
}  // namespace test
