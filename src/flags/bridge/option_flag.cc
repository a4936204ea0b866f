#include "flags/bridge/option_flag.h"

#include <atomic>
#include <cstring>
#include <deque>
#include <memory>

#include "absl/cleanup/cleanup.h"
#include "absl/flags/internal/registry.h"
#include "absl/flags/internal/usage.h"
#include "absl/flags/usage_config.h"
#include "core/checkpoint.h"
#include "core/evaluation.h"
#include "core/validation.h"
#include "core/winners.h"
#include "flags/abseil_parse.h"
#include "flags/bridge/reflected.h"
#include "flags/help.h"
#include "value/format.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

thread_local CollectedFlags* collector = nullptr;

// An option of a type that reflection cannot name is a string of its text.
// A secret is reflected as a string, unless it is a bool: Abseil would let a
// string flag take the next argument as its value.
const Reflected* ReflectionOf(const Entry* entry) {
  if (entry == nullptr || (entry->secret() && !IsBool(entry->type))) {
    return nullptr;
  }
  return FindReflected(entry->type);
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
    if (!layer.error.ok()) return std::string(kErrorText);
    const std::string text = PublicText(layer.entry.domain(), layer.value);
    const bool for_help = abseil::GetFlagsHelpMode() != abseil::HelpMode::kNone;
    return for_help ? Printable(text) : text;
  }

  bool ParseFrom(absl::string_view text, abseil::FlagSettingMode mode,
                 abseil::ValueSource source, std::string& error) override {
    if (IsRetired()) return false;
    const bool is_parsing =
        source == abseil::kCommandLine && mode == abseil::SET_FLAGS_VALUE;
    if (is_parsing && collector != nullptr) {
      collector->emplace_back(name(), ToStd(text));
      return true;
    }
    const OriginKind& kind = is_parsing ? kFromFlag
                             : mode == abseil::SET_FLAGS_DEFAULT
                                 ? kFromNewDefault
                                 : kFromCode;
    const absl::Status status = CommitFlag(name(), ToStd(text), kind,
                                           mode == abseil::SET_FLAG_IF_DEFAULT);
    if (!status.ok()) error = std::string(status.message());
    return status.ok();
  }

  abseil::FlagFastTypeId TypeId() const override {
    const Reflected* reflected = ReflectionOf(entry());
    return abseil::FastTypeId(
        reflected != nullptr ? reflected->ops : &abseil::FlagOps<std::string>);
  }

  void Read(void* out) const override {
    Entry* option = entry();
    if (const Reflected* reflected = ReflectionOf(option)) {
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

}  // namespace

// A program may have no RTTI, so this compares the pointers to the two objects'
// virtual functions.
bool IsKnobsFlag(const absl::CommandLineFlag& flag) {
  const Name name("", 0);
  const Flag model(name);
  return std::memcmp(static_cast<const void*>(&flag),
                     static_cast<const void*>(&model), sizeof(void*)) == 0;
}

void AddAbseilFlagLocked(const Name& name) {
  static auto* const flags = new std::deque<Flag>;
  abseil::RegisterCommandLineFlag(flags->emplace_back(name), nullptr);
}

CollectedFlags CollectFlags(const std::function<void()>& parse) {
  CollectedFlags flags;
  collector = &flags;
  const absl::Cleanup stop = [] { collector = nullptr; };
  parse();
  return flags;
}

KNOBS_INTERNAL_END
