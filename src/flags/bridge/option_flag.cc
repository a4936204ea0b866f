#include "flags/bridge/option_flag.h"

#include <atomic>
#include <deque>
#include <memory>

#include "absl/cleanup/cleanup.h"
#include "absl/flags/internal/registry.h"
#include "absl/flags/internal/usage.h"
#include "absl/flags/usage_config.h"
#include "access/winner.h"
#include "flags/abseil_parse.h"
#include "flags/bridge/reflected.h"
#include "flags/help.h"
#include "knobs/internal/read.h"
#include "registry/checkpoint.h"
#include "registry/evaluation.h"
#include "registry/validation.h"
#include "sources/first_reading.h"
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
    if (checkpoint.HasChanged(entry, entry.CopyState())) {
      checkpoint.Restore({&entry}, Checkpoint::FirstReading::kKeep);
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
    const Entry* option = entry();
    if (option == nullptr) return "";
    // Abseil lists no flag that has this text.
    const abseil::HelpMode mode = abseil::GetFlagsHelpMode();
    if (option->definition().hidden && mode != abseil::HelpMode::kNone &&
        mode != abseil::HelpMode::kFull) {
      return abseil::kStrippedFlagHelp;
    }
    return HelpFor(*option, name());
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
  Entry* owner() const { return OwnerOf(*name_.load()); }
  Entry* entry() const {
    Entry* option = owner();
    if (option != nullptr) EvaluateOnce(*option);
    return option;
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
    Setter setter = Setter::kCode;
    if (source == abseil::kCommandLine) setter = Setter::kCommandLine;
    if (mode == abseil::SET_FLAG_IF_DEFAULT) setter = Setter::kCodeIfDefault;
    if (mode == abseil::SET_FLAGS_DEFAULT) setter = Setter::kNewDefault;
    if (setter == Setter::kCommandLine && collector != nullptr) {
      collector->emplace_back(name(), ToStd(text));
      return true;
    }
    const absl::Status status = CommitFlag(name(), ToStd(text), setter);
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
      reflected->construct(
          option->domain().secret ? Encode(false) : ReadLayer(*option)->value,
          out);
    } else if (option != nullptr && !option->domain().secret) {
      new (out)
          std::string(ToText(option->domain(), ReadLayer(*option)->value));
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
    return option != nullptr &&
           option->CopyState().layers.Find({kFromFlag}) != nullptr;
  }

  bool ValidateInputValue(absl::string_view text) const override {
    const Entry* option = entry();
    return option == nullptr ||
           ValidateOption(option->domain(), Input::Text(ToStd(text)),
                          {kFromFlag}, UserCheck::kRun)
               .ok();
  }

  void CheckDefaultValueParsingRoundtrip() const override {}

  // Abseil's lock makes a plain pointer safe, but ThreadSanitizer cannot see
  // that lock in a packaged Abseil.
  std::atomic<const internal::Name*> name_;
};

}  // namespace

Entry* OwnerOf(const Name& name) {
  if (Entry* entry = name.entry.load()) return entry;
  // An evaluation sets the definition and then the names, both under this lock.
  const MutexLock lock(registry_mutex);
  const auto expected = GetRegistry().expected.find(&name);
  const bool is_pending = expected != GetRegistry().expected.end() &&
                          !expected->second->has_definition();
  Entry* entry = name.entry.load();
  return entry == nullptr && is_pending ? expected->second : entry;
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
