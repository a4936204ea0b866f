// Abseil calls a flag's virtuals under its own lock, so nothing here may call
// Abseil's registry under ours.

#include "flags/abseil_bridge.h"

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/flags/commandlineflag.h"
#include "absl/flags/internal/flag.h"
#include "absl/flags/internal/registry.h"
#include "absl/flags/internal/usage.h"
#include "absl/flags/parse.h"
#include "absl/flags/reflection.h"
#include "absl/flags/usage_config.h"
#include "absl/strings/str_split.h"
#include "flags/help.h"
#include "flags/registration.h"
#include "registry/hook.h"
#include "registry/registry.h"
#include "registry/resolve.h"
#include "value/text.h"
#include "value/type.h"
#include "value/value_text.h"

namespace knobs::internal {
namespace {

namespace abseil = absl::flags_internal;

constexpr std::string_view kBuiltinFile = "knobs";

// Set while knobs::ParseCommandLine collects this thread's flags.
constinit thread_local GivenFlags* collector = nullptr;

// A type that reflection can name. Any other option is a string of its text.
struct Reflected {
  template <typename T>
  static constexpr Reflected Of() {
    return {&kType<T>, &abseil::FlagOps<T>, [](const Value& value, void* out) {
              new (out) T(Decode<T>(value));
            }};
  }

  const Type* type;
  abseil::FlagOpFn ops;
  void (*construct)(const Value& value, void* out);
};

template <typename... T>
constexpr auto kReflected = std::array{
    Reflected::Of<T>()..., Reflected::Of<std::optional<T>>()...,
    Reflected::Of<absl::Duration>(), Reflected::Of<std::vector<std::string>>()};

// A secret bool stays a bool, or "--name" would take the next argument.
const Reflected* FindReflected(const Entry* entry) {
  if (entry == nullptr || (entry->domain().secret && !IsBool(*entry->type))) {
    return nullptr;
  }
  for (const Reflected& reflected :
       kReflected<bool, int32_t, uint32_t, int64_t, uint64_t, float, double,
                  std::string>) {
    if (SameType(*reflected.type, *entry->type)) return &reflected;
  }
  return nullptr;
}

// What an absl::FlagSaver keeps of one option.
struct SavedState : abseil::FlagStateInterface {
  explicit SavedState(Entry& saved) : entry(saved), state(saved.state) {}

  void PutBack() const {
    RegistryLock lock;
    if (!entry.retired && entry.state.ChangedSince(state)) {
      Install({{&entry, entry.state.Rewound(state)}}, lock);
    }
  }

  Entry& entry;
  State state;
};

// `Restore` is const before Abseil 20260107 and && from then on.
template <typename Base>
struct Restorer final : Base {
  using Base::Base;
  void Restore() && override { this->PutBack(); }
};
template <typename Base>
  requires requires(const Base& base) { base.Restore(); }
struct Restorer<Base> final : Base {
  using Base::Base;
  void Restore() const override { this->PutBack(); }
};

// An option's name or alias, or a built-in flag. It keeps no value, and like
// all of Abseil's flags it is never destroyed.
class Flag final : public absl::CommandLineFlag {
 public:
  // Abseil's lock orders this too, but TSan cannot see into a packaged Abseil.
  explicit Flag(const internal::Name& name) { name_.store(&name); }

  absl::string_view Name() const override { return name(); }

  bool IsRetired() const override {
    return entry() == nullptr && FindBuiltinFlag(name()) == nullptr;
  }

  std::string Filename() const override {
    const Entry* option = entry();
    if (option == nullptr) return std::string(kBuiltinFile);
    return abseil::GetUsageConfig().normalize_filename(
        option->definition.site.file);
  }

  std::string Help() const override {
    if (const BuiltinFlag* flag = FindBuiltinFlag(name()))
      return HelpFor(*flag);
    const Entry* option = entry();
    return option == nullptr ? "" : HelpFor(*option, name());
  }

  std::string DefaultValue() const override {
    const Entry* option = entry();
    return option == nullptr ? "" : Show(*option, option->default_box);
  }

  std::string CurrentValue() const override {
    Entry* option = entry();
    return option == nullptr ? "" : Show(*option, Peek(*option).box);
  }

 private:
  const std::string& name() const { return name_.load()->text; }
  Entry* entry() const { return name_.load()->entry.load(); }

  static std::string Show(const Entry& option, const BoxPtr& box) {
    if (box == nullptr) return "<error>";
    const std::string text = PublicText(option.domain(), box->value);
    const bool for_help = abseil::GetFlagsHelpMode() != abseil::HelpMode::kNone;
    return for_help ? Printable(text) : text;
  }

  bool ParseFrom(absl::string_view text, abseil::FlagSettingMode /*mode*/,
                 abseil::ValueSource source, std::string& error) override {
    if (IsRetired()) return false;
    const bool parsing = source == abseil::kCommandLine;
    if (parsing && collector != nullptr) {
      collector->Give(name(), ToStd(text));
      return true;
    }
    const absl::Status status = GiveNow(name(), ToStd(text), !parsing);
    if (!status.ok()) error = std::string(status.message());
    return status.ok();
  }

  abseil::FlagFastTypeId TypeId() const override {
    const Reflected* reflected = FindReflected(entry());
    return abseil::FastTypeId(
        reflected != nullptr ? reflected->ops : &abseil::FlagOps<std::string>);
  }

  void Read(void* out) const override {
    Entry* option = entry();
    if (const Reflected* reflected = FindReflected(option)) {
      reflected->construct(
          option->domain().secret ? Encode(false) : ReadBox(*option)->value,
          out);
    } else if (option != nullptr && !option->domain().secret) {
      new (out) std::string(ToText(option->domain(), ReadBox(*option)->value));
    } else {
      new (out) std::string(option == nullptr ? "" : kSecretText);
    }
  }

  std::unique_ptr<abseil::FlagStateInterface> SaveState() override {
    Entry* option = entry();
    if (option == nullptr || option->name != name()) return nullptr;
    const RegistryLock lock;
    return std::make_unique<Restorer<SavedState>>(*option);
  }

  bool IsSpecifiedOnCommandLine() const override {
    const Entry* option = entry();
    const RegistryLock lock;
    return option != nullptr && option->state.Find(Source::kFlag) != nullptr;
  }

  bool ValidateInputValue(absl::string_view text) const override {
    const Entry* option = entry();
    return option == nullptr ||
           AcceptAndCheck(*option, Input::Text(ToStd(text)), {}).ok();
  }

  void CheckDefaultValueParsingRoundtrip() const override {}

  std::atomic<const internal::Name*> name_;
};

std::set<std::string> FilesWithOptions() {
  const absl::FlagsUsageConfig config = abseil::GetUsageConfig();
  std::set<std::string> files = {std::string(kBuiltinFile)};
  for (const Entry* entry : AllEntries()) {
    files.insert(config.normalize_filename(entry->definition.site.file));
  }
  return files;
}

}  // namespace

void AddAbseilFlag(const Name& name) {
  static auto* const flags = new std::deque<Flag>;
  abseil::RegisterCommandLineFlag(flags->emplace_back(name), nullptr);
}

Takes AbseilFlagTakes(std::string_view name) {
  const absl::CommandLineFlag* flag = absl::FindCommandLineFlag(ToAbsl(name));
  if (flag == nullptr) return Takes::kNotAFlag;
  return flag->IsOfType<bool>() ? Takes::kNoValue : Takes::kValue;
}

std::vector<char*> ParseWithAbseil(std::vector<char*> argv, GivenFlags& given) {
  const absl::FlagsUsageConfig programs = abseil::GetUsageConfig();
  absl::FlagsUsageConfig wider = programs;
  std::set<std::string> files;
  wider.contains_help_flags = [&](absl::string_view file) {
    if (files.empty()) files = FilesWithOptions();
    return files.contains(std::string(file)) ||
           programs.contains_help_flags(file);
  };
  absl::SetFlagsUsageConfig(wider);
  collector = &given;
  const absl::Cleanup undo = [&] {
    collector = nullptr;
    absl::SetFlagsUsageConfig(programs);
  };
  return absl::ParseCommandLine(static_cast<int>(argv.size()), argv.data());
}

void ExitWithUsageError(std::string_view message) {
  for (const absl::string_view line : absl::StrSplit(ToAbsl(message), '\n')) {
    abseil::ReportUsageError(line, /*is_fatal=*/true);
  }
  std::exit(1);
}

}  // namespace knobs::internal
