#include "flags/bridge/program_flag.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/flags/flag.h"
#include "absl/flags/internal/parse.h"
#include "absl/flags/internal/private_handle_accessor.h"
#include "absl/flags/internal/registry.h"
#include "absl/flags/marshalling.h"
#include "absl/flags/reflection.h"
#include "base/errors.h"
#include "base/libraries.h"
#include "core/naming.h"
#include "flags/adopt.h"
#include "knobs/flags.h"
#include "value/type.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN
namespace {

template <typename T>
constexpr Reflected Reflect() {
  return {&kType<T>, &abseil::FlagOps<T>,
          [](const Value& value, void* out) { new (out) T(Decode<T>(value)); },
          [](const void* object) {
            return Encode(*static_cast<const T*>(object));
          }};
}

template <typename... T>
constexpr auto ReflectEach() {
  return std::array{Reflect<T>()..., Reflect<std::optional<T>>()...,
                    Reflect<std::vector<std::string>>()};
}

constexpr auto kReflected =
    ReflectEach<bool, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t,
                float, double, std::string, absl::Duration, Bytes>();

using Accessor = abseil::PrivateHandleAccessor;

struct BareText {
  std::string text;
  std::shared_ptr<abseil::FlagStateInterface> saved{};
};
bool AbslParseFlag(absl::string_view text, BareText* out,
                   std::string* /*error*/) {
  *out = {std::string(text)};
  return true;
}
std::string AbslUnparseFlag(const BareText& bare) { return bare.text; }

constexpr ItemType kBareTextItem = [] {
  ItemType item = kItemType<BareText>;
  item.signature = "[T = text]";
  item.is_bare_text = true;
  return item;
}();
constexpr Type kBareText = {&kBareTextItem, Container::kNone, false,
                            kType<BareText>.create, kType<BareText>.destroy};

Value ToValue(const BareText& bare) {
  Value value(kBareTextItem, &bare);
  value.text = bare.text;
  return value;
}

// An ABSL_FLAG is a FlagImpl, as --flagfile is.
bool IsFlagImpl(const absl::CommandLineFlag& flag) {
  return SameClass(flag, absl::GetFlagReflectionHandle(FLAGS_flagfile));
}

using Object = std::unique_ptr<void, abseil::DynValueDeleter>;

Object ReadObject(const absl::CommandLineFlag& flag,
                  const Reflected& reflected) {
  void* storage = abseil::Alloc(reflected.ops);
  // A plain pointer would make clang try the templates named Read with void,
  // which is an error.
  static_cast<const abseil::FlagImpl&>(flag).Read(std::ref(storage));
  return {storage, abseil::DynValueDeleter(reflected.ops)};
}

// The flag may hold what no option could, such as a negative size.
Value ToValue(const Object& object, const Reflected& reflected) {
  const Value value = reflected.encode(object.get());
  return Validate({reflected.type}, Input::Of(value)).value_or(value);
}

constexpr FlagLibrary kAbseil = {"ABSL_FLAG", "absl::SetFlag",
                                 /*is_abseil=*/true};

}  // namespace

const Reflected* FindReflected(const Type& type) {
  // Addresses are quicker to compare, but a library may have its own copy.
  for (const Reflected& reflected : kReflected) {
    if (reflected.type == &type) return &reflected;
  }
  for (const Reflected& reflected : kReflected) {
    if (SameType(*reflected.type, type)) return &reflected;
  }
  return nullptr;
}

std::vector<std::string_view> AbseilFlagNames() {
  std::vector<std::string_view> names;
  abseil::ForEachFlag([&](const absl::CommandLineFlag& flag) {
    names.push_back(ToStd(flag.Name()));
  });
  return names;
}

ProgramFlag::ProgramFlag(absl::CommandLineFlag& flag) : flag_(&flag) {
  const auto id = Accessor::TypeId(flag);
  for (const Reflected& reflected : kReflected) {
    if (abseil::FastTypeId(reflected.ops) != id) continue;
    reflected_ = &reflected;
    break;
  }
}

// absl::GetAllFlags returns a hash table, whose layout changes under
// sanitizers.
std::vector<ProgramFlag> ProgramFlag::All() {
  std::vector<ProgramFlag> flags;
  abseil::ForEachFlag([&](absl::CommandLineFlag& flag) {
    if (IsFlagImpl(flag)) flags.push_back(ProgramFlag(flag));
  });
  std::sort(flags.begin(), flags.end(),
            [](const auto& a, const auto& b) { return a.name() < b.name(); });
  return flags;
}

std::optional<ProgramFlag> ProgramFlag::Find(std::string_view name) {
  absl::CommandLineFlag* flag = absl::FindCommandLineFlag(ToAbsl(name));
  if (flag == nullptr || !IsFlagImpl(*flag)) return std::nullopt;
  return ProgramFlag(*flag);
}

const FlagLibrary& ProgramFlag::library() const { return kAbseil; }

std::optional<std::string> ProgramFlag::help() const {
  if (help_is_stripped()) return std::nullopt;
  return flag_->Help();
}

const Type& ProgramFlag::type() const {
  return is_bare_text() ? kBareText : *reflected_->type;
}

bool ProgramFlag::is_abseils_own() const {
  return IsAbseilsName(name()) ||
         EndsWith(flag_->Filename(), "absl/log/flags.cc");
}

bool ProgramFlag::help_is_stripped() const {
  return flag_->Help() == abseil::kStrippedFlagHelp;
}

bool ProgramFlag::given() const {
  return Accessor::IsSpecifiedOnCommandLine(*flag_);
}

// Abseil tells a default only as text, which may not carry all of it.
Value ProgramFlag::Default() const {
  const std::string text = flag_->DefaultValue();
  return text == flag_->CurrentValue() ? Save() : Parse(text).value_or(Save());
}

Value ProgramFlag::Read() const {
  return is_bare_text() ? ToValue({flag_->CurrentValue()})
                        : ToValue(ReadObject(*flag_, *reflected_), *reflected_);
}

Value ProgramFlag::Save() const {
  return is_bare_text()
             ? ToValue({flag_->CurrentValue(), Accessor::SaveState(*flag_)})
             : Read();
}

bool ProgramFlag::IsSaved(const Value& bare_text) const {
  return Decode<BareText>(bare_text).saved != nullptr;
}

std::optional<Value> ProgramFlag::Parse(std::string_view text) const {
  if (is_bare_text()) return ToValue({std::string(text)});
  const Object object = ReadObject(*flag_, *reflected_);
  std::string error;
  if (!abseil::Parse(reflected_->ops, ToAbsl(text), object.get(), &error))
    return std::nullopt;
  return ToValue(object, *reflected_);
}

absl::Status ProgramFlag::Check(std::string_view text) const {
  if (Accessor::ValidateInputValue(*flag_, ToAbsl(text)))
    return absl::OkStatus();
  // Only an attempt to set the flag gives the reason. It fails, and so changes
  // nothing.
  std::string error;
  flag_->ParseFrom(ToAbsl(text), &error);
  std::string_view reason = error;
  ConsumePrefix(reason, Cat("Illegal value '", text, "' specified for flag '",
                            name(), "'"));
  ConsumePrefix(reason, "; ");
  return InvalidArgument(reason);
}

bool ProgramFlag::Write(const Value& value, bool is_secret) const {
  if (!is_bare_text()) {
    void* storage = abseil::Alloc(reflected_->ops);
    reflected_->construct(value, storage);
    const Object object(storage, abseil::DynValueDeleter(reflected_->ops));
    static_cast<abseil::FlagImpl*>(flag_)->Write(storage);
    return true;
  }
  if (IsSaved(value) && !is_secret) {
    std::move(*Decode<BareText>(value).saved).Restore();
    return true;
  }
  std::string error;
  return flag_->ParseFrom(value.text, &error);
}

KNOBS_INTERNAL_END

absl::Status knobs::AdoptAbslFlags(const AdoptOptions& options) {
  internal::ForeignFlags flags;
  for (const internal::ProgramFlag& flag : internal::ProgramFlag::All()) {
    if (flag.is_abseils_own()) continue;
    internal::KeepLoaded(&flag.handle());
    flags.push_back(std::make_unique<internal::ProgramFlag>(flag));
  }
  return AdoptFlags(std::move(flags), options);
}
