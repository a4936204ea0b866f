#include "files/file_loader.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/errors.h"
#include "base/read_file.h"
#include "core/keys.h"
#include "core/naming.h"
#include "files/env_loader.h"
#include "files/flagfile_loader.h"
#include "files/formats/readers.h"
#include "files/tree_loader.h"
#include "value/type.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN
namespace {

// These take many times a file's size in memory. The time that toml++ takes
// also grows with the square of the number of tables.
constexpr size_t kMaxYamlBytes = size_t{4} << 20U;
constexpr size_t kMaxTomlBytes = size_t{1} << 20U;
constexpr size_t kMaxIniBytes = size_t{1} << 20U;

absl::Status LeftOut(const char* format) {
  return Error(absl::StatusCode::kUnimplemented,
               Cat("this program cannot read ", format,
                   ", because knobs was built without that part; use JSON"));
}

// For the formats that have nested keys.
absl::StatusOr<Value> ReadTree(Format format, std::string_view text) {
  if (format == Format::kYaml) {
    if (text.size() > kMaxYamlBytes) return TooLarge(kMaxYamlBytes);
    if constexpr (KNOBS_WITH_YAML != 0) return ReadYaml(text);
    return LeftOut("YAML");
  }
  if (format == Format::kToml) {
    if (text.size() > kMaxTomlBytes) return TooLarge(kMaxTomlBytes);
    if constexpr (KNOBS_WITH_TOML != 0) return ReadToml(text);
    return LeftOut("TOML");
  }
  if (format == Format::kIni) {
    if (text.size() > kMaxIniBytes) return TooLarge(kMaxIniBytes);
    if constexpr (KNOBS_WITH_INI != 0) return ReadIni(text);
    return LeftOut("INI");
  }
  absl::StatusOr<Value> root = ReadJson(text);
  if (!root.ok() || root->kind == Kind::kMap) return root;
  return ErrorAt(static_cast<size_t>(root->line),
                 "expected a JSON object of names and values");
}

// Text that is copied from a web page may have this character, which nobody
// sees.
absl::Status WithSpaceHint(const absl::Status& syntax, std::string_view bytes) {
  const size_t found = bytes.find("\xc2\xa0");
  if (found == std::string_view::npos ||
      !StartsWith(ToStd(syntax.message()), "line "))
    return syntax;
  return Reword(syntax, Cat(syntax.message(), "; line ", LineAt(bytes, found),
                            " has a no-break space, which is not whitespace"));
}

// Loads the values of one source, a file at a time.
class FileLoader {
 public:
  explicit FileLoader(KeyLoader& keys) : keys_(keys) {}

  void Load(const PathContents& contents, std::string_view format) {
    for (const auto& [name, bytes] : contents.files) {
      // No file of a volume is ever half written.
      if (contents.is_volume && Trim(bytes).empty() &&
          (!contents.is_directory || FormatOfFile(name)))
        continue;
      if (contents.is_directory) {
        LoadFromDirectory(name, bytes, contents.is_volume);
      } else {
        LoadAs(format.empty() ? FormatOfFile(name) : FormatNamed(format),
               bytes);
      }
    }
  }

 private:
  void LoadAs(std::optional<Format> format, std::string_view bytes) {
    Errors earlier = keys_.errors();
    absl::Status syntax = Read(format.value_or(Format::kJson), bytes);
    if (syntax.ok()) return;
    if (!format.has_value()) {
      syntax = Reword(syntax, Cat(syntax.message(),
                                  "; if the file is not JSON, name its "
                                  "format, as in --knobs_file=yaml:PATH (",
                                  FormatNames(), ")"));
    }
    // The keys of a malformed file may not be what its writer meant.
    keys_.errors() = std::move(earlier);
    keys_.errors().Add(
        About(keys_.source().ToString(), WithSpaceHint(syntax, bytes)));
  }

  void LoadFromDirectory(const std::string& name, std::string_view bytes,
                         bool is_volume) {
    keys_.MoveTo(std::make_shared<const OriginDetails>(
        OriginDetails{JoinPath(keys_.source().name, name)}));
    if (const std::optional<Format> format = FormatOfFile(name))
      return LoadAs(format, bytes);
    absl::StatusOr<std::string> text = AsOneValue(bytes);
    // Outside a volume, this is how a file looks while it is being written.
    if (bytes.empty() && !is_volume)
      text = InvalidArgument("it is empty; write a newline to give empty text");
    if (text.ok()) return keys_.TakeText({name}, *text);
    // A file that is no option's need not be text.
    const Entry* entry = keys_.Find(name);
    if (entry == nullptr) return keys_.Unknown({name}, nullptr);
    keys_.Refuse(entry, {}, ToStd(text.status().message()));
  }

  absl::Status Read(Format format, std::string_view bytes) {
    const absl::StatusOr<std::string_view> text = AsBytes(bytes);
    if (!text.ok()) return text.status();
    if (Trim(*text).empty()) {
      return InvalidArgument(Cat("it is empty; write ",
                                 format == Format::kJson ? "{}" : "a comment",
                                 " to set nothing"));
    }
    if (format == Format::kFlags || format == Format::kIni) {
      if (absl::Status status = CheckUtf8(*text); !status.ok()) return status;
    }
    if (format == Format::kFlags) return LoadFlagfile(*text, keys_);
    if (format == Format::kEnv) {
      if (!variables_.has_value()) variables_.emplace(expander_, keys_);
      return variables_->Load(*text);
    }
    const absl::StatusOr<Value> root = ReadTree(format, *text);
    if (root.ok()) LoadTree(*root, format, expander_, keys_);
    return root.status();
  }

  KeyLoader& keys_;
  Expander expander_;
  std::optional<EnvLoader> variables_;
};

}  // namespace

// The source keeps `contents` if it skips a key. What a nested key means
// depends on the types of the options, so an option that comes later may read
// it again.
void LoadContents(const ContentsPtr& contents, const FileState& before,
                  SourceUpdate& update, Proposal& proposal) {
  const HowToLoad& how = before.how;
  absl::Status error = contents->error;
  if (how.optional && absl::IsNotFound(error) && !contents->is_directory) {
    error = absl::OkStatus();
  } else if (contents->is_directory && !how.format.empty()) {
    error = InvalidArgument("it is a directory, which has no one format");
  } else if (before.had_files && contents->files.empty() &&
             !contents->is_volume) {
    // This is how a directory looks when its mount has gone stale.
    error.Update(
        InvalidArgument("it has lost all of its files; leave one with a "
                        "comment to set nothing"));
  }
  proposal.Fail(About(update.source.ToString(), error));
  update.values = {};
  if (!contents->is_stream)
    update.file = {contents->Hash(), how, !contents->files.empty(),
                   contents->links};

  SkippedKeys& skipped = update.values.skipped;
  skipped.read_again = [contents, format = how.format](KeyLoader& keys) {
    FileLoader(keys).Load(*contents, format);
  };
  KeyLoader keys(update.source, how.unknown, update.values, proposal.errors());
  skipped.read_again(keys);
  if (skipped.empty()) skipped.read_again = nullptr;
}

KNOBS_INTERNAL_END
