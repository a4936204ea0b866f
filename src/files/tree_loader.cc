#include "files/tree_loader.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "value/number.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Below a longer path that leads to no option, keys are not looked at one by
// one. Each would cost a copy of the path.
constexpr size_t kLongestUnknownPath = 256;

constexpr const char* kObjectAsValue =
    "holds a nested object, but the option is no map";
constexpr const char* kNestedObject =
    "holds a nested object, and no item may be one; in TOML, put a map's key "
    "in quotes if it has a dot";
constexpr const char* kNestedList =
    "holds a nested list; no item may be a list or an object";

// True if a file's string is to be parsed, as a flag's text is. Otherwise the
// string is the value itself: its blanks are kept, and "" is not an empty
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

}  // namespace

void TreeLoader::Key(std::string_view key, int line) {
  if (depth_ > 0) {
    item_key_ = key;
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

void TreeLoader::SkippedKey(std::string_view key, int line) {
  if (keys_.Find(key) != nullptr || keys_.IsSection(key)) {
    keys_.Warn({key, line},
               Cat("it is skipped, as such a key only holds anchors; write ",
                   Printable(NameOfKey(key))));
  }
}

void TreeLoader::Scalar(Value value, std::string_view as_float) {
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
  if (entry_ == nullptr && value.kind == Kind::kNull)
    return FinishEmptySection();
  if (entry_ == nullptr) {
    return Finish([kept = std::move(value), number = std::string(as_float)](
                      Entry& /*entry*/, internal::Key key, KeyLoader& keys) {
      TreeLoader tree(keys);
      tree.Key(key.path, key.line);
      tree.Scalar(kept, number);
    });
  }
  value_ = std::move(value);
  Finish();
}

void TreeLoader::Flaw(const char* why) {
  if (flaw_ == nullptr) flaw_ = why;
  if (depth_ > 0) return;
  if (entry_ == nullptr && keys_.IsSection(path_))
    return keys_.Refuse(entry_, {path_, line_}, Cat("it ", why));
  Finish();
}

void TreeLoader::Begin(Kind list_or_map) {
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

void TreeLoader::End() {
  if (depth_ > 0) {
    if (--depth_ == 0) Finish();
    return;
  }
  if (!sections_.back().has_keys) FinishEmptySection();
  sections_.pop_back();
}

void TreeLoader::Finish(TakeLater take) {
  if (entry_ == nullptr) {
    if (path_.substr(0, path_.find('.')) != "$schema")
      keys_.Unknown({path_, line_}, std::move(take));
  } else if (flaw_ != nullptr) {
    keys_.Refuse(entry_, {path_, line_}, Cat("it ", flaw_));
  } else {
    keys_.Take(*entry_, {path_, line_}, InputFor(entry_->domain(), value_));
  }
}

void TreeLoader::FinishEmptySection() {
  if (!keys_.IsSection(path_)) Finish();
}

KNOBS_INTERNAL_END
