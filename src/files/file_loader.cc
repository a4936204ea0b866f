#include "files/file_loader.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "base/errors.h"
#include "base/read_file.h"
#include "core/evaluation.h"
#include "core/keys.h"
#include "core/lookup.h"
#include "core/naming.h"
#include "core/secrets.h"
#include "files/env_loader.h"
#include "files/formats/readers.h"
#include "value/number.h"
#include "value/type.h"
#include "value/validate.h"

KNOBS_INTERNAL_BEGIN
namespace {

// These two are read into trees, which take many times the file's size. The
// time that toml++ takes also grows with the square of the number of tables.
constexpr size_t kMaxYamlBytes = size_t{4} << 20U;
constexpr size_t kMaxTomlBytes = size_t{1} << 20U;

absl::Status LeftOut(const char* format) {
  return Error(absl::StatusCode::kUnimplemented,
               Cat("this program cannot read ", format,
                   ", because knobs was built without that part; use JSON"));
}

// For any format but kEnv.
absl::Status ReadTree(Format format, std::string_view text, TreeSink& sink) {
  if (format == Format::kYaml) {
    if (text.size() > kMaxYamlBytes) return TooLarge(kMaxYamlBytes);
    if constexpr (KNOBS_WITH_YAML != 0) return ReadYaml(text, sink);
    return LeftOut("YAML");
  }
  if (format == Format::kToml) {
    if (text.size() > kMaxTomlBytes) return TooLarge(kMaxTomlBytes);
    if constexpr (KNOBS_WITH_TOML != 0) return ReadToml(text, sink);
    return LeftOut("TOML");
  }
  return ReadJson(text, sink);
}

// Below a longer path that leads to no option, keys are not looked at one by
// one. Each would cost a copy of the path.
constexpr size_t kLongestUnknownPath = 256;

constexpr const char* kObjectAsValue =
    "holds a nested object, but the option is no map";
constexpr const char* kNestedObject =
    "holds a nested object, and no item may be one; in TOML, put a map's key "
    "in quotes if it has a dot";
constexpr const char* kHoldsSecret =
    "holds the name and value of a secret; check the indent and the line "
    "breaks, or if you mean it, use a JSON file";
constexpr const char* kNestedList =
    "holds a nested list; no item may be a list or an object";

// True if a file's string is to be parsed, as a flag's text is. Otherwise the
// string is the value itself: its whitespace is kept, and "" is not an empty
// optional.
bool StringIsText(const Domain& domain) {
  const ItemType& item = *domain.type->item;
  if (!domain.spec->choices.empty()) {
    return absl::c_none_of(domain.spec->choices,
                           [](auto& one) { return one.name.empty(); });
  }
  return item.kind != Kind::kString &&
         (item.kind != Kind::kCustom ||
          SameType(item, kItemType<absl::Duration>));
}

Input InputFor(const Domain& domain, const Value& value) {
  if (value.kind == Kind::kString &&
      (HasItems(*domain.type) || StringIsText(domain))) {
    return Input::Text(value.text);
  }
  Input input = Input::Of(value);
  input.strings_are_text = StringIsText(domain);
  return input;
}

// Finds the options among the nested keys of a JSON, YAML or TOML file.
//
// A *section* is a map whose keys continue the key above it.
class TreeLoader final : public TreeSink {
 public:
  // A file that is `exact`, as a dump is, may hold any text.
  TreeLoader(KeyLoader& keys, bool exact) : keys_(keys), exact_(exact) {}

  void Key(std::string_view key, int line) override {
    if (depth_ > 0) {
      item_key_ = key;
      if (MayHideSecret() && IsSecretBeside(key)) Flaw(kHoldsSecret);
      return;
    }
    path_.resize(sections_.empty() ? 0 : sections_.back().path_size);
    if (!sections_.empty()) {
      sections_.back().has_keys = true;
      path_ += '.';
    }
    path_ += key;
    line_ = line;
    flaw_ = nullptr;
    entry_ = keys_.Find(path_);
  }

  void SkippedKey(std::string_view key, int line) override {
    if (keys_.Find(key) != nullptr || keys_.IsSection(key)) {
      keys_.Refuse(keys_.Find(key), {key, line},
                   Cat("such a key only holds anchors; rename it, or write ",
                       Printable(NameOfKey(key))));
    }
  }

  void Scalar(Value value, std::string_view as_float, bool is_folded) override {
    if (MayHideSecret() && HoldsSecret(value.text, is_folded))
      return Flaw(kHoldsSecret);
    if (is_folded && depth_ == 0 && entry_ != nullptr && HasItems(entry_->type))
      return Flaw(
          "has several lines that YAML joins into one; start each item with "
          "\"- \", or write KEY: VALUE");
    if (entry_ != nullptr && entry_->type.item->kind == Kind::kFloat &&
        ParseFloat<double>(as_float).has_value()) {
      value.text = as_float;
    }
    if (depth_ > 0) {
      if (entry_ == nullptr || flaw_ != nullptr) return;
      if (value.kind == Kind::kString && StringIsText(entry_->domain()))
        value.text = std::string(Trim(value.text));
      return value_.Append(value, item_key_);
    }
    // In YAML, a section whose keys are all commented out is null.
    if (entry_ == nullptr && value.kind == Kind::kNull) {
      if (!keys_.IsSection(path_)) Finish();
      return;
    }
    if (entry_ == nullptr) {
      return Finish([exact = exact_, is_folded, kept = std::move(value),
                     number = std::string(as_float)](
                        Entry& /*entry*/, internal::Key key, KeyLoader& keys) {
        TreeLoader tree(keys, exact);
        tree.Key(key.path, key.line);
        tree.Scalar(kept, number, is_folded);
      });
    }
    value_ = std::move(value);
    Finish();
  }

  void Flaw(const char* why) override {
    if (flaw_ == nullptr) flaw_ = why;
    if (depth_ > 0) return;
    if (entry_ == nullptr && keys_.IsSection(path_))
      return keys_.Refuse(entry_, {path_, line_}, Cat("it ", why));
    Finish();
  }

  void Begin(Kind list_or_map) override {
    const bool is_map = list_or_map == Kind::kMap;
    if (depth_ == 0 && is_map &&
        (entry_ == nullptr || entry_->type.container != Container::kMap)) {
      if ((entry_ == nullptr && path_.size() <= kLongestUnknownPath) ||
          keys_.IsSection(path_)) {
        sections_.push_back({path_.size()});
        return;
      }
      flaw_ = kObjectAsValue;
    }
    if (++depth_ == 1) {
      value_ = Value(list_or_map, 0);
    } else {
      Flaw(is_map ? kNestedObject : kNestedList);
    }
  }

  void End() override {
    if (depth_ > 0) {
      if (--depth_ == 0) Finish();
      return;
    }
    if (!sections_.back().has_keys && !keys_.IsSection(path_)) Finish();
    sections_.pop_back();
  }

 private:
  struct Section {
    size_t path_size;
    bool has_keys = false;
  };

  bool MayHideSecret() const {
    return !exact_ && entry_ != nullptr && !entry_->secret();
  }

  // True if `key` would name a secret, were it beside the last key.
  bool IsSecretBeside(std::string_view key) const {
    const size_t section =
        sections_.empty() ? 0 : sections_.back().path_size + 1;
    Entry* entry = FindRegistered(NameOfKey(Cat(path_.substr(0, section), key)),
                                  Case::kAny);
    if (entry != nullptr) EvaluateOnce(*entry);
    return entry != nullptr && entry->secret();
  }

  // A secret's line that is indented too far becomes a part of the text above.
  bool HoldsSecret(std::string_view text, bool is_folded) const {
    const char line_break = is_folded ? ' ' : '\n';
    for (size_t at = 0;
         (at = text.find(line_break, at)) != std::string_view::npos;) {
      const size_t end = text.find_first_of(is_folded ? ": " : ":\n", ++at);
      if (end != std::string_view::npos && text[end] == ':' &&
          IsSecretBeside(Trim(text.substr(at, end - at))))
        return true;
    }
    return GivesSecret(text, Certainty::kSure);
  }

  // Ends the value of the last key.
  void Finish(TakeLater take = nullptr) {
    if (entry_ == nullptr) {
      if (path_.substr(0, path_.find('.')) != "$schema")
        keys_.Unknown({path_, line_}, std::move(take));
    } else if (flaw_ != nullptr) {
      keys_.Refuse(entry_, {path_, line_}, Cat("it ", flaw_));
    } else {
      keys_.Take(*entry_, {path_, line_}, InputFor(entry_->domain(), value_));
    }
  }

  KeyLoader& keys_;
  const bool exact_;
  std::vector<Section> sections_;  // Those that are open.

  // The last key of a section, and what has been read of its value.
  std::string path_;
  int line_ = 0;
  Entry* entry_ = nullptr;
  Value value_;
  const char* flaw_ = nullptr;
  size_t depth_ = 0;  // The number of open lists and maps in the value.
  std::string item_key_;
};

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

  void Load(const PathContents& contents) {
    for (const auto& [name, bytes] : contents.files) {
      // No file of a volume is ever half written.
      if (contents.is_volume && Trim(bytes).empty() &&
          (!contents.is_directory || FormatByName(name)))
        continue;
      if (contents.is_directory) {
        LoadFromDirectory(name, bytes, contents.is_volume);
      } else {
        LoadAs(FormatByName(name).value_or(Format::kJson), bytes);
      }
    }
  }

 private:
  void LoadAs(Format format, std::string_view bytes) {
    Errors earlier = keys_.errors();
    const absl::Status syntax = Read(format, bytes);
    if (syntax.ok()) return;
    // The keys of a malformed file may not be what its writer meant.
    keys_.errors() = std::move(earlier);
    keys_.errors().Add(
        About(keys_.source().ToString(), WithSpaceHint(syntax, bytes)));
  }

  void LoadFromDirectory(const std::string& name, std::string_view bytes,
                         bool is_volume) {
    keys_.MoveTo(std::make_shared<const OriginDetails>(
        OriginDetails{Cat(keys_.source().name, "/", name)}));
    if (const std::optional<Format> format = FormatByName(name))
      return LoadAs(*format, bytes);
    absl::StatusOr<std::string_view> text = AsOneValue(bytes);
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
    const absl::StatusOr<std::string_view> text = AsUtf8(bytes);
    if (!text.ok()) return text.status();
    if (Trim(*text).empty()) {
      return InvalidArgument(Cat("it is empty; write ",
                                 format == Format::kJson ? "{}" : "a comment",
                                 " to set nothing"));
    }
    if (format != Format::kEnv) {
      TreeLoader tree(keys_, /*exact=*/format == Format::kJson);
      return ReadTree(format, *text, tree);
    }
    if (!variables_.has_value()) variables_.emplace(keys_);
    return variables_->Load(*text);
  }

  KeyLoader& keys_;
  std::optional<EnvLoader> variables_;
};

}  // namespace

// The source keeps `contents` if it skips a key. What a nested key means
// depends on the types of the options, so an option that comes later may read
// it again.
void LoadContents(const ContentsPtr& contents, const FileState& before,
                  SourceUpdate& update, Proposal& proposal) {
  absl::Status error = contents->error;
  // This is how a directory looks when its mount has gone stale.
  if (before.had_files && contents->files.empty() && !contents->is_volume)
    error.Update(
        InvalidArgument("it has lost all of its files; leave one with a "
                        "comment to set nothing"));
  proposal.Fail(About(update.source.ToString(), error));
  update.values = {};
  if (!contents->is_stream)
    update.file = {contents->Hash(), before.ignore_unknown,
                   !contents->files.empty(), contents->links};

  SkippedKeys& skipped = update.values.skipped;
  skipped.read_again = [contents](KeyLoader& keys) {
    FileLoader(keys).Load(*contents);
  };
  KeyLoader keys(update.source, before.ignore_unknown, update.values,
                 proposal.errors());
  skipped.read_again(keys);
  if (skipped.empty()) skipped.read_again = nullptr;
}

KNOBS_INTERNAL_END
