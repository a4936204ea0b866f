#include "sources/formats/json_reader.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "absl/strings/str_replace.h"
#include "base/errors.h"
#include "base/file_io.h"
#include "base/text.h"
#include "knobs/internal/codec.h"
#include "nlohmann/json.hpp"

KNOBS_INTERNAL_BEGIN
namespace {

constexpr int kMaxDepth = 32;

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

class Reader final : public nlohmann::json::json_sax_t {
 public:
  Reader(std::string_view text, MemberSink& sink) : text_(text), sink_(sink) {}

  absl::Status Read() && {
    if (!nlohmann::json::sax_parse(text_, this,
                                   nlohmann::json::input_format_t::json,
                                   /*strict=*/true, /*ignore_comments=*/true)) {
      return InvalidArgument(error_);
    }
    return absl::OkStatus();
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
    if (depth_ > 1) {
      item_key_ = std::move(name);
      return true;
    }
    PassOnMember();
    wanted_ = sink_.Wants(name);
    member_ = {std::move(name), Value()};
    return true;
  }
  bool start_object(size_t /*size*/) override {
    if (depth_ > 1) member_.nested = "a nested object";
    return (depth_ == 0 || Add(Value::Map())) && Descend();
  }
  bool start_array(size_t /*size*/) override {
    if (depth_ > 1 && member_.nested == nullptr) {
      member_.nested = "a nested list";
    }
    return Add(Value::List()) && Descend();
  }
  bool end_object() override { return Ascend(); }
  bool end_array() override { return Ascend(); }

  bool parse_error(size_t position, const std::string& token,
                   const nlohmann::json::exception& error) override {
    const std::string_view before = text_.substr(0, position);
    const auto line = std::count(before.begin(), before.end() - 1, '\n') + 1;
    return Fail(Cat("line ", line, ": not valid JSON: ", Cause(token, error)));
  }

 private:
  bool Fail(std::string error) {
    error_ = std::move(error);
    return false;
  }

  bool Add(Value value) {
    if (depth_ == 0) return Fail("expected a JSON object of names and values");
    if (depth_ == 1) {
      member_.value = std::move(value);
    } else if (wanted_ && member_.nested == nullptr) {
      member_.value.Append(value, item_key_);
    }
    return true;
  }

  void PassOnMember() {
    if (wanted_) sink_.Take(member_);
  }

  bool Descend() {
    return ++depth_ <= kMaxDepth ||
           Fail(Cat("nested deeper than the limit of ", kMaxDepth, " levels"));
  }
  bool Ascend() {
    if (--depth_ == 0) PassOnMember();
    return true;
  }

  std::string_view text_;
  MemberSink& sink_;
  int depth_ = 0;
  Member member_;  // The one that is being read.
  std::string item_key_;
  bool wanted_ = false;
  std::string error_;
};

}  // namespace

absl::Status ReadJsonObject(std::string_view text, MemberSink& sink) {
  const absl::StatusOr<std::string_view> plain = AsUtf8(text);
  if (!plain.ok()) return plain.status();
  if (Trim(*plain).empty()) {
    return InvalidArgument("it is empty; write {} to set nothing");
  }
  return Reader(*plain, sink).Read();
}

KNOBS_INTERNAL_END
