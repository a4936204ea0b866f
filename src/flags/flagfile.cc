#include "flags/flagfile.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "base/read_file.h"
#include "base/variables.h"
#include "base/warnings.h"
#include "core/lookup.h"
#include "files/flagfile_loader.h"
#include "files/formats/readers.h"
#include "flags/gflags_hooks.h"
#include "value/format.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN
namespace {

constexpr size_t kDeepestFlagfile = 32;
constexpr size_t kLongestPlace = 300;  // Each flag keeps a copy.
constexpr size_t kMostFlagfiles = 1000;
constexpr size_t kMostFlags = 100'000;

// Tells which lines of one flagfile gflags would skip. Programs that share a
// file rely on that.
class GflagsFilter {
 public:
  GflagsFilter(const GflagsHooks& gflags, const char* program)
      : gflags_(gflags), program_(program) {}

  bool Skips(std::string_view line) {
    const bool were_names = std::exchange(is_in_names_, line[0] != '-');
    if (is_in_names_) {
      applies_ =
          (were_names && applies_) || gflags_.names_program(line, program_);
      return true;
    }
    if (!applies_) return true;
    const FlagArity arity = ArityOfArgument(Trim(line));
    const size_t equals = line.find('=');
    if (arity != FlagArity::kNotAFlag)
      return arity == FlagArity::kValue && equals == std::string_view::npos;
    std::string_view name = SkipAnyDashes(Trim(line.substr(0, equals)));
    return !gflags_.has_flag(name) &&
           !(ConsumePrefix(name, "no") && gflags_.has_flag(name));
  }

 private:
  const GflagsHooks& gflags_;
  const char* const program_;
  bool is_in_names_ = false;
  bool applies_ = true;
};

}  // namespace

bool NamesMoreFlags(const Token& token) {
  return token.is == Token::Is::kKnownFlag &&
         (token.name == kFlagfileFlag || token.name == "fromenv" ||
          token.name == "tryfromenv");
}

bool GivesValue(const Token& token) {
  return token.is == Token::Is::kKnownFlag && !NamesMoreFlags(token);
}

CommandLine::CommandLine(absl::Span<const char* const> arguments, Line line,
                         const char* program)
    : line_(line), program_(program) {
  std::vector<Token> tokens = ScanArguments(arguments, line);
  if (absl::c_any_of(tokens, &NamesMoreFlags)) {
    Add(std::move(tokens));
  } else {
    tokens_ = std::move(tokens);
  }
}

void CommandLine::Add(std::vector<Token> tokens) {
  for (Token& token : tokens) {
    if (!NamesMoreFlags(token) || !token.error.ok() || token.text.empty()) {
      tokens_.push_back(std::move(token));
      continue;
    }
    tokens_.push_back(token);
    const absl::Status exposed = CheckNoSecretInside(token.name, token.text);
    if (!exposed.ok()) {
      Unreadable(AtPlace(token.place, exposed));
      continue;
    }
    for (const absl::string_view item :
         absl::StrSplit(ToAbsl(token.text), ',')) {
      if (given_up_) break;
      if (token.name == kFlagfileFlag) {
        AddFlagfile(token, std::string(item));
      } else {
        AddVariable(token, ToStd(item));
      }
    }
  }
}

void CommandLine::AddPlaced(Arguments& arguments) {
  std::vector<Token> for_all;
  std::vector<Token> in_sections;
  for (Token& token : ScanArguments(arguments.texts, line_)) {
    const auto index =
        static_cast<size_t>(token.argument - arguments.texts.data());
    token.place = std::move(arguments.places[index]);
    (index < arguments.first_in_section ? for_all : in_sections)
        .push_back(std::move(token));
  }
  Add(std::move(for_all));
  const auto first = static_cast<ptrdiff_t>(tokens_.size());
  Add(std::move(in_sections));
  const auto taken =
      std::find_if(tokens_.begin() + first, tokens_.end(), &GivesValue);
  if (taken == tokens_.end()) return;
  errors_.Add(InvalidArgument(
      Cat(Printable(taken->place), ": --", taken->name,
          " may be for some programs only, since gflags reads an earlier line "
          "as a program's name; move the flag above that line, or give each "
          "program a flagfile of its own")));
}

void CommandLine::Unreadable(const absl::Status& error) {
  line_ == Line::kShared ? WarnUnlessOk(error) : errors_.Add(error);
}

bool CommandLine::Spend(size_t files, size_t bytes, size_t flags) {
  files_ += files;
  bytes_ += bytes;
  flags_ += flags;
  if (!given_up_ && (files_ > kMostFlagfiles || bytes_ > kMaxFileBytes ||
                     flags_ > kMostFlags)) {
    given_up_ = true;
    errors_.Add(InvalidArgument(Cat(
        "the flagfiles together pass the limit of ", kMostFlagfiles, " files, ",
        kMaxFileBytes >> 20U, " MiB or ", kMostFlags, " flags")));
  }
  return !given_up_;
}

absl::StatusOr<std::string> CommandLine::ReadFlagfile(
    const std::string& path, const os::FileInfo& file) {
  if (!os::AbseilCanHandle(path)) abseil_reads_alike_ = false;
  if (file.is == os::FileInfo::Is::kStream && path != os::kNullDevice) {
    abseil_reads_alike_ = false;
    if (line_ == Line::kShared) {
      return FailedPrecondition(
          "it is a pipe or device, so it is left to the next parser");
    }
  }
  absl::StatusOr<std::string> text = ReadFile(path, kMaxFileBytes);
  if (!text.ok()) return text;
  const absl::StatusOr<std::string_view> plain = AsBytes(*text);
  if (!plain.ok()) return plain.status();
  // On Windows, Abseil would stop reading at Ctrl-Z.
  if (plain->size() < text->size() ||
      plain->find_first_of("\r\x1a") != std::string_view::npos)
    abseil_reads_alike_ = false;
  return std::string(*plain);
}

void CommandLine::AddFlagfile(const Token& from, const std::string& path) {
  const std::string subject =
      Cat("flagfile ", Printable(Shorten(path, kMessageBytes)));
  const os::FileInfo file = os::Stat(path, os::AtLink::kFollow);
  const auto same = absl::c_find_if(open_, [&](const os::FileInfo& outer) {
    return file.inode != 0 && file.inode == outer.inode &&
           file.device == outer.device;
  });
  if (same != open_.end() || open_.size() == kDeepestFlagfile) {
    given_up_ = true;
    return errors_.Add(AtPlace(
        from.place,
        InvalidArgument(same != open_.end()
                            ? Cat(subject, " includes itself")
                            : Cat(subject,
                                  " is nested deeper than the limit of ",
                                  kDeepestFlagfile, " files"))));
  }
  if (!Spend(/*files=*/1, 0, 0)) return;
  const absl::StatusOr<std::string> contents = ReadFlagfile(path, file);
  if (!contents.ok()) {
    return Unreadable(AtPlace(
        from.place, About(Cat("cannot read ", subject), contents.status())));
  }

  Arguments& arguments = arguments_.emplace_back();
  const std::string_view text = *contents;
  if (!Spend(0, text.size(), 0)) return;
  const std::string name = Shorten(path, kLongestPlace);
  std::optional<GflagsFilter> filter;
  if (const GflagsHooks* gflags = gflags_hooks.load();
      gflags && line_ == Line::kOwn) {
    filter.emplace(*gflags, program_);
    abseil_reads_alike_ = false;
  }
  const size_t stray =
      ReadFlagfileLines(text, [&](std::string_view line, size_t number) {
        if (!Spend(0, 0, /*flags=*/1)) return false;
        if (filter && filter->Skips(line)) return true;
        items_ += CountSeparators(line);
        given_up_ = items_ > kMostLargeItems;
        given_up_ ? errors_.Add(About(subject, TooManyItems()))
                  : AddLine(line, Cat(name, ":", number), arguments);
        return !given_up_;
      });
  if (stray != 0) {
    return errors_.Add(
        InvalidArgument(Cat(Printable(name), ":", stray, ": ", kStrayReturn)));
  }
  if (given_up_) return;
  open_.push_back(file);
  AddPlaced(arguments);
  open_.pop_back();
}

// As in Abseil, a line is one argument. Nobody sees whitespace at its end, so
// that stays only in the value of an ABSL_FLAG, as it always has.
void CommandLine::AddLine(std::string_view text, std::string place,
                          Arguments& out) {
  const size_t equals = text.find('=');
  const std::string_view name = SkipAnyDashes(Trim(text.substr(0, equals)));
  const bool is_option =
      KnobsFlagArity(name) != FlagArity::kNotAFlag && !FindAdopted(name);
  if (!IsUtf8(text) &&
      (is_option || (os::kFilesAreText && line_ == Line::kOwn)))
    return errors_.Add(AtPlace(place, InvalidArgument(Cat("it ", kNotUtf8))));
  if (Trim(text) != text && (equals == std::string_view::npos || is_option ||
                             name == kFlagfileFlag)) {
    text = Trim(text);
    abseil_reads_alike_ = false;
  }
  if (equals != std::string_view::npos && is_option &&
      RunsOn(text.substr(equals + 1))) {
    return errors_.Add(
        AtPlace(place, InvalidArgument(Cat("flag --", name, " ", kRunsOn))));
  }
  if (text[0] == '-' && text != "-" && text != "--") {
    out.texts.push_back(texts_.emplace_back(text).c_str());
    return out.places.push_back(std::move(place));
  }
  // The line may hold a secret, so the message does not repeat it.
  const absl::Status error = InvalidArgument(
      Cat(Printable(place), ": expected --NAME=VALUE, or # before a comment"));
  const bool has_value = equals != std::string_view::npos;
  if (line_ != Line::kShared ||
      (has_value && KnobsFlagArity(name) != FlagArity::kNotAFlag)) {
    errors_.Add(error);
  } else if (!has_value && text[0] != '-') {
    out.first_in_section = std::min(out.first_in_section, out.texts.size());
  }
}

void CommandLine::AddVariable(const Token& from, std::string_view name) {
  const std::string variable = Cat("FLAGS_", name);
  if (name == "fromenv" || name == "tryfromenv") {
    return errors_.Add(AtPlace(
        from.place,
        InvalidArgument(Cat("--", from.name, " cannot name --", name))));
  }
  const std::optional<std::string> text = os::GetVariable(variable);
  if (!text.has_value() && from.name == "fromenv") {
    errors_.Add(
        AtPlace(from.place, NotFound(Cat("--fromenv: the variable ",
                                         QuoteName(variable), " is not set"))));
  }
  if (!text.has_value() || !Spend(0, text->size(), /*flags=*/1)) return;
  if (!os::AbseilCanHandle(*text)) abseil_reads_alike_ = false;
  const std::string& argument =
      texts_.emplace_back(Cat("--", name, "=", *text));
  AddPlaced(arguments_.emplace_back(Arguments{{argument.c_str()}, {variable}}));
}

KNOBS_INTERNAL_END
