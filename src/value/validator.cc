#include "value/validator.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/inlined_vector.h"
#include "absl/strings/str_replace.h"
#include "base/errors.h"
#include "base/text.h"
#include "base/typos.h"
#include "knobs/internal/fields.h"
#include "value/format.h"
#include "value/item.h"
#include "value/json.h"
#include "value/merge.h"
#include "value/number.h"

KNOBS_INTERNAL_BEGIN
namespace {

constexpr size_t kMostFaults = 100;
constexpr size_t kMostUnknownListed = 10'000;

// True if a file's string is to be parsed, as a flag's text is. Otherwise the
// string is the value itself: its whitespace is kept, and "" is not an empty
// optional.
bool StringIsText(const Domain& domain) {
  const ItemType& item = *domain.type->item;
  if (HasItems(*domain.type)) return true;
  if (!domain.limits->choices.empty()) {
    return absl::c_none_of(domain.limits->choices,
                           [](auto& one) { return one.name.empty(); });
  }
  return item.kind != Kind::kString && item.kind != Kind::kDynamic &&
         (item.kind != Kind::kCustom ||
          SameType(item, kItemType<absl::Duration>));
}

// YAML and TOML write 1_000.5, and YAML .inf and .nan.
std::string AsFloat(const std::string& bare) {
  std::string text = absl::StrReplaceAll(
      Lower(bare), {{"_", ""}, {".inf", "inf"}, {".nan", "nan"}});
  return ParseFloat<double>(text).has_value() ? text : bare;
}

bool HasSign(std::string_view text) {
  return StartsWith(text, "+") || StartsWith(text, "-");
}

}  // namespace

// One step from a list, map or record to what it holds.
class Validator::Step {
 public:
  enum class By : uint8_t {
    kIndex,
    kKey,
    kField,
    kLine
  };  // The last is no step.

  Step(Validator& validator, By by, std::string_view key, size_t index,
       int given_line)
      : outer(validator.step_),
        depth(outer != nullptr ? outer->depth + 1 : 1),
        line(given_line != 0 && !validator.is_in_text_ ? given_line
             : outer != nullptr                        ? outer->line
                                                       : 0),
        validator_(validator),
        by_(by),
        key_(key),
        index_(index) {
    validator_.step_ = this;
  }
  Step(const Step&) = delete;
  ~Step() { validator_.step_ = outer; }

  std::string Path() const {
    std::string before = outer != nullptr ? outer->Path() : "";
    if (by_ == By::kLine) return before;
    if (by_ == By::kField) return Cat(before, ".", Printable(key_));
    return Cat(before, "[", by_ == By::kKey ? Excerpt(key_) : Cat(index_), "]");
  }

  const Step* const outer;
  const size_t depth;
  const int line;

 private:
  Validator& validator_;
  const By by_;
  const std::string_view key_;
  const size_t index_;
};

// The fields of one record, as they are found.
struct Validator::Members {
  const Domain& domain;
  const Fields& fields;
  absl::InlinedVector<std::optional<Value>, 8> values;
  FieldDefaults defaults{domain, fields};
};

Fault Validator::Here(Fault fault) const {
  if (step_ == nullptr) return fault;
  fault.path = step_->Path();
  fault.line = step_->line;
  return fault;
}

std::nullopt_t Validator::Fail(Fault fault) {
  if (faults_.size() < kMostFaults) faults_.push_back(Here(std::move(fault)));
  return std::nullopt;
}

bool Validator::Admit(size_t large_items) {
  tally_.large_items += large_items;
  if (large_items > 0 && tally_.large_items > kMostLargeItems) {
    Fail({TooManyItems()});
    return false;
  }
  if (step_ == nullptr || step_->depth + 1 < kMaxDepth) return true;
  Fail({InvalidArgument(Cat("it is nested deeper than the limit of ",
                            kMaxDepth - 1, " levels"))});
  return false;
}

Validator::Result Validator::Bounded(const Domain& domain, const Input& given,
                                     absl::StatusOr<Value> item) {
  if (item.ok()) {
    if (!domain.has_limits || IsWithinBounds(*domain.limits, *item))
      return *std::move(item);
    return Fail(FaultOf(domain, given,
                        InvalidArgument(Cat("expected ", Summary(domain)))));
  }
  const Value* value = given.value;
  if ((value == nullptr || strings_are_text_) &&
      ClearsOptional(*domain.type, value ? value->text : given.text))
    return Value();
  // A list or map in the wrong place may hold a secret.
  if (value != nullptr && value->has_items()) return Fail({item.status()});
  return Fail(FaultOf(domain, given, item.status()));
}

Validator::Result Validator::VisitItem(const Domain& domain,
                                       const Value& given) {
  if (IsDynamic(*domain.type))
    return Bounded(domain, Input::Of(given), ToDynamicItem(given));
  // A placeholder needs to be no choice, unless that is its only name.
  if (!domain.has_limits && given.kind == Kind::kString &&
      domain.type->item->kind == Kind::kString)
    return Value(given.text);
  const bool is_bare = given.mark == Mark::kBare && given.kind != Kind::kNull;
  return Bounded(
      domain, Input::Of(given),
      is_bare ? ParseItem(domain, given.text) : ToItem(domain, given));
}

Validator::Result Validator::Visit(const Domain& domain, const Value& given) {
  const Type& type = *domain.type;
  if (given.kind == Kind::kFlaw) return Fail({InvalidArgument(given.text)});
  const bool is_bare = given.mark == Mark::kBare;
  const bool is_nothing = given.kind == Kind::kNull && is_bare;
  if (is_nothing && type.optional && IsRecord(type)) {
    return Fail(
        {InvalidArgument("it has nothing under it; write null for none, or {} "
                         "for the defaults")});
  }
  if (given.kind == Kind::kNull && type.optional) return Value();
  if (given.mark == Mark::kText) return VisitText(domain, given.text);

  const bool has_parts = HasItems(type) || IsRecord(type);
  if (is_nothing && has_parts) return Visit(domain, NoItems(type));
  if (is_nothing && IsFreeString(domain)) return Value("");
  if (given.mark == Mark::kFolded && has_parts) {
    return Fail({InvalidArgument(
        "it has several lines that YAML joins into one; start each item with "
        "\"- \", or write KEY: VALUE")});
  }
  if (given.kind != Kind::kNull && (is_bare || given.kind == Kind::kString) &&
      strings_are_text_ && StringIsText(domain)) {
    if (is_bare && !has_parts && type.item->kind == Kind::kFloat)
      return VisitText(domain, AsFloat(given.text));
    return VisitText(domain, given.text);
  }

  if (IsDynamic(type) && given.has_items()) return VisitItems(domain, given);
  if (!has_parts) return VisitItem(domain, given);
  if (given.kind != NoItems(type).kind) {
    Type required = type;
    required.optional = false;
    const std::string expected =
        Cat("expected a ", IsRecord(type) ? "map of the fields of " : "",
            TypeName(required));
    return Fail({WrongKind(expected, given)});
  }
  return IsRecord(type) ? VisitRecord(domain, type.item->fields(), given)
                        : VisitItems(domain, given);
}

Validator::Result Validator::VisitText(const Domain& domain,
                                       std::string_view text) {
  const Type& type = *domain.type;
  const bool is_one_item = !HasItems(type) && type.json == nullptr;
  if (!is_one_item || !IsFreeString(domain)) text = Trim(text);
  if (type.optional && text.empty()) return Value();
  if (is_one_item)
    return Bounded(domain, Input::Text(text), ParseItem(domain, text));
  if (ClearsOptional(type, text)) return Value();
  if (HasItems(type) && text.empty()) return VisitItems(domain, NoItems(type));

  const bool were_text = std::exchange(strings_are_text_, true);
  const bool was_in_text = std::exchange(is_in_text_, true);
  Result value = type.json ? VisitJson(domain, text) : VisitSplit(domain, text);
  strings_are_text_ = were_text;
  is_in_text_ = was_in_text;
  return value;
}

Validator::Result Validator::VisitJson(const Domain& domain,
                                       std::string_view text) {
  const Type& type = *domain.type;
  const char* start = IsList(type) ? "[" : "{";
  absl::StatusOr<Value> given =
      IsDynamic(type) || StartsWith(text, start)
          ? type.json().read(text)
          : InvalidArgument(Cat("expected ", TypeName(type), ", as in ", start,
                                "...", IsList(type) ? "]" : "}"));
  if (given.ok()) return Visit(domain, *given);
  return Fail(FaultOf(domain, Input::Text(text), given.status()));
}

Validator::Result Validator::VisitSplit(const Domain& domain,
                                        std::string_view text) {
  const Type& type = *domain.type;
  const auto refuse = [&](absl::Status why) {
    return Fail(FaultOf(domain, Input::Text(text), std::move(why)));
  };
  const std::optional<Value> bracketed = SplitBracketed(type, text);
  if (!IsSurelyBracketed(type, text)) {
    if (HasTwoReadings(domain, text)) {
      return refuse(InvalidArgument(
          R"(the brackets may be a part of the item; write a for the item a, or ["[a]"] to keep them)"));
    }
    const size_t faults = faults_.size();
    const absl::StatusOr<Value> plain = SplitPlain(type, text);
    Result value =
        plain.ok() ? VisitItems(domain, *plain) : refuse(plain.status());
    if (value || !bracketed) return value;
    faults_.resize(faults);
  }
  if (bracketed) return VisitItems(domain, *bracketed);
  return refuse(InvalidArgument(
      IsList(type) ? R"(expected a list such as a,b or ["a", "b"])"
                   : R"(expected a map such as a=1,b=2 or {"a": 1, "b": 2})"));
}

Validator::Result Validator::VisitItems(const Domain& domain,
                                        const Value& given) {
  const Domain inner = domain.Inside("");
  const bool is_map = given.kind == Kind::kMap;
  const bool merges = step_ == nullptr && domain.spec->merge;
  if (!Admit(!is_map && IsScalar(*inner.type) ? 0 : given.bits))
    return std::nullopt;

  Value result(given.kind, 0);
  size_t edits = 0;
  bool replaces = given.mark == Mark::kWhole;
  bool is_sorted = true;
  std::string_view last_key;
  for (ItemReader items(given); const Value* item = items.Next();) {
    const std::string_view key = items.key();
    if (merges && key == kReplaceKey) {
      const Result truth = Visit({&kType<bool>}, *item);
      if (!truth) return std::nullopt;
      replaces = truth->bits != 0;
      continue;
    }
    const Step step(
        *this, is_map && !domain.secret ? Step::By::kKey : Step::By::kIndex,
        key, result.bits, item->line);
    Result valid =
        merges && !is_map ? VisitSigned(inner, *item) : Visit(inner, *item);
    if (!valid) return std::nullopt;
    edits += valid->mark != Mark::kNone ? 1U : 0U;
    is_sorted &= !is_map || result.bits == 0 || last_key < key;
    last_key = key;
    result.Append(*std::move(valid), key);
  }
  if (edits > 0 && edits < result.bits) {
    return Fail({InvalidArgument(
        "only some items have a sign; give each a + or - to edit the list, or "
        "none to replace it")});
  }
  Result valid =
      is_sorted ? std::move(result) : SortByKey(domain, result, given);
  if (valid && merges && may_edit_ && (is_map || edits > 0))
    valid->mark = replaces ? Mark::kWhole : Mark::kEdit;
  return valid;
}

// Visits an item of a list that has `.merge`.
Validator::Result Validator::VisitSigned(const Domain& domain,
                                         const Value& given) {
  Value item = given;
  Mark sign = Mark::kNone;
  if (given.mark == Mark::kAdded || given.mark == Mark::kRemoved) {
    sign = given.mark;
  } else if (may_edit_ && HasSign(given.text) &&
             (given.kind == Kind::kString || given.mark == Mark::kBare)) {
    sign = given.text[0] == '+' ? Mark::kAdded : Mark::kRemoved;
    item = Value::Text(given.text.substr(1));
  }
  Result valid = Visit(domain, item);
  if (!valid) return valid;
  if (HasSign(ToText(domain, *valid))) {
    return Fail(
        FaultOf(domain, Input::Of(given),
                InvalidArgument(may_edit_ ? "in a list with .merge, a sign in "
                                            "front cannot be a part of an item"
                                          : "a default or an override gives "
                                            "the whole list, with no signs")));
  }
  valid->mark = sign;
  return valid;
}

Validator::Result Validator::SortByKey(const Domain& domain, const Value& map,
                                       const Value& given) {
  std::vector<std::pair<std::string_view, ItemReader::Place>> sorted;
  sorted.reserve(map.bits);
  ItemReader items(map);
  for (ItemReader::Place at = items.place(); items.Next(); at = items.place())
    sorted.emplace_back(items.key(), at);
  absl::c_sort(sorted, [](auto& a, auto& b) { return a.first < b.first; });

  Value result = Value::Map();
  for (size_t i = 0; i < sorted.size(); ++i) {
    const auto& [key, place] = sorted[i];
    if (i > 0 && key == sorted[i - 1].first) {
      int line = 0;
      for (ItemReader all(given); const Value* item = all.Next();) {
        if (all.key() == key) line = item->line;
      }
      const Step step(*this, Step::By::kLine, "", 0, line);
      return Fail({InvalidArgument(
          Cat(domain.secret ? "a key" : Cat("the key ", Excerpt(key)),
              " is given twice"))});
    }
    items.Seek(place);
    result.Append(*items.Next(), key);
  }
  return result;
}

Validator::Result Validator::VisitField(const Domain& domain,
                                        const Value& given) {
  Result valid = Visit(domain, given);
  if (!valid || !domain.limits->check || !domain.has_limits) return valid;
  absl::Status error = RunCheck(*domain.limits, *valid);
  if (error.ok()) return valid;
  if (domain.secret) error = Reword(error, "the field's check refuses it");
  return Fail(FaultOf(domain, Input::Of(*valid), std::move(error)));
}

void Validator::AddUnknown(std::string_view key, const Members& members) {
  const bool is_listed = tally_.ignore_unknown;
  if (members.fields.ignore_unknown ||
      (is_listed ? tally_.unknown.size() == kMostUnknownListed
                 : faults_.size() == kMostFaults))
    return;
  std::vector<std::string_view> names;
  for (const auto& field : members.fields.list()) names.push_back(field->name);
  const std::string hint = DidYouMean(key, names);
  // With no space after its colon, a key takes in its value.
  const bool is_hidden =
      members.domain.secret && (hint.empty() || !absl::c_all_of(key, IsInKey));
  const std::string_view shown = is_hidden ? kSecretText : key;
  Fault fault = {NotFound(Cat("unknown field ", QuoteName(shown), hint))};
  if (!is_listed) {
    Fail(std::move(fault));
    return;
  }
  tally_.unknown.push_back(Here(std::move(fault)));
  tally_.unknown.back().path += Cat(".", shown);
}

// As in a file, a nested key continues the key above it, which is `prefix`.
void Validator::VisitMembers(const Value& map, const std::string& prefix,
                             Members& out) {
  const Fields::List& fields = out.fields.list();
  std::string joined;
  for (ItemReader items(map); const Value* item = items.Next();) {
    const std::string_view key =
        prefix.empty() ? items.key() : (joined = Cat(prefix, items.key()));
    const size_t index = out.fields.Find(key);
    if (index < fields.size()) {
      const Field& field = *fields[index];
      const Step step(*this, Step::By::kField, field.name, 0, item->line);
      Value fallback;
      Result valid =
          out.values[index].has_value()
              ? Fail({InvalidArgument("it is given more than once")})
              : VisitField(out.defaults.DomainOf(field, fallback), *item);
      out.values[index] = std::move(valid).value_or(Value());
    } else if (item->kind == Kind::kMap && out.fields.IsSection(key)) {
      VisitMembers(*item, Cat(key, "."), out);
    } else {
      const Step step(*this, Step::By::kLine, "", 0, item->line);
      AddUnknown(key, out);
    }
  }
}

Validator::Result Validator::VisitRecord(const Domain& domain,
                                         const Fields& fields,
                                         const Value& given) {
  const size_t count = fields.list().size();
  if (!fields.error().ok()) return Fail({fields.error()});
  if (!Admit(count)) return std::nullopt;
  const size_t faults = faults_.size();
  Members members = {domain, fields, decltype(Members::values)(count)};
  VisitMembers(given, "", members);

  Value record = Value::Map();
  for (size_t i = 0; i < count; ++i) {
    const Field& field = *fields.list()[i];
    std::optional<Value>& value = members.values[i];
    if (!value.has_value()) {
      const Step step(*this, Step::By::kField, field.name, 0, 0);
      const size_t before = faults_.size();
      const bool were_text = std::exchange(strings_are_text_, false);
      Value fallback;
      value = VisitField(members.defaults.DomainOf(field, fallback),
                         members.defaults.Of(field));
      strings_are_text_ = were_text;
      if (!value.has_value() && tally_.large_items <= kMostLargeItems) {
        faults_.resize(before);
        Fail({InvalidArgument("the field is required, and none was given")});
      }
    }
    if (value.has_value()) record.Append(*std::move(value), field.name);
  }
  if (faults_.size() > faults || faults == kMostFaults) return std::nullopt;
  return record;
}

KNOBS_INTERNAL_END
