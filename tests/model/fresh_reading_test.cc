// Values depend on the sources, never on timing.
//
// One process goes through a random history, and notes in a World what each
// source holds by now. From time to time a new process, which has seen none of
// that history, starts from the World:
//
//   * If it starts, both processes must have the values that a plain model
//     gives, and Config::Sources must have no error.
//   * If it cannot start, Config::Sources must have an error.
//
// A seed always gives the same run. --gtest_random_seed=N gives other runs.

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <optional>
#include <random>
#include <type_traits>

#include "../unit/support.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace test {
namespace {

using knobs::Rank;

KNOBS_OPTION(int, f_a, 1, "An input.", .max = 8, .in_fingerprint = true);
KNOBS_OPTION(int, f_b, 2, "An input.", .max = 8);
KNOBS_OPTION(int, f_next, f_a.Get() + 1, "Follows an input.");
KNOBS_OPTION(std::string, f_twice, std::to_string(f_next.Get() * 2),
             "Follows a derived option.", .in_fingerprint = true);
KNOBS_OPTION(int, f_either,
             f_a.Get() % 2 == 0 ? f_b.Get() : std::stoi(f_twice.Get()),
             "Has inputs that vary.", .in_fingerprint = true);
KNOBS_OPTION(int, f_pin, 3, "Has a secret file.", .max = 8, .secret = true);
KNOBS_OPTION(std::string, f_url, std::to_string(f_pin.Get() + 100),
             "Follows a secret.");
KNOBS_OPTION(int, f_port, 4, "Is held back.", .max = 8,
             .mutability = Mutability::kStartup);

// An option comes after its inputs. The last two are defined at run time.
enum : uint8_t { kA, kB, kNext, kTwice, kEither, kPin, kUrl, kPort, kLate };
constexpr size_t kOptions = kLate + 2;
constexpr std::array<const char*, kOptions> kKeys = {
    "a", "b", "next", "twice", "either", "pin", "url", "port", "late", "later"};
constexpr int kBad = 9;  // Above the limit of each option that is not derived.

std::string Name(size_t i) { return absl::StrCat("f_", kKeys[i]); }
std::string Variable(size_t i) { return absl::AsciiStrToUpper(Name(i)); }
bool IsText(size_t i) { return i == kTwice || i == kUrl; }
bool IsDerived(size_t i) { return IsText(i) || i == kNext || i == kEither; }
knobs::AnyOption Any(size_t i) { return Registry().Find(Name(i)).value(); }

knobs::Dynamic ValueFor(size_t i, int number) {
  return IsText(i) ? knobs::Dynamic(std::to_string(number)) : number;
}

using Assignment = std::array<std::optional<int>, kOptions>;
using Numbers = std::array<int, kOptions>;

int DefaultOf(size_t i, const Numbers& v) {
  const int either = v[kA] % 2 == 0 ? v[kB] : v[kTwice];
  return Numbers{1, 2, v[kA] + 1, v[kNext] * 2, either, 3, v[kPin] + 100, 4}[i];
}

// The sources that have a place among their equals.
enum : uint8_t {
  kJson,
  kEnvFile,
  kDirectory,
  kPreset,
  kProvider = kPreset + 2
};
constexpr size_t kStore = kProvider + 1;  // From here on, providers retry.
constexpr std::array<const char*, 8> kSources = {
    "f.json", "f.env", "f.d", "small", "large", "admin", "store", "mirror"};

struct Placed {
  int place = 0;  // 0 while the source is not in use.
  Rank rank = Rank::kFile;
  Assignment values{};
};

// What the sources hold now, whether or not knobs has taken it.
struct World {
  bool IsDefined(size_t i) const { return i < kLate || defined[i - kLate]; }

  std::vector<size_t> InOrder() const {
    std::vector<size_t> order;
    for (size_t s = 0; s < placed.size(); ++s) {
      if (placed[s].place != 0) order.push_back(s);
    }
    std::sort(order.begin(), order.end(), [&](size_t a, size_t b) {
      return placed[a].place < placed[b].place;
    });
    return order;
  }

  Numbers Values(const Assignment& on_top) const {
    Assignment given = defaults;
    const auto apply = [&](const Assignment& source) {
      for (size_t i = 0; i < kOptions; ++i) {
        if (source[i]) given[i] = source[i];
      }
    };
    const auto apply_rank = [&](Rank rank) {
      for (const size_t s : InOrder()) {
        if (placed[s].rank == rank) apply(placed[s].values);
      }
    };
    apply_rank(Rank::kPreset);
    apply_rank(Rank::kFile);
    apply(flags_in_variable);
    if (secret_file) given[kPin] = secret_file;
    apply(variables);
    apply(flags);
    apply(code);
    apply_rank(Rank::kLive);
    apply(on_top);
    Numbers values{};
    for (size_t i = 0; i < kOptions; ++i) {
      if (IsDefined(i)) values[i] = given[i].value_or(DefaultOf(i, values));
    }
    return values;
  }

  std::array<Placed, kSources.size()> placed{};
  Assignment defaults{}, flags_in_variable{}, variables{}, flags{}, code{};
  Assignment overrides{};
  std::optional<int> secret_file{};
  std::array<bool, kOptions - kLate> defined{};
  bool has_rule = false;
};

struct Reading {
  Numbers global{};
  Numbers local{};  // Under the overrides.
  uint64_t fingerprint = 0;
  std::array<char, 300> error{};  // Why the process could not start.
};

template <typename Visit>
void ForEach(const Assignment& values, Visit visit) {
  for (size_t i = 0; i < kOptions; ++i) {
    if (values[i]) visit(i, *values[i]);
  }
}

knobs::KeysAndTexts KeysOf(const Assignment& values) {
  knobs::KeysAndTexts keys;
  ForEach(values, [&](size_t i, int n) {
    keys.emplace_back(Name(i), std::to_string(n));
  });
  return keys;
}

Strings FlagsOf(const Assignment& values) {
  Strings flags;
  for (const auto& [name, text] : KeysOf(values))
    flags.push_back(absl::StrCat("--", name, "=", text));
  return flags;
}

std::string Show(const Assignment& values) {
  return absl::StrJoin(FlagsOf(values), " ");
}

// The calls that both processes make. They run in the test's directory.

void Export(const World& world) {
  for (size_t i = 0; i < kOptions; ++i) unsetenv(Variable(i).c_str());
  ForEach(world.variables, [](size_t i, int n) {
    setenv(Variable(i).c_str(), std::to_string(n).c_str(), 1);
  });
  setenv("F_PIN_FILE", world.secret_file ? "pin" : "", 1);
}

absl::Status ReadFlagsInVariable(const Assignment& values) {
  setenv("F_FLAGS", Show(values).c_str(), 1);
  return knobs::ReadFlagsFromVariable("F_FLAGS");
}

absl::Status SetInCode(const Assignment& values) {
  knobs::Transaction transaction;
  ForEach(values,
          [&](size_t i, int n) { transaction.Set(Any(i), ValueFor(i, n)); });
  return Registry().Commit(transaction);
}

absl::Status DefineLate(size_t i) {
  return Registry().Define<int>(Name(i), 0, "Help.", {.max = 8}).status();
}

absl::Status Load(size_t s) {
  return knobs::LoadFile(kSources[s], {.ignore_unknown = true});
}

// A preset that has been defined already keeps its values.
absl::Status Apply(size_t s, const Assignment& values) {
  Registry().DefinePreset(kSources[s], {"", KeysOf(values)}).IgnoreError();
  return Registry().ApplyPreset(kSources[s]);
}

knobs::Provided Whole(size_t s, const Placed& source) {
  return {.name = kSources[s],
          .rank = source.rank,
          .values = KeysOf(source.values),
          .ignore_unknown = true,
          .retry = s >= kStore};
}

// The part about f_port stands alone, so a value that is held back never
// refuses what a new process would take.
absl::StatusOr<knobs::Subscription> AddTheRule() {
  return Registry().AddRule("apart", [](const knobs::Values& v) {
    const bool holds = v.Get(f_next) <= v.Get(f_b) + 4 &&
                       v.Get(f_either) != v.Get(f_pin) && v.Get(f_port) != 7;
    return holds ? absl::OkStatus() : absl::InvalidArgumentError("broken");
  });
}

Reading ReadValues(const World& world) {
  Reading reading;
  for (size_t i = 0; i < kOptions; ++i) {
    if (!world.IsDefined(i)) continue;
    if (const Option<std::string>* text = Any(i).As<std::string>()) {
      reading.local[i] = std::stoi(text->Get());
      reading.global[i] = std::stoi(text->GetGlobal());
    } else {
      reading.local[i] = Any(i).As<int>()->Get();
      reading.global[i] = Any(i).As<int>()->GetGlobal();
    }
  }
  reading.fingerprint = knobs::Fingerprint();
  return reading;
}

// Defines every option first, and reads each source once.
Reading StartFrom(const World& world) {
  Export(world);
  absl::Status status;
  for (size_t i = kLate; i < kOptions; ++i) {
    if (world.IsDefined(i)) status.Update(DefineLate(i));
  }
  ForEach(world.defaults, [&](size_t i, int n) {
    status.Update(Any(i).SetDefault(ValueFor(i, n)));
  });
  for (const size_t s : world.InOrder()) {
    const Placed& source = world.placed[s];
    status.Update(s < kPreset ? Load(s)
                  : s < kProvider
                      ? Apply(s, source.values)
                      : Registry().Provide(Whole(s, source)).status());
  }
  status.Update(ReadFlagsInVariable(world.flags_in_variable));
  status.Update(ParseKnown(FlagsOf(world.flags)).status());
  status.Update(SetInCode(world.code));
  status.Update(Registry().Validate());
  if (world.has_rule && status.ok()) status = AddTheRule().status();
  if (!status.ok()) {
    Reading failed;
    status.ToString().copy(failed.error.data(), failed.error.size() - 1);
    return failed;
  }
  std::vector<knobs::AnyOverride> guards;
  ForEach(world.overrides, [&](size_t i, int n) {
    guards.push_back(Any(i).Override(ValueFor(i, n)).value());
  });
  return ReadValues(world);
}

// A process that is forked before the history begins. It never uses an option
// itself, and forks a child for each World that it is sent.
class NewProcesses {
 public:
  NewProcesses() {
    std::array<int, 2> ends{};
    EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
    server_ = fork();
    socket_ = ends[server_ == 0];
    close(ends[server_ != 0]);
    if (server_ != 0) return;
    int status = 0;
    for (World world; status == 0 && Receive(world);) {
      if (fork() == 0) _exit(Send(StartFrom(world)) ? 0 : 1);
      wait(&status);
    }
    _exit(0);
  }
  NewProcesses(const NewProcesses&) = delete;
  ~NewProcesses() {
    close(socket_);
    waitpid(server_, nullptr, 0);
  }

  // Returns nothing if the new process crashed.
  std::optional<Reading> Read(const World& world) const {
    Reading reading;
    if (!Send(world) || !Receive(reading)) return std::nullopt;
    return reading;
  }

 private:
  template <typename T>
  bool Send(const T& data) const {
    static_assert(std::is_trivially_copyable_v<T>);
    return write(socket_, &data, sizeof data) == ssize_t{sizeof data};
  }
  template <typename T>
  bool Receive(T& data) const {
    return recv(socket_, &data, sizeof data, MSG_WAITALL) ==
           ssize_t{sizeof data};
  }

  int socket_;
  pid_t server_;
};

class History {
 public:
  explicit History(unsigned seed) : random_(seed) {
    for (size_t s = kPreset; s < kProvider; ++s) {
      Placed& preset = world_.placed[s];
      preset = {0, Rank::kPreset, Random(Keys::kDefined, Bad::kNever)};
    }
    world_.placed[kStore].rank = Rank::kLive;
  }

  size_t Pick(size_t count) { return random_() % count; }

  void Step() {
    constexpr std::array kSteps = {
        &History::LoadOrUnload,    &History::EditFiles,
        &History::EditFiles,       &History::RotateSecret,
        &History::ApplyPreset,     &History::ProvideWhole,
        &History::ProvidePartial,  &History::ProvidePartial,
        &History::ChangeVariables, &History::Write,
        &History::Reset,           &History::Reset,
        &History::ChangeOverride,  &History::ChangeProgram};
    (this->*kSteps[Pick(kSteps.size())])();
    ForgetWithdrawnProviders();
  }

  // Returns how this process differs from a new one, or "".
  std::string Disagreement() {
    std::string errors;
    for (const knobs::SourceInfo& source : Registry().Sources()) {
      if (!source.error.ok())
        absl::StrAppend(&errors, source.name, ": ", source.error.message());
    }
    const std::optional<Reading> fresh = new_processes_.Read(world_);
    if (!fresh) return "A new process crashes.";
    if (fresh->error[0] != '\0') {
      if (!errors.empty()) return "";
      return absl::StrCat("No source has an error, but a new process fails: ",
                          fresh->error.data());
    }
    if (!errors.empty()) return "A new process starts, in spite of " + errors;

    ++readings_;
    Reading mine = ReadValues(world_);
    for (const knobs::Change& change : Registry().NeedsRestart()) {
      if (change.name != "f_port") return change.name + " is held back.";
      mine.global[kPort] = mine.local[kPort] = std::stoi(change.after);
    }
    const auto show = [](const Reading& reading) {
      return absl::StrCat(absl::StrJoin(reading.global, " "), ", overridden ",
                          absl::StrJoin(reading.local, " "), ", fingerprint ",
                          reading.fingerprint, "\n");
    };
    const Reading model = {world_.Values({}), world_.Values(world_.overrides),
                           fresh->fingerprint};
    if (show(mine) != show(*fresh) || show(mine) != show(model)) {
      return absl::StrCat("The values differ.\nThis process: ", show(mine),
                          "A new one:    ", show(*fresh),
                          "The model:    ", show(model));
    }
    if (watch_ && heard_ != mine.global[kEither])
      return absl::StrCat("The callback was last given ", heard_);
    return "";
  }

  int readings() const { return readings_; }
  const std::string& log() const { return log_; }

 private:
  enum class Keys : uint8_t { kDefined, kAny };
  enum class Bad : uint8_t { kNever, kSometimes };

  // Few options have a value, so that low ranks and defaults often win.
  Assignment Random(Keys keys, Bad bad) {
    Assignment values;
    for (size_t i = 0; i < kOptions; ++i) {
      if (keys == Keys::kDefined && !world_.IsDefined(i)) continue;
      if (Pick(IsDerived(i) || i == kPin || i == kPort ? 14 : 5) != 0) continue;
      const bool is_bad =
          bad == Bad::kSometimes && !IsDerived(i) && Pick(16) == 0;
      values[i] = is_bad ? kBad : static_cast<int>(Pick(kBad));
    }
    return values;
  }

  size_t PickDefined() {
    const size_t i = Pick(kOptions);
    return world_.IsDefined(i) ? i : size_t{kA};
  }

  // Adds a line to the log, and returns whether the call succeeded.
  template <typename Result, typename... Words>
  bool Did(const Result& result, const Words&... words) {
    absl::StrAppend(&log_, words..., " => ", Describe(result), "\n");
    return result.ok();
  }

  void Rewrite(size_t s) {
    const Assignment values = Random(Keys::kAny, Bad::kSometimes);
    world_.placed[s].values = values;
    absl::StrAppend(&log_, "write ", kSources[s], " ", Show(values), "\n");
    Strings lines;
    if (s == kJson) {
      ForEach(values, [&](size_t i, int n) {
        lines.push_back(absl::StrCat("\"", kKeys[i], "\": \"", n, "\""));
      });
      std::ofstream(kSources[s])
          << "{\"f\": {" << absl::StrJoin(lines, ", ") << "}}";
    } else if (s == kEnvFile) {
      ForEach(values, [&](size_t i, int n) {
        lines.push_back(absl::StrCat(Variable(i), "=", n));
      });
      std::ofstream(kSources[s]) << "OTHER=1\n" << absl::StrJoin(lines, "\n");
    } else {
      const std::filesystem::path directory = kSources[s];
      std::filesystem::remove_all(directory);
      std::filesystem::create_directory(directory);
      std::ofstream(directory / "other") << 1;
      ForEach(values, [&](size_t i, int n) {
        std::ofstream(directory / Name(i)) << n;
      });
    }
  }

  void LoadOrUnload() {
    const size_t s = Pick(kPreset);
    int& place = world_.placed[s].place;
    if (place != 0 && Pick(2) == 0) {
      if (Did(knobs::UnloadFile(kSources[s]), "unload ", kSources[s]))
        place = 0;
      return;
    }
    if (place == 0) Rewrite(s);
    if (Did(Load(s), "load ", kSources[s])) place = ++places_;
  }

  void EditFiles() {
    for (size_t s = 0; s < kPreset; ++s) {
      if (Pick(2) == 0) Rewrite(s);
    }
    Did(knobs::ReloadFiles(), "reload");
  }

  void RotateSecret() {
    World next = world_;
    next.secret_file =
        static_cast<int>(Pick(world_.secret_file ? kBad + 1 : kBad));
    std::ofstream("pin") << *next.secret_file;
    absl::StrAppend(&log_, "write pin ", *next.secret_file, "\n");
    if (!world_.secret_file) return ReloadEnv(next);
    world_ = next;
    Pick(3) == 0 ? EditFiles() : void(Did(knobs::ReloadFiles(), "reload"));
  }

  void ApplyPreset() {
    const size_t s = kPreset + Pick(kProvider - kPreset);
    Placed& preset = world_.placed[s];
    if (Did(Apply(s, preset.values), "preset ", Show(preset.values)))
      preset.place = ++places_;
  }

  // A store that retries holds its new values even if knobs refuses them.
  void Provide(size_t s, Placed next, const knobs::Provided& provided) {
    const bool is_taken =
        Did(Registry().Provide(provided), provided.partial ? "amend " : "give ",
            kSources[s], " at rank ", static_cast<int>(next.rank), " to hold ",
            Show(next.values));
    if (!is_taken && !provided.retry) return;
    if (next.place == 0) next.place = ++places_;
    world_.placed[s] = next;
  }

  void ProvideWhole() {
    const size_t s = kProvider + Pick(kSources.size() - kProvider);
    Placed next = world_.placed[s];
    next.rank = std::array{Rank::kPreset, Rank::kFile, Rank::kLive}[Pick(3)];
    next.values =
        Pick(4) == 0 ? Assignment() : Random(Keys::kAny, Bad::kSometimes);
    Provide(s, next, Whole(s, next));
  }

  void ProvidePartial() {
    const size_t s = kProvider + Pick(kSources.size() - kProvider);
    Placed next = world_.placed[s];
    const Assignment given = Random(Keys::kAny, Bad::kSometimes);
    knobs::Provided provided = Whole(s, {0, next.rank, given});
    provided.partial = true;
    for (size_t i = 0; i < kOptions; ++i) {
      if (!given[i] && Pick(2) == 0) continue;
      next.values[i] = given[i];
      if (!given[i]) provided.removed.push_back(Name(i));
    }
    Provide(s, next, provided);
  }

  // A provider keeps its place until its withdrawal takes effect.
  void ForgetWithdrawnProviders() {
    const std::vector<knobs::SourceInfo> sources = Registry().Sources();
    for (size_t s = kProvider; s < kSources.size(); ++s) {
      const auto is_it = [&](const knobs::SourceInfo& source) {
        return source.name == kSources[s];
      };
      if (KeysOf(world_.placed[s].values).empty() &&
          std::none_of(sources.begin(), sources.end(), is_it))
        world_.placed[s].place = 0;
    }
  }

  // The program takes back a change of its environment that is refused.
  void ReloadEnv(const World& next) {
    Export(next);
    if (Did(Registry().ReloadEnv(), "variables ", Show(next.variables),
            next.secret_file ? " and the secret file" : ""))
      world_ = next;
    Export(world_);
  }

  void ChangeVariables() {
    if (Pick(3) == 0) {
      const Assignment given = Random(Keys::kDefined, Bad::kSometimes);
      if (Did(ReadFlagsInVariable(given), "flags in a variable ", Show(given)))
        world_.flags_in_variable = given;
      return;
    }
    World next = world_;
    next.variables = Random(Keys::kAny, Bad::kNever);
    if (Pick(6) == 0) next.secret_file.reset();
    ReloadEnv(next);
  }

  void Write() {
    const Assignment given = Random(Keys::kDefined, Bad::kSometimes);
    const bool as_flags = Pick(2) == 0;
    if (!Did(as_flags ? ParseKnown(FlagsOf(given)).status() : SetInCode(given),
             as_flags ? "flags " : "set ", Show(given)))
      return;
    ForEach(given, [&](size_t i, int n) {
      world_.code[i].reset();
      (as_flags ? world_.flags : world_.code)[i] = n;
    });
  }

  void Reset() {
    for (size_t i = 0; i < kOptions; ++i) {
      if ((world_.flags[i] || world_.code[i]) && Pick(2) == 0 &&
          Did(Any(i).Reset(), "reset ", Name(i)))
        world_.flags[i] = world_.code[i] = std::nullopt;
    }
  }

  // Guards outlive many commits, and end in any order.
  void ChangeOverride() {
    const size_t i = Pick(2) == 0 ? Pick(kTwice) : PickDefined();
    if (i == kPort) return;
    std::optional<int>& value = world_.overrides[i];
    if (value) {
      value.reset();
      guards_[i] = nullptr;
    } else if (value = static_cast<int>(Pick(kBad)); Pick(2) == 0) {
      guards_[i] = std::make_shared<knobs::AnyOverride>(
          Any(i).Override(ValueFor(i, *value)).value());
    } else if (IsText(i)) {
      guards_[i] = std::make_shared<Override<std::string>>(
          *Any(i).As<std::string>(), std::to_string(*value));
    } else {
      guards_[i] = std::make_shared<Override<int>>(*Any(i).As<int>(), *value);
    }
    absl::StrAppend(&log_, "overrides ", Show(world_.overrides), "\n");
  }

  // What a plugin may do when it is loaded.
  void ChangeProgram() {
    const size_t kind = Pick(6);
    if (kind < 2 && !world_.defined[kind]) {
      world_.defined[kind] =
          Did(DefineLate(kLate + kind), "define ", Name(kLate + kind));
    } else if (kind == 2 && !watch_) {
      watch_ = f_either.OnChange([this](int n) { heard_ = n; });
    } else if (kind == 3) {
      const size_t i = PickDefined();
      const int n = static_cast<int>(Pick(kBad));
      if (i != kEither && i != kTwice &&
          Did(Any(i).SetDefault(ValueFor(i, n)), "default ", Name(i), "=", n))
        world_.defaults[i] = n;
    } else if (!world_.has_rule) {
      absl::StatusOr<knobs::Subscription> rule = AddTheRule();
      world_.has_rule = Did(rule, "add the rule");
      if (rule.ok()) rule_ = *std::move(rule);
    }
  }

  NewProcesses new_processes_;
  std::mt19937 random_;
  World world_;
  int places_ = 0;
  int readings_ = 0;
  std::string log_;
  std::array<std::shared_ptr<void>, kOptions> guards_;
  int heard_ = 0;
  std::optional<knobs::Subscription> watch_;
  knobs::Subscription rule_;
};

constexpr unsigned kSeeds = 6;

class FreshReadingTest : public KnobsTest,
                         public ::testing::WithParamInterface<unsigned> {
 protected:
  void InNewProcess(const std::function<void()>& checks) const {
    ExpectInChild([&] {
      std::filesystem::current_path(Path(""));
      knobs::SetWarningHandler([](std::string_view /*warning*/) {});
      checks();
    });
  }
};
INSTANTIATE_TEST_SUITE_P(Seed, FreshReadingTest, ::testing::Range(0U, kSeeds));

TEST_P(FreshReadingTest, AgreesWhateverHasHappened) {
  InNewProcess([] {
    const auto run = static_cast<unsigned>(GTEST_FLAG_GET(random_seed));
    History history(run * kSeeds + GetParam());
    // Some options are first used long after their sources were read.
    const size_t first_look = history.Pick(30);
    for (size_t step = 0; step < 200; ++step) {
      history.Step();
      if (step < first_look || history.Pick(2) == 0) continue;
      ASSERT_EQ(history.Disagreement(), "") << history.log();
    }
    EXPECT_GE(history.readings(), 5) << "Errors excused nearly every step.";
  });
}

TEST_F(FreshReadingTest, NoticesAValueThatNoSourceHas) {
  InNewProcess([] {
    History history(0);
    EXPECT_EQ(history.Disagreement(), "");
    ASSERT_OK(f_a.Set(5));
    EXPECT_THAT(history.Disagreement(), HasSubstr("The values differ"));
  });
}

}  // namespace
}  // namespace test
