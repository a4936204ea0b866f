// Random operations on several threads, compared with a plain model. The
// threads take turns, so that a seed always gives the same run. For
// derived defaults, late definitions and the other sources, see tests/model/.

#include <algorithm>
#include <array>
#include <condition_variable>
#include <cstdlib>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <thread>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "support.h"

namespace test {
namespace {

constexpr size_t kOptions = 4;  // Two ints, then two strings.
constexpr size_t kThreads = 3;
constexpr int kBad = 9;  // Above every option's limit.
constexpr std::array kRanks = {knobs::Rank::kPreset, knobs::Rank::kFile,
                               knobs::Rank::kLive};

using Assignment = std::array<std::optional<int>, kOptions>;
using Numbers = std::array<int, kOptions>;

std::string Name(size_t option) { return "m_" + std::to_string(option); }
std::string Variable(size_t option) { return "M_" + std::to_string(option); }

// A file or a provider.
struct Named {
  std::string name;
  knobs::Rank rank;
  Assignment values;
};

struct Process {
  Numbers Values() const {
    Numbers values{};
    const auto apply = [&](const Assignment& source) {
      for (size_t i = 0; i < kOptions; ++i)
        values[i] = source[i].value_or(values[i]);
    };
    const auto apply_rank = [&](knobs::Rank rank) {
      for (const Named& source : named) {
        if (source.rank == rank) apply(source.values);
      }
    };
    apply_rank(knobs::Rank::kPreset);
    apply_rank(knobs::Rank::kFile);
    apply(env);
    apply(written);
    apply_rank(knobs::Rank::kLive);
    return values;
  }
  std::vector<Named>::iterator Find(const std::string& name) {
    return absl::c_find_if(
        named, [&](const Named& source) { return source.name == name; });
  }
  bool Valid() const {
    const Numbers values = Values();
    return values[0] <= values[2] + 4 && !absl::c_linear_search(values, kBad);
  }

  std::vector<Named> named;  // The later one wins among equals.
  Assignment env, written;
  std::array<bool, kOptions> has_flag{};
};

// A guard, or a scope, with what the model says it holds.
struct Frame {
  bool is_scope;
  Assignment values;
  std::shared_ptr<void> real;
};

Assignment Overrides(const std::list<Frame>& frames) {
  Assignment seen;
  for (const Frame& frame : frames) {
    for (size_t i = 0; i < kOptions; ++i) {
      if (frame.is_scope || frame.values[i]) seen[i] = frame.values[i];
    }
  }
  return seen;
}

class ModelTest : public KnobsTest,
                  public ::testing::WithParamInterface<unsigned> {
 protected:
  ModelTest() {
    const Strings digits = {"0", "1", "2", "3", "4", "5", "6", "7", "8"};
    for (size_t i = 0; i < 2; ++i) {
      ints_[i] = &Define(Name(i), 0, {.max = 8, .in_fingerprint = true});
      texts_[i] = &Define<std::string>(
          Name(i + 2), "0", {.choices = digits, .in_fingerprint = true});
    }
    EXPECT_OK(Registry().Validate());
    rule_ = Registry()
                .AddRule("r",
                         [this](const knobs::Values& v) {
                           return v.Get(*ints_[0]) <=
                                          std::stoi(v.Get(*texts_[0])) + 4
                                      ? absl::OkStatus()
                                      : absl::InvalidArgumentError("apart");
                         })
                .value();
    callback_ =
        texts_[1]->OnChange([this](const std::string& v) { heard_ = v; });
  }

  void Step(std::list<Frame>& frames) {
    const size_t kind = Pick(14);
    if (kind >= 10) {
      ChangeNamedSources(kind - 10);
    } else if (kind < 5) {
      ChangeProcess(kind);
    } else if (kind == 5) {
      AddGuard(frames);
    } else if (kind == 6) {
      const auto& [context, values] = contexts_[Pick(contexts_.size())];
      frames.push_back(
          {true, values, std::make_shared<knobs::ScopedContext>(context)});
    } else if (kind == 7) {
      contexts_[Pick(contexts_.size())] = {Context::Current(),
                                           Overrides(frames)};
    } else if (!frames.empty()) {
      frames.erase(
          std::next(frames.begin(), static_cast<int>(Pick(frames.size()))));
    }
    RetryRefusedFiles();
    Compare(Overrides(frames));
  }

 private:
  size_t Pick(size_t count) { return random_() % count; }

  Assignment RandomAssignment() {
    Assignment values;
    for (auto& value : values) {
      if (Pick(2) == 0) value = static_cast<int>(Pick(kBad + 1));
    }
    return values;
  }

  void AddGuard(std::list<Frame>& frames) {
    const size_t i = Pick(kOptions);
    const int value = static_cast<int>(Pick(kBad));
    Frame& frame = frames.emplace_back();
    frame.values[i] = value;
    if (i < 2) {
      frame.real = std::make_shared<Override<int>>(*ints_[i], value);
    } else {
      frame.real = std::make_shared<Override<std::string>>(
          *texts_[i - 2], std::to_string(value));
    }
  }

  // A bad variable may be reloaded beneath a higher value. It then refuses
  // whatever would uncover it, and fails the start-up calls unless a flag hides
  // it. Any other bad value is refused outright.
  void ChangeProcess(size_t kind) {
    Process next = process_;
    const Assignment given = RandomAssignment();
    const size_t one = Pick(kOptions);
    bool valid = !absl::c_linear_search(given, kBad);
    absl::Status status;
    if (kind == 0) {
      next.written[one].reset();
      next.has_flag[one] = false;
      valid = true;
      status = Registry().Reset(Name(one));
    } else if (kind == 1) {
      next.env = given;
      valid = true;
      status = ReloadEnv(given);
    } else {
      for (size_t i = 0; i < kOptions; ++i) {
        if (given[i]) next.written[i] = given[i];
        if (kind != 3) continue;
        if (given[i]) next.has_flag[i] = true;
        if (next.env[i] == kBad && !next.has_flag[i]) valid = false;
      }
      status = WriteAll(given, /*as_flags=*/kind == 3);
    }
    ASSERT_EQ(status.ok(), valid && next.Valid()) << kind << ": " << status;
    if (status.ok()) process_ = next;
  }

  // The files of a refused reload take effect together, as soon as they can.
  void RetryRefusedFiles() {
    Process next = process_;
    for (Named& source : next.named) {
      const auto refused = refused_.find(source.name);
      if (refused != refused_.end()) source.values = refused->second;
      if (absl::c_linear_search(source.values, kBad)) return;
    }
    if (!next.Valid()) return;
    process_ = next;
    refused_.clear();
  }

  // A refused file stays on the disk, where the next reload meets it.
  void ChangeNamedSources(size_t kind) {
    Process next = process_;
    const Assignment given = RandomAssignment();
    const std::string file = Pick(2) == 0 ? "m.json" : "m.env";
    const auto loaded = next.Find(file);
    bool valid = !absl::c_linear_search(given, kBad);
    absl::Status status;
    if (kind == 0) {
      if (loaded != next.named.end()) next.named.erase(loaded);
      next.named.push_back({file, knobs::Rank::kFile, given});
      status = knobs::LoadFile(WriteFile(file, given));
      if (status.ok()) refused_.erase(file);
    } else if (kind == 1 && Pick(2) == 0) {
      valid = loaded != next.named.end();
      if (valid) next.named.erase(loaded);
      status = knobs::UnloadFile(Path(file));
      if (status.ok()) refused_.erase(file);
    } else if (kind < 3) {
      WriteFile(file, given);
      valid = true;
      refused_.clear();
      for (Named& source : next.named) {
        if (on_disk_.count(source.name) != 0)
          source.values = refused_[source.name] = on_disk_[source.name];
        if (absl::c_linear_search(source.values, kBad)) valid = false;
      }
      status = CheckOutcome(knobs::ReloadFiles(), next);
    } else {
      const Named source = {Pick(2) == 0 ? "p" : "q",
                            kRanks[Pick(kRanks.size())], given};
      const auto old = next.Find(source.name);
      (old != next.named.end() ? *old : next.named.emplace_back()) = source;
      knobs::Provided provided = {source.name, source.rank};
      for (size_t i = 0; i < kOptions; ++i) {
        if (given[i])
          provided.values.emplace_back(Name(i), std::to_string(*given[i]));
      }
      if (provided.values.empty()) next.named.erase(next.Find(source.name));
      status = CheckOutcome(Registry().Provide(provided), next);
    }
    ASSERT_EQ(status.ok(), valid && next.Valid()) << kind << ": " << status;
    if (status.ok()) process_ = next;
  }

  absl::Status CheckOutcome(const absl::StatusOr<knobs::Outcome>& outcome,
                            const Process& next) const {
    if (!outcome.ok()) return outcome.status();
    Strings changes;
    for (size_t i = 0; i < kOptions; ++i) {
      const int before = process_.Values()[i];
      const int after = next.Values()[i];
      if (before != after)
        changes.push_back(absl::StrCat(Name(i), ": ", before, " -> ", after));
    }
    EXPECT_EQ(Changes(*outcome), changes);
    return absl::OkStatus();
  }

  static absl::Status ReloadEnv(const Assignment& given) {
    for (size_t i = 0; i < kOptions; ++i) {
      if (given[i])
        setenv(Variable(i).c_str(), std::to_string(*given[i]).c_str(), 1);
    }
    absl::Status status = Registry().ReloadEnv();
    for (size_t i = 0; i < kOptions; ++i) unsetenv(Variable(i).c_str());
    return status;
  }

  std::string WriteFile(const std::string& file, const Assignment& given) {
    std::string json = R"({"$schema": "")";
    std::string env = "# Variables.";
    for (size_t i = 0; i < kOptions; ++i) {
      if (!given[i]) continue;
      absl::StrAppend(&json, ", \"", Name(i), "\": \"", *given[i], "\"");
      absl::StrAppend(&env, "\n", Variable(i), "=", *given[i]);
    }
    on_disk_[file] = given;
    return Write(file, file == "m.env" ? env : json + "}");
  }

  absl::Status WriteAll(const Assignment& given, bool as_flags) {
    Strings flags;
    knobs::Transaction transaction;
    for (size_t i = 0; i < kOptions; ++i) {
      if (!given[i]) continue;
      flags.push_back("--" + Name(i) + "=" + std::to_string(*given[i]));
      transaction.SetText(Name(i), std::to_string(*given[i]));
    }
    if (as_flags) return ParseKnown(flags).status();
    if (flags.size() == 1 && given[0]) return ints_[0]->Set(*given[0]);
    return Registry().Commit(transaction);
  }

  template <typename Read>
  Numbers ReadAllWith(Read read) const {
    return {read(*ints_[0]), read(*ints_[1]), std::stoi(read(*texts_[0])),
            std::stoi(read(*texts_[1]))};
  }

  void Compare(const Assignment& overrides) {
    const Numbers global = process_.Values();
    Numbers local{};
    for (size_t i = 0; i < kOptions; ++i) {
      local[i] = overrides[i].value_or(global[i]);
      EXPECT_EQ(TextOf(Name(i)), std::to_string(local[i]));
    }
    const Context context = Context::Current();
    const knobs::Values snapshot = Registry().Snapshot();
    EXPECT_EQ(ReadAllWith([](auto& o) { return o.Get(); }), local);
    EXPECT_EQ(ReadAllWith([](auto& o) { return o.GetGlobal(); }), global);
    EXPECT_EQ(ReadAllWith([&](auto& o) { return context.Get(o); }), local);
    EXPECT_EQ(ReadAllWith([&](auto& o) { return snapshot.Get(o); }), local);
    EXPECT_EQ(heard_, std::to_string(global[3]));
    const uint64_t key = knobs::Fingerprint();
    EXPECT_EQ(key_of_.emplace(local, key).first->second, key);
    EXPECT_EQ(values_of_.emplace(key, local).first->second, local);
  }

  std::mt19937 random_{GetParam()};
  std::array<Option<int>*, 2> ints_{};
  std::array<Option<std::string>*, 2> texts_{};
  Process process_;
  std::map<std::string, Assignment> on_disk_;
  std::map<std::string, Assignment> refused_;
  std::array<std::pair<Context, Assignment>, 4> contexts_;
  std::map<Numbers, uint64_t> key_of_;
  std::map<uint64_t, Numbers> values_of_;
  std::string heard_;
  knobs::Subscription rule_;
  knobs::Subscription callback_;
};
INSTANTIATE_TEST_SUITE_P(Seed, ModelTest, ::testing::Range(1U, 7U));

TEST_P(ModelTest, AgreesAfterEveryStep) {
  std::mutex mutex;
  std::condition_variable turn_ended;
  size_t turn = 0;
  OnThreads(kThreads, [&](size_t me) {
    std::list<Frame> frames;
    for (size_t step = me; step < 900; step += kThreads) {
      std::unique_lock lock(mutex);
      turn_ended.wait(lock, [&] { return turn == step; });
      if (!HasFailure()) Step(frames);
      ++turn;
      turn_ended.notify_all();
    }
  });
}

}  // namespace
}  // namespace test
