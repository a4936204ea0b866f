#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <utility>

#include "absl/strings/str_replace.h"
#include "files/formats/readers.h"
#include "knobs/internal/codec.h"
#include "nlohmann/json.hpp"

KNOBS_INTERNAL_BEGIN
namespace {

std::string Cause(const std::string& token,
                  const nlohmann::json::exception& error) {
  constexpr int kNumberOverflow = 406;
  if (error.id == kNumberOverflow) return "a number is out of range";
  const std::string what = absl::StrReplaceAll(
      error.what(),
      {{Cat("; last read: '", token, "'"), ""},
       {"unexpected '}'; expected string literal",
        "a comma follows the last item"},
       {"unexpected ']'; expected '[', '{', or a literal",
        "a comma follows the last item"},
       {"invalid literal",
        "a stray word or sign (keys, text, \"nan\" and \"inf\" take double "
        "quotes; true, false and null are in lower case; a comment starts with "
        "//)"}});
  return what.substr(what.find(" - ") + 3);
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
    if (*at++ == '\n') ++*line;
    return *this;
  }

  std::string_view::const_iterator at;
  size_t* line;
};

class JsonReader final : public nlohmann::json::json_sax_t {
 public:
  JsonReader(std::string_view text, TreeSink& sink)
      : text_(text), sink_(sink) {}

  absl::Status Read() && {
    nlohmann::json::sax_parse(LineCounter{text_.begin(), &line_},
                              LineCounter{text_.end(), &line_}, this,
                              nlohmann::json::input_format_t::json,
                              /*strict=*/true, /*ignore_comments=*/true);
    if (began_) return error_;
    return Reword(error_, Cat(error_.message(),
                              "; if this is another format, rename the file to "
                              "end in .yaml, .toml or .env"));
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
    sink_.Key(name, static_cast<int>(line_));
    return true;
  }
  bool start_object(size_t /*size*/) override {
    began_ = true;
    return Begin(Kind::kMap);
  }
  bool start_array(size_t /*size*/) override {
    return IsInObject() && Begin(Kind::kList);
  }
  bool end_object() override { return End(); }
  bool end_array() override { return End(); }

  bool parse_error(size_t position, const std::string& token,
                   const nlohmann::json::exception& error) override {
    return Fail(ErrorAt(LineAt(text_, position - 1),
                        Cat("not valid JSON: ", Cause(token, error))));
  }

 private:
  bool Fail(absl::Status error) {
    error_ = std::move(error);
    return false;
  }

  bool IsInObject() {
    return began_ ||
           Fail(ErrorAt(line_, "expected a JSON object of names and values"));
  }

  bool Add(Value value) {
    if (!IsInObject()) return false;
    sink_.Scalar(std::move(value), {}, /*is_folded=*/false);
    return true;
  }

  bool Begin(Kind kind) {
    if (++depth_ > kMaxDepth) return Fail(TooDeep(line_));
    if (depth_ > 1) sink_.Begin(kind);
    return true;
  }
  bool End() {
    if (--depth_ > 0) sink_.End();
    return true;
  }

  std::string_view text_;
  TreeSink& sink_;
  size_t line_ = 1;
  size_t depth_ = 0;
  bool began_ = false;  // The parser has met the top-level object.
  absl::Status error_;
};

}  // namespace

absl::Status ReadJson(std::string_view text, TreeSink& sink) {
  return JsonReader(text, sink).Read();
}

KNOBS_INTERNAL_END
