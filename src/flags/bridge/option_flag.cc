// Options as real Abseil flags, whose list is kept in step with the options.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/flags/commandlineflag.h"
#include "absl/flags/internal/registry.h"
#include "absl/flags/internal/usage.h"
#include "absl/flags/reflection.h"
#include "absl/flags/usage_config.h"
#include "base/containers.h"
#include "base/errors.h"
#include "base/warnings.h"
#include "core/checkpoint.h"
#include "core/commit.h"
#include "core/evaluation.h"
#include "core/lookup.h"
#include "core/registration.h"
#include "core/validation.h"
#include "core/winners.h"
#include "files/flagfile_loader.h"
#include "flags/bridge/parser.h"
#include "flags/bridge/program_flag.h"
#include "flags/given_flags.h"
#include "flags/help.h"
#include "flags/open_parse.h"
#include "knobs/flags.h"
#include "value/format.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

// An option of a type that reflection cannot name is a string of its text.
// Abseil lets every flag but a bool take the next argument as its value. So a
// switch is a bool, even if it is optional, and any other secret is a string.
const Reflected* ReflectionOf(const Entry* entry) {
  if (entry != nullptr && IsSwitch(*entry)) return FindReflected(kType<bool>);
  return entry == nullptr || entry->secret() ? nullptr
                                             : FindReflected(entry->type);
}

// What an absl::FlagSaver keeps of one option.
struct SavedFlag : abseil::FlagStateInterface {
  explicit SavedFlag(Entry& saved) : entry(saved), checkpoint(saved) {}

  // A FlagSaver restores every flag, but most of them have not changed.
  void RestoreIfChanged() const {
    if (checkpoint.HasChanged(entry)) {
      checkpoint.Restore({&entry}, Checkpoint::Initialization::kKeep);
    }
  }

  Entry& entry;
  Checkpoint checkpoint;
};

// `Restore` is const before Abseil 20260107 and && from then on.
template <typename Base, typename = void>
struct Restorer final : Base {
  using Base::Base;
  void Restore() && override { this->RestoreIfChanged(); }
};
template <typename Base>
struct Restorer<Base, decltype(std::declval<const Base&>().Restore())> final
    : Base {
  using Base::Base;
  void Restore() const override { this->RestoreIfChanged(); }
};

// An option's name or alias, or a built-in flag. It keeps no value, and like
// all of Abseil's flags it is never destroyed.
class Flag final : public absl::CommandLineFlag {
 public:
  explicit Flag(const internal::Name& name) { name_.store(&name); }

  absl::string_view Name() const override { return ToAbsl(name()); }

  bool IsRetired() const override {
    return owner() == nullptr && FindBuiltinFlag(name()) == nullptr;
  }

  std::string Filename() const override {
    const Entry* option = owner();
    if (option == nullptr) return "knobs";
    return abseil::GetUsageConfig().normalize_filename(
        option->handle.site.file);
  }

  std::string Help() const override {
    if (const BuiltinFlag* flag = FindBuiltinFlag(name()))
      return HelpFor(*flag);
    Entry* option = entry();
    if (option == nullptr) return "";
    // Abseil lists no flag that has this text.
    const abseil::HelpMode mode = abseil::GetFlagsHelpMode();
    if (option->spec().hidden && mode != abseil::HelpMode::kNone &&
        mode != abseil::HelpMode::kFull) {
      return abseil::kStrippedFlagHelp;
    }
    return HelpFor(Access::Make<AnyOption>(option).Info(), name());
  }

  std::string DefaultValue() const override {
    Entry* option = entry();
    return option == nullptr ? std::string(kNoneText)
                             : Show(*CurrentDefault(*option));
  }

  std::string CurrentValue() const override {
    Entry* option = entry();
    return option == nullptr ? std::string(kNoneText)
                             : Show(*PeekWinner(*option));
  }

 private:
  std::string_view name() const { return name_.load()->text; }

  // Abseil calls some members under its lock. Those that can do without the
  // definition use owner(), so that no default runs there.
  Entry* owner() const { return name_.load()->entry.load(); }
  Entry* entry() const {
    Entry* option = owner();
    if (option != nullptr) EvaluateOnce(*option);
    return option;
  }

  static Value ValueOf(Entry& option) {
    return LayerOf(internal::Read(option, Overrides::kUse))->value;
  }

  static std::string Show(const Layer& layer) {
    const std::string text = ShownText(layer);
    const bool for_help = abseil::GetFlagsHelpMode() != abseil::HelpMode::kNone;
    return for_help ? Printable(text) : text;
  }

  bool ParseFrom(absl::string_view text, abseil::FlagSettingMode mode,
                 abseil::ValueSource source, std::string& error) override {
    if (IsRetired()) return false;
    const bool is_parsing =
        source == abseil::kCommandLine && mode == abseil::SET_FLAGS_VALUE;
    if (is_parsing && CollectFlag(name(), ToStd(text))) return true;
    const OriginKind& kind = is_parsing ? kFromFlag
                             : mode == abseil::SET_FLAGS_DEFAULT
                                 ? kFromNewDefault
                                 : kFromCode;
    const absl::Status status =
        CommitFlag(name(), ToStd(text), kind, "ParseFrom",
                   mode == abseil::SET_FLAG_IF_DEFAULT);
    if (!status.ok()) error = std::string(status.message());
    return status.ok();
  }

  abseil::FlagFastTypeId TypeId() const override {
    const Reflected* reflected = name() == kCheckFlag
                                     ? FindReflected(kType<bool>)
                                     : ReflectionOf(entry());
    return abseil::FastTypeId(
        reflected != nullptr ? reflected->ops : &abseil::FlagOps<std::string>);
  }

  void Read(void* out) const override {
    Entry* option = entry();
    if (name() == kCheckFlag) {
      new (out) bool(false);
    } else if (const Reflected* reflected = ReflectionOf(option)) {
      reflected->construct(option->secret() ? Encode(false) : ValueOf(*option),
                           out);
    } else if (option != nullptr && !option->secret()) {
      new (out) std::string(ToText(option->domain(), ValueOf(*option)));
    } else {
      new (out) std::string(option == nullptr ? kNoneText : kSecretText);
    }
  }

  std::unique_ptr<abseil::FlagStateInterface> SaveState() override {
    Entry* option = owner();
    if (option == nullptr || option->name != name()) return nullptr;
    return std::make_unique<Restorer<SavedFlag>>(*option);
  }

  bool IsSpecifiedOnCommandLine() const override {
    const Entry* option = owner();
    return option != nullptr && FindLayer(*option, kFromFlag) != nullptr;
  }

  bool ValidateInputValue(absl::string_view text) const override {
    Entry* option = entry();
    return option == nullptr ||
           ValidateFrom(option->domain(CurrentDerivation(*option).get()),
                        Input::Text(ToStd(text)), {kFromFlag}, UserCheck::kRun)
               .ok();
  }

  void CheckDefaultValueParsingRoundtrip() const override {}

  // Abseil's lock makes a plain pointer safe, but ThreadSanitizer cannot see
  // that lock in a packaged Abseil.
  std::atomic<const internal::Name*> name_;
};

bool IsKnobsFlag(const absl::CommandLineFlag& flag) {
  return SameClass(flag, Flag(Name("", 0)));
}

// This many of the registry's names have been made Abseil flags.
size_t names_registered ABSL_GUARDED_BY(flags_mutex) = 0;

// Returns the program's own ABSL_FLAG of this name, or null.
const absl::CommandLineFlag* FindAbslFlag(std::string_view name) {
  const absl::CommandLineFlag* flag = absl::FindCommandLineFlag(ToAbsl(name));
  return flag == nullptr || IsKnobsFlag(*flag) ? nullptr : flag;
}

// knobs must look for a clash itself. Abseil exits on a duplicate name before
// its first parse, and ignores one after it.
absl::Status CheckFlagName(std::string_view name, bool is_bool) {
  if (IsAbseilsName(name)) return absl::OkStatus();
  const absl::CommandLineFlag* other = FindAbslFlag(name);
  if (other == nullptr && is_bool) other = FindAbslFlag(Cat("no", name));
  if (other == nullptr && StartsWith(name, "no")) {
    other = FindAbslFlag(name.substr(2));
    if (other != nullptr && !other->IsOfType<bool>()) other = nullptr;
  }
  if (other == nullptr) return absl::OkStatus();
  return AlreadyExists(Cat("--", name, " clashes with the ABSL_FLAG ",
                           other->Name(), " in ", other->Filename()));
}

// False if no flag of Abseil's could clash with any of knobs' names.
bool MayAnyNameClash() {
  const std::vector<std::string_view> flags = AbseilFlagNames();
  return absl::c_any_of(flags, [](std::string_view flag) {
    return FindBuiltinFlag(flag) || FindName(flag) ||
           FindName(Cat("no", flag)) ||
           (ConsumePrefix(flag, "no") && FindName(flag));
  });
}

absl::Status CheckFlagNames(const Domain& domain) {
  const bool is_bool = IsBool(*domain.type);
  const MutexLock lock(flags_mutex);
  absl::Status status = CheckFlagName(domain.name, is_bool);
  for (const std::string& alias : domain.spec->aliases)
    status.Update(CheckFlagName(alias, is_bool));
  return status;
}

void AddBuiltinNames(std::vector<const Name*>& names) {
  static const auto* const builtins = [] {
    auto* made = new std::deque<Name>;
    for (const BuiltinFlag& flag : kBuiltinFlags)
      made->emplace_back(flag.name, 0);
    return made;
  }();
  for (const Name& name : *builtins) names.push_back(&name);
}

// This evaluates nothing, because a plugin's static constructors call it before
// the constants that its defaults use may have been made.
absl::Status AddNewOptions() {
  const MutexLock lock(flags_mutex);
  std::vector<const Name*> names = NamesFrom(names_registered);
  const size_t count = names.size();
  EraseIf(names, [](const Name* name) { return IsAbseilsName(name->text); });
  AddBuiltinNames(names);
  // The first time, one walk over Abseil's flags saves a lookup of each name.
  if (names_registered > 0 || MayAnyNameClash()) {
    Errors errors;
    EraseIf(names, [&](const Name* name) {
      const Entry* entry = name->entry.load();
      const auto* flag = absl::FindCommandLineFlag(ToAbsl(name->text));
      // The flag may be one that is adopted, or that was until a saver ended.
      if (flag != nullptr &&
          (IsKnobsFlag(*flag) || (entry ? entry->is_absl_flag(name->text)
                                        : !FindBuiltinFlag(name->text))))
        return true;
      errors.Add(
          About(entry == nullptr ? "knobs"
                                 : Cat("option ", entry->name, " at ",
                                       ToString(entry->handle.site)),
                CheckFlagName(name->text, entry && IsBool(entry->type))));
      return false;
    });
    if (!errors.empty()) return errors.ToStatus();
  }
  static auto* const flags = new std::deque<Flag>;
  for (const Name* name : names)
    abseil::RegisterCommandLineFlag(flags->emplace_back(*name), nullptr);
  names_registered += count;
  return absl::OkStatus();
}

// Abseil's first parse sorts its flags, which is a tenth of start-up. Flags
// that came after it would be spared that, but each lookup of one would take a
// lock.
absl::Status RegisterEveryOption() {
  static constexpr FlagHooks kHooks = {&CheckFlagNames, &AddNewOptions};
  EvaluateAll();
  BeginParse();
  absl::Status status = AddNewOptions();
  if (!status.ok()) return status;
  SetFlagHooks(&kHooks);
  // Another thread may have registered an option before it could see the hooks.
  return AddNewOptions();
}

}  // namespace

KNOBS_INTERNAL_END

absl::Status knobs::RegisterAbslFlags() {
  return internal::RegisterEveryOption();
}
