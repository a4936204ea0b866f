// This is an object file of its own, so that a program with no nested type and
// no config file links no JSON parser.

#include "value/json.h"

#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "nlohmann/json.hpp"
#include "value/dynamic.h"

KNOBS_INTERNAL_BEGIN
namespace {

std::string Cause(const std::string& token,
                  const nlohmann::json::exception& error) {
  constexpr int kNumberOverflow = 406;
  if (error.id == kNumberOverflow) return "a number is out of range";
  const std::string what = absl::StrReplaceAll(
      error.what(),
      {{Cat("; last read: '", token, "'"), ""},
       {"invalid literal",
        "a stray word or sign (keys, text, \"nan\" and \"inf\" take double "
        "quotes; true, false and null are in lower case; a comment starts with "
        "//)"}});
  return what.substr(what.find(" - ") + 3);
}

// Returns the offset just past the string, comment or character at `at`.
size_t EndOfToken(std::string_view text, size_t at) {
  const std::string_view start = text.substr(at, 2);
  if (start == "//") return text.find('\n', at);
  if (start == "/*") return std::min(text.find("*/", at + 2), text.size()) + 2;
  if (text[at++] != '"') return at;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2U : 1U;
  return at + 1;
}

// Puts a space for each comma between a last item and its closing bracket.
// Returns nothing if there is no such comma.
std::optional<std::string> WithoutTrailingCommas(std::string_view text) {
  std::optional<std::string> plain;
  size_t last = 0;  // The last two tokens.
  size_t before_last = 0;
  for (size_t at = 0; at < text.size(); at = EndOfToken(text, at)) {
    const char c = text[at];
    if (c == '/' || absl::ascii_isspace(static_cast<unsigned char>(c)))
      continue;
    if ((c == ']' || c == '}') && text[last] == ',' &&
        text[before_last] != '[' && text[before_last] != '{') {
      if (!plain) plain.emplace(text);
      (*plain)[last] = ' ';
    }
    before_last = std::exchange(last, at);
  }
  return plain;
}

// The parser gives no position with a key. So it reads through this iterator,
// which counts the lines that it passes.
struct LineCounter {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  reference operator*() const { return *at; }
  bool operator!=(const LineCounter& other) const { return at != other.at; }
  LineCounter& operator++() {
    // The parser reads one character past a number, which may be a newline.
    if (std::exchange(is_at_line_start, *at++ == '\n')) ++*line;
    return *this;
  }

  std::string_view::const_iterator at;
  size_t* line;
  bool is_at_line_start = false;
};

class JsonReader final : public nlohmann::json::json_sax_t {
 public:
  explicit JsonReader(std::string_view text) : text_(text) {}

  absl::StatusOr<Value> Read() && {
    nlohmann::json::sax_parse(LineCounter{text_.begin(), &line_},
                              LineCounter{text_.end(), &line_}, this,
                              nlohmann::json::input_format_t::json,
                              /*strict=*/true, /*ignore_comments=*/true);
    return std::move(result_);
  }

  bool null() override { return Add(Value()); }
  bool boolean(bool value) override { return Add(Encode(value)); }
  bool number_integer(int64_t value) override { return Add(Encode(value)); }
  bool number_unsigned(uint64_t value) override { return Add(Encode(value)); }
  bool number_float(double value, const std::string& text) override {
    Value number = Encode(value);
    number.text = text;
    // The parser writes the locale's decimal point.
    const size_t point = text.find_first_not_of("0123456789+-eE");
    if (point != std::string::npos) number.text[point] = '.';
    return Add(std::move(number));
  }
  bool string(std::string& value) override { return Add(Value(value)); }
  bool binary(binary_t& /*value*/) override { return false; }  // Not in JSON.

  bool key(std::string& name) override {
    open_.back().key = name;
    open_.back().key_line = static_cast<int>(line_);
    return true;
  }

  bool start_object(size_t /*size*/) override { return Begin(Value::Map()); }
  bool start_array(size_t /*size*/) override { return Begin(Value::List()); }
  bool end_object() override { return End(); }
  bool end_array() override { return End(); }

  bool parse_error(size_t position, const std::string& token,
                   const nlohmann::json::exception& error) override {
    return Fail(ErrorAt(LineAt(text_, position - 1),
                        Cat("not valid JSON: ", Cause(token, error))));
  }

 private:
  struct Open {
    Value items;
    std::string key{};
    int key_line = 0;
  };

  bool Fail(absl::Status error) {
    result_ = std::move(error);
    return false;
  }

  // A map's member has the line of its key.
  int Line() const {
    const int of_key = open_.empty() ? 0 : open_.back().key_line;
    return of_key != 0 ? of_key : static_cast<int>(line_);
  }

  bool Add(Value value) {
    // An item takes less memory without a line, and then has its list's.
    const bool is_on_lists_line = !open_.empty() &&
                                  open_.back().key_line == 0 &&
                                  open_.back().items.line == Line();
    if (value.line == 0 && !is_on_lists_line) value.line = Line();
    if (open_.empty()) {
      result_ = std::move(value);
    } else {
      open_.back().items.Append(std::move(value), open_.back().key);
    }
    return true;
  }

  bool Begin(Value items) {
    if (open_.size() == kMaxDepth) return Fail(TooDeep(line_));
    items.line = Line();
    open_.push_back({std::move(items)});
    return true;
  }

  bool End() {
    // Each takes many times the memory of its text. A dump has fewer.
    constexpr size_t kMostFilled = 1'000'000;
    Value items = std::move(open_.back().items);
    open_.pop_back();
    if (items.bits == 0 || ++filled_ <= kMostFilled)
      return Add(std::move(items));
    return Fail(ErrorAt(line_, Cat("it has more than the limit of ",
                                   kMostFilled, " lists and maps")));
  }

  std::string_view text_;
  size_t line_ = 1;
  size_t filled_ = 0;  // The lists and maps that have items.
  std::vector<Open> open_;
  absl::StatusOr<Value> result_;
};

std::string WriteJson(const Domain& domain, const Value& valid) {
  return ToDynamic(domain, valid).ToJson();
}

}  // namespace

absl::StatusOr<Value> ReadJson(std::string_view text) {
  const std::optional<std::string> plain = WithoutTrailingCommas(text);
  if (plain) text = *plain;
  return JsonReader(text).Read();
}

const JsonText& GetJsonText() {
  static constexpr JsonText kJson = {&ReadJson, &WriteJson};
  return kJson;
}

KNOBS_INTERNAL_END
