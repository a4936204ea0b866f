// inih tells sections, keys and comments apart. But it cuts a line at 200
// bytes, knows no quotes, and takes any indented line for a continuation. So
// this gives it only the start of each line, and reads the value from the
// whole.

#include <ini.h>

#include <algorithm>
#include <list>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_split.h"
#include "base/text.h"
#include "files/formats/readers.h"

KNOBS_INTERNAL_BEGIN
namespace {

constexpr size_t kLongestSection = 48;  // inih cuts a longer name.

bool IsComment(std::string_view text) {
  return StartsWith(text, ";") || StartsWith(text, "#");
}

Value ValueBeforeComment(std::string_view text) {
  for (size_t at = 1; at < text.size(); ++at) {
    if (!IsComment(text.substr(at)) || !Trim(text.substr(at - 1, 1)).empty())
      continue;
    if (text[at] == ';' || Trim(text.substr(at + 1, 1)).empty())
      return Value(Trim(text.substr(0, at)));
    return Value::Flaw(
        "a # in it may start a comment; put the value in quotes, or a space "
        "after the #");
  }
  return Value(Trim(text));
}

// `text` is what follows the "=" of a line.
Value ValueOfLine(std::string_view text) {
  const std::string_view value = Trim(text);
  if (StartsWith(value, "\"") || StartsWith(value, "'")) {
    const size_t end = value.find(value[0], 1);
    const std::string_view rest = Trim(value.substr(end + 1));
    if (end != std::string_view::npos && (rest.empty() || IsComment(rest))) {
      Value quoted(value.substr(1, end - 1));
      if (value[0] == '\'') quoted.mark = Mark::kLiteral;
      return quoted;
    }
  }
  Value bare = ValueBeforeComment(text);
  return HasNoBreakSpaceAround(bare.text)
             ? Value::Flaw(Cat("it ", kNoBreakSpace))
             : bare;
}

struct Section {
  Section& Child(std::string_view name, int first_line) {
    Section*& child = by_name[std::string(name)];
    if (child == nullptr) {
      child = &children.emplace_back(Section{std::string(name)});
      child->members.line = first_line;
    }
    return *child;
  }

  Value Finish() {
    for (Section& child : children) members.Append(child.Finish(), child.key);
    return std::move(members);
  }

  std::string key;
  Value members = Value::Map();
  std::list<Section> children{};
  std::map<std::string, Section*> by_name{};
};

class IniReader {
 public:
  explicit IniReader(std::string_view text) : rest_(text) {}

  absl::StatusOr<Value> Read() && {
    const auto next = [](char* buffer, int size, void* self) {
      return static_cast<IniReader*>(self)->Next(buffer,
                                                 static_cast<size_t>(size));
    };
    const auto add = [](void* self, const char* section, const char* key,
                        const char* /*value*/) {
      if (key != nullptr) static_cast<IniReader*>(self)->Add(section, key);
      return 1;
    };
    const int bad_line = ini_parse_stream(next, this, add, this);
    if (bad_line != 0) {
      return ErrorAt(static_cast<size_t>(std::max(bad_line, 1)),
                     "not valid INI: expected [section], key = value or a "
                     "comment");
    }
    if (!error_.ok()) return error_;
    EndValue();
    return root_.Finish();
  }

 private:
  // Gives inih the next line, or a blank one in place of a continuation.
  char* Next(char* buffer, size_t size) {
    if (rest_.empty()) return nullptr;
    const std::string_view whole = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(whole.size() + 1, rest_.size()));
    ++number_;
    line_ = Trim(whole);
    indent_ = whole.find_first_not_of(" \t");
    std::string head(line_.substr(0, size - 4));
    if (line_.find_first_of(std::string_view("\r\0", 2)) !=
        std::string_view::npos)
      error_.Update(ErrorAt(number_,
                            "it has a NUL byte or a stray carriage return; "
                            "save the file as text, with LF or CRLF"));
    if (line_.empty() || IsComment(line_)) {
      head.clear();
    } else if (section_ != nullptr && indent_ > key_indent_) {
      Continue();
      head.clear();
    } else {
      EndValue();
      const size_t end = head.find(']');
      if (head[0] == '[' && end != std::string::npos) AddSection(end);
      // A key with no value is a switch, as in MySQL's files.
      const std::string before_comment = ValueBeforeComment(line_).text;
      is_switch_ =
          std::all_of(before_comment.begin(), before_comment.end(), IsInKey);
      if (is_switch_) head = before_comment.substr(0, size - 4) + "=";
    }
    head += '\n';
    buffer[head.copy(buffer, head.size())] = '\0';
    return buffer;
  }

  // inih does not tell of a section that has no keys.
  void AddSection(size_t end) {
    const std::string_view after = Trim(line_.substr(end + 1));
    if (!after.empty() && !IsComment(after))
      error_.Update(ErrorAt(number_, "text follows a section's name"));
    if (end - 1 > kLongestSection) {
      error_.Update(
          ErrorAt(number_, Cat("a section's name passes the limit of ",
                               kLongestSection, " bytes")));
    }
    if (error_.ok()) SectionAt(line_.substr(1, end - 1));
  }

  Section* SectionAt(std::string_view path) {
    Section* section = &root_;
    for (const absl::string_view name :
         absl::StrSplit(ToAbsl(path), '.', absl::SkipEmpty()))
      section = &section->Child(Trim(ToStd(name)), static_cast<int>(number_));
    return section;
  }

  void Add(const char* path, const char* key) {
    section_ = SectionAt(path);
    key_ = key;
    key_line_ = static_cast<int>(number_);
    key_indent_ = indent_;
    value_ = is_switch_
                 ? Encode(true)
                 : ValueOfLine(line_.substr(line_.find_first_of("=:") + 1));
  }

  // As in Python, a line that is indented more than its key continues the
  // value. But it may as well be a key at the wrong indent.
  void Continue() {
    const auto word = static_cast<size_t>(
        std::find_if_not(line_.begin(), line_.end(), IsInKey) - line_.begin());
    const std::string_view after = Trim(line_.substr(word));
    const Value more = ValueBeforeComment(line_);
    if (value_.kind != Kind::kString || more.kind != Kind::kString ||
        line_[0] == '[' || StartsWith(after, "=") || StartsWith(after, ": ")) {
      error_.Update(ErrorAt(number_,
                            "this line is indented more than the key above, so "
                            "it may continue that value; indent them alike"));
    }
    value_.text += Cat(value_.text.empty() ? "" : "\n", more.text);
  }

  void EndValue() {
    value_.line = key_line_;
    if (section_ != nullptr) section_->members.Append(value_, key_);
    section_ = nullptr;
  }

  std::string_view rest_;
  std::string_view line_;
  size_t number_ = 0;
  size_t indent_ = 0;
  bool is_switch_ = false;
  absl::Status error_;
  Section root_;

  // The last key, while its value may go on.
  Section* section_ = nullptr;
  std::string key_;
  int key_line_ = 0;
  size_t key_indent_ = 0;
  Value value_;
};

}  // namespace

absl::StatusOr<Value> ReadIni(std::string_view text) {
  return IniReader(text).Read();
}

KNOBS_INTERNAL_END
