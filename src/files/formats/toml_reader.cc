#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "files/formats/readers.h"
#include "files/formats/toml_library.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Returns the offset just past the string or comment that begins at `start`.
size_t EndOfQuoted(std::string_view text, size_t start) {
  const char quote = text[start];
  if (quote == '#') return std::min(text.find('\n', start), text.size());
  const std::string three(3, quote);
  const std::string_view mark =
      text.substr(start, StartsWith(text.substr(start), three) ? 3 : 1);
  size_t at = start + mark.size();
  while (at < text.size() && !StartsWith(text.substr(at), mark)) {
    at += quote == '"' && text[at] == '\\' ? 2U : 1U;
  }
  // A string in three quotes may end with quotes of its own.
  return std::min(mark.size() == 1 ? at + 1 : text.find_first_not_of(quote, at),
                  text.size());
}

// toml++ has no limit on the parts of a dotted key, and a long one overflows
// the stack. For each part, it also searches a list of all tables.
absl::Status CheckDottedKeys(std::string_view text) {
  constexpr size_t kMostTableNames = 100'000;
  size_t dots = 0;
  size_t table_names = 0;
  bool may_be_header = true;  // The line has no "=" or "," so far.
  for (size_t at = 0; at < text.size();) {
    const char c = text[at];
    if (c == '.' && ++dots == kMaxDepth) return TooDeep(LineAt(text, at));
    if (c == '=') table_names += dots;
    if (c == ']' && std::exchange(may_be_header, false))
      table_names += dots + 1;
    if (table_names > kMostTableNames) {
      return ErrorAt(LineAt(text, at),
                     Cat("its keys name tables more than the limit of ",
                         kMostTableNames, " times"));
    }
    if (c == '\n' || c == '=' || c == ',') {
      dots = 0;
      may_be_header = c == '\n';
    }
    at = c == '"' || c == '\'' || c == '#' ? EndOfQuoted(text, at) : at + 1;
  }
  return absl::OkStatus();
}

// Takes out of a message what toml++ quotes from the file. Even a key may be a
// part of a secret map.
std::string WithoutFileText(std::string_view message) {
  ConsumePrefix(message, "Error ");
  const size_t quote = message.find('\'');
  if (const size_t saw = message.find(", saw ");
      saw != std::string_view::npos && message.find("expected") < quote) {
    return Printable(message.substr(0, saw));
  }
  if (quote == std::string_view::npos) return Printable(message);
  return Printable(Cat(message.substr(0, quote), "'...",
                       message.substr(message.rfind('\''))));
}

class TomlWalker {
 public:
  explicit TomlWalker(std::string_view text) : text_(text) {
    for (uint32_t at = 0; at < text.size(); ++at) {
      if (at == 0 || text[at - 1] == '\n')
        line_starts_.push_back(offsets_.size());
      if (!ContinuesUtf8(text[at])) offsets_.push_back(at);
    }
  }

  absl::StatusOr<Value> Read(const knobs_toml::table& root) && {
    Value map = Walk(root, 1);
    if (!error_.ok()) return error_;
    return map;
  }

 private:
  // toml++ sorts a table by key, but errors are best read in the file's order.
  Value WalkMembers(const knobs_toml::table& table, size_t depth) {
    std::vector<std::pair<const knobs_toml::key*, const knobs_toml::node*>>
        members;
    for (const auto& [key, node] : table) members.emplace_back(&key, &node);
    std::sort(members.begin(), members.end(), [](const auto& a, const auto& b) {
      return a.first->source().begin < b.first->source().begin;
    });
    Value map = Value::Map();
    for (const auto& [key, node] : members) {
      Value member = Walk(*node, depth + 1);
      member.line = static_cast<int>(key->source().begin.line);
      map.Append(std::move(member), key->str());
    }
    return map;
  }

  Value Walk(const knobs_toml::node& node, size_t depth) {
    if (node.is_value()) return ScalarOf(node);
    if (depth > kMaxDepth) {
      error_.Update(TooDeep(node.source().begin.line));
      return {};
    }
    if (const auto* table = node.as_table()) return WalkMembers(*table, depth);
    Value list = Value::List();
    for (const knobs_toml::node& element : *node.as_array()) {
      Value item = Walk(element, depth + 1);
      item.line = static_cast<int>(element.source().begin.line);
      list.Append(std::move(item));
    }
    return list;
  }

  Value ScalarOf(const knobs_toml::node& node) const {
    const std::string_view rest = TextFrom(node.source().begin);
    if (const auto* string = node.as_string()) {
      Value value(string->get());
      if (StartsWith(rest, "'")) value.mark = Mark::kLiteral;
      return value;
    }
    const std::string_view written =
        Trim(rest.substr(0, rest.find_first_of(",]}#\n")));
    Value value;
    if (const auto* truth = node.as_boolean()) value = Encode(truth->get());
    if (const auto* number = node.as_integer()) value = Encode(number->get());
    if (const auto* number = node.as_floating_point())
      value = Encode(number->get());
    if (value.kind == Kind::kNull) return Value(written);  // A date or a time.
    value.text = written;
    value.mark = Mark::kBare;
    return value;
  }

  std::string_view TextFrom(knobs_toml::source_position begin) const {
    return text_.substr(
        offsets_[line_starts_[begin.line - 1] + begin.column - 1]);
  }

  std::string_view text_;
  std::vector<uint32_t> offsets_;  // Of each character; a column counts those.
  std::vector<size_t> line_starts_;  // Indexes into `offsets_`.
  absl::Status error_;
};

}  // namespace

absl::StatusOr<Value> ReadToml(std::string_view text) {
  if (absl::Status status = CheckDottedKeys(text); !status.ok()) return status;
  // toml++ would skip a second byte-order mark, and not count its column.
  if (StartsWith(text, "\xef\xbb\xbf"))
    return ErrorAt(1, "not valid TOML: it has two byte-order marks");
  const knobs_toml::parse_result result = knobs_toml::parse(text);
  if (result.succeeded()) return TomlWalker(text).Read(result.table());
  return ErrorAt(
      result.error().source().begin.line,
      Cat("not valid TOML: ", WithoutFileText(result.error().description())));
}

KNOBS_INTERNAL_END
