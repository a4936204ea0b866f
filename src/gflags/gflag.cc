#include "gflags/gflag.h"

#include <gflags/gflags.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "base/libraries.h"
#include "base/locks.h"
#include "base/text.h"
#include "value/format.h"
#include "value/item.h"
#include "value/number.h"

KNOBS_INTERNAL_BEGIN
namespace {

constexpr FlagLibrary kGflags = {
    "gflag", "SetCommandLineOption or an assignment",
    /*is_abseil=*/false, []() -> std::shared_ptr<void> {
      return std::make_shared<gflags::FlagSaver>();
    }};

bool IsGflagsOwn(const std::string& name) {
  return IsOneOf(
      name, {"flagfile", "fromenv", "tryfromenv", "undefok", "help", "helpfull",
             "helpmatch", "helpon", "helppackage", "helpshort", "helpxml",
             "version", "tab_completion_columns", "tab_completion_word"});
}

template <typename T>
class Gflag final : public ForeignFlag {
 public:
  explicit Gflag(gflags::CommandLineFlagInfo&& info)
      : name_(std::move(info.name)),
        file_(std::move(info.filename)),
        help_(std::move(info.description)),
        default_(std::move(info.default_value)),
        storage_(static_cast<T*>(const_cast<void*>(info.flag_ptr))),
        had_default_(info.is_default),
        is_default_(info.is_default),
        has_validator_(info.has_validator_fn) {}

  const FlagLibrary& library() const override { return kGflags; }
  std::string_view name() const override { return name_; }
  std::string file() const override { return file_; }
  const Type& type() const override { return kType<T>; }

  std::optional<std::string> help() const override {
    if (help_ == GFLAGS_NAMESPACE::kStrippedFlagHelp) return std::nullopt;
    return help_;
  }

  // gflags does not say who set a flag, so this counts any write in its parse.
  bool given() const override {
    return HasParsed() && had_default_ && !is_default();
  }

  bool was_set() const override { return !had_default_; }

  bool is_default() const override {
    Refresh();
    return is_default_;
  }

  bool has_validator() const override {
    Refresh();
    return has_validator_;
  }

  bool has_unchecked_default() const override {
    return has_validator_ && !HasParsed();
  }

  Value Default() const override {
    if (had_default_) return Encode(*storage_);
    if constexpr (std::is_same_v<T, double>) {
      return Encode(
          std::strtod(default_.c_str(), nullptr));  // In gflags' locale.
    }
    return *ParseItem({&type()}, default_);
  }

  Value Read() const override {
    if constexpr (std::is_same_v<T, std::string>) {
      std::string text;
      if (MayCallFlagLibrary() &&
          gflags::GetCommandLineOption(name_.c_str(), &text))
        return Value(text);
    }
    return Encode(*storage_);
  }

  // gflags reads all else as knobs does.
  std::optional<Value> Parse(std::string_view text) const override {
    if constexpr (kIsInteger<T>) {
      T number = 0;
      if (absl::SimpleAtoi(ToAbsl(text), &number)) return Encode(number);
    } else if constexpr (std::is_same_v<T, double>) {
      if (const auto number = ParseFloat<double>(text)) return Encode(*number);
    }
    return std::nullopt;
  }

  bool TrySet(const Value& value, bool as_default) const override {
    std::string text = ToText({&type()}, value);
    if constexpr (std::is_same_v<T, double>) {
      std::array<char, 32> digits{};
      std::snprintf(digits.data(), digits.size(), "%.17g",
                    Decode<double>(value));
      text = digits.data();
    }
    const FlagLibraryScope scope;
    return text.find('\0') == std::string::npos &&
           !gflags::SetCommandLineOptionWithMode(name_.c_str(), text.c_str(),
                                                 as_default
                                                     ? gflags::SET_FLAGS_DEFAULT
                                                     : gflags::SET_FLAGS_VALUE)
                .empty();
  }

  // The validator may refuse what the flag had before, such as its default.
  bool Write(const Value& value, bool /*is_secret*/) const override {
    if (!TrySet(value, /*as_default=*/false)) *storage_ = Decode<T>(value);
    return true;
  }

 private:
  static bool HasParsed() { return !gflags::GetArgvs().empty(); }

  void Refresh() const {
    gflags::CommandLineFlagInfo info;
    if (!MayCallFlagLibrary() ||
        !gflags::GetCommandLineFlagInfo(name_.c_str(), &info))
      return;
    is_default_ = info.is_default;
    has_validator_ = info.has_validator_fn;
  }

  const std::string name_;
  const std::string file_;
  const std::string help_;
  const std::string default_;
  T* const storage_;
  const bool had_default_;  // When it was adopted.

  // What gflags last said.
  mutable std::atomic<bool> is_default_;
  mutable std::atomic<bool> has_validator_;
};

std::unique_ptr<const ForeignFlag> Adapt(gflags::CommandLineFlagInfo&& info) {
  const std::string type = info.type;
  if (type == "bool") return std::make_unique<Gflag<bool>>(std::move(info));
  if (type == "int32") return std::make_unique<Gflag<int32_t>>(std::move(info));
  if (type == "uint32")
    return std::make_unique<Gflag<uint32_t>>(std::move(info));
  if (type == "int64") return std::make_unique<Gflag<int64_t>>(std::move(info));
  if (type == "uint64")
    return std::make_unique<Gflag<uint64_t>>(std::move(info));
  if (type == "double") return std::make_unique<Gflag<double>>(std::move(info));
  return std::make_unique<Gflag<std::string>>(std::move(info));
}

}  // namespace

ForeignFlags ProgramGflags(bool (*is_mirror)(const std::string& name)) {
  std::vector<gflags::CommandLineFlagInfo> all;
  gflags::GetAllFlags(&all);
  ForeignFlags flags;
  for (gflags::CommandLineFlagInfo& info : all) {
    if (IsGflagsOwn(info.name) || is_mirror(info.name)) continue;
    KeepLoaded(info.flag_ptr);
    flags.push_back(Adapt(std::move(info)));
  }
  return flags;
}

bool GflagsHas(std::string_view name) {
  std::string text;
  return gflags::GetCommandLineOption(std::string(name).c_str(), &text);
}

KNOBS_INTERNAL_END
