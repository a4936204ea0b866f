#include "files/tree_loader.h"

#include <string>
#include <string_view>
#include <utility>

#include "base/text.h"
#include "core/evaluation.h"
#include "core/lookup.h"
#include "core/secrets.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Below a longer path that leads to no option, keys are not looked at one by
// one. Each would cost a copy of the path.
constexpr size_t kLongestUnknownPath = 256;

template <typename Test>
bool AnyText(const Value& value, const Test& test) {
  for (ItemReader items(value); const Value* item = items.Next();) {
    if (AnyText(*item, test)) return true;
  }
  return value.kind == Kind::kString && test(value);
}

// A *section* is a map whose keys continue the key above it.
class TreeLoader {
 public:
  TreeLoader(Format format, Expander& expander, KeyLoader& keys)
      : format_(format), expander_(expander), keys_(keys) {}

  void LoadRoot(const Value& root) {
    for (ItemReader items(root); const Value* item = items.Next();) {
      const std::string_view key = items.key();
      if (format_ != Format::kYaml ||
          (!StartsWith(key, ".") && !StartsWith(key, "x-"))) {
        Load(0, key, *item);
      } else if (keys_.Find(key) != nullptr || keys_.IsSection(key)) {
        keys_.Refuse(keys_.Find(key), {key, item->line},
                     Cat("such a key only holds anchors; rename it, or write ",
                         Printable(NameOfKey(key))));
      }
    }
  }

  // The key goes after the first `section` characters of the last one's path.
  void Load(size_t section, std::string_view key, const Value& value) {
    path_.replace(section, std::string::npos, key);
    section_ = section;
    Entry* entry = keys_.Find(path_);
    if (value.kind == Kind::kMap && (!entry || !TakesMap(entry->type)) &&
        ((!entry && value.bits > 0 && path_.size() <= kLongestUnknownPath) ||
         keys_.IsSection(path_))) {
      const size_t start = (path_ += '.').size();
      for (ItemReader items(value); const Value* item = items.Next();)
        Load(start, items.key(), *item);
    } else if (entry != nullptr) {
      Take(*entry, value);
    } else {
      Skip(value);
    }
  }

 private:
  void Skip(const Value& value) {
    const Key key = {path_, value.line};
    // In YAML, a section whose keys are all commented out is null.
    if (value.kind == Kind::kNull && keys_.IsSection(path_)) return;
    if (value.kind == Kind::kFlaw && keys_.IsSection(path_))
      return keys_.Refuse(nullptr, key, value.text);
    if (path_.substr(0, path_.find('.')) == "$schema") return;
    if (value.has_items()) return keys_.Unknown(key, nullptr);
    keys_.Unknown(key, [format = format_, value](Entry& /*entry*/, Key skipped,
                                                 KeyLoader& keys) {
      Expander expander;
      TreeLoader(format, expander, keys).Load(0, skipped.path, value);
    });
  }

  void Take(Entry& entry, const Value& given) {
    const Key key = {path_, given.line};
    const Value* value = &given;
    Value expanded;
    if (format_ == Format::kJson) {
      // JSON is never expanded, because a dump must load exactly.
      const auto is_variable = [](const Value& item) {
        return !OnlyVariableIn(item.text).empty();
      };
      if (entry.secret() && AnyText(given, is_variable)) {
        return keys_.Refuse(&entry, key, kNotExpanded);
      }
    } else {
      if (AnyText(given, &NeedsExpansion)) {
        // Of a record with secret fields, only those make a variable a secret.
        Domain domain = {&entry.type};
        domain.secret = entry.spec().secret && !HasSecretField(entry.type);
        value = &(expanded = Expand(entry, domain, given));
      }
      const std::string secret =
          entry.secret() ? "" : SecretIn({&entry.type}, *value);
      if (!secret.empty()) {
        return keys_.Refuse(
            &entry, key,
            Cat("it holds the name and value of a secret, ", Printable(secret),
                "; check the indent and the line breaks, or if you mean it, "
                "mark ",
                entry.name, " as .secret or use a JSON file"));
      }
    }
    Input input = Input::Of(*value);
    input.strings_are_text = true;
    keys_.Take(entry, key, input);
  }

  static bool NeedsExpansion(const Value& value) {
    return value.kind == Kind::kString && value.mark != Mark::kLiteral &&
           MayExpand(value.text);
  }

  // An error becomes a flaw, which validation reports with its path.
  Value Expand(Entry& entry, const Domain& domain, const Value& given) {
    Value value = given.has_items() ? Value(given.kind, 0) : given;
    for (ItemReader items(given); const Value* item = items.Next();) {
      Domain inner = domain.Inside(items.key());
      // The keys under one that is no field may yet make up a secret field.
      inner.secret |= inner.type == &kAnyType && HasSecretField(*domain.type);
      value.Append(Expand(entry, inner, *item), items.key());
    }
    if (NeedsExpansion(given)) {
      absl::StatusOr<Expansion> expansion =
          expander_.Expand(given.text, entry.secret());
      if (expansion.ok()) {
        NoteExpansion(entry, expansion->variables,
                      domain.secret || HasSecretField(*domain.type));
        value.text = std::move(expansion->text);
      } else {
        value = Value::Flaw(ToStd(expansion.status().message()));
      }
    }
    value.line = given.line;
    return value;
  }

  // Returns the secret that `key` would name, were it beside the last key.
  const Entry* SecretBeside(std::string_view key) const {
    Entry* entry = FindRegisteredByKey(Cat(path_.substr(0, section_), key));
    if (entry != nullptr) EvaluateOnce(*entry);
    return entry != nullptr && entry->spec().secret ? entry : nullptr;
  }

  // A secret's line that is indented too far becomes a part of the value above.
  // Returns that secret's name, or "".
  std::string SecretIn(const Domain& domain, const Value& value) const {
    const bool has_keys = value.kind == Kind::kMap && !IsRecord(*domain.type);
    for (ItemReader items(value); const Value* item = items.Next();) {
      const Entry* secret = has_keys ? SecretBeside(items.key()) : nullptr;
      if (secret && TakesMap(secret->type) == (item->kind == Kind::kMap))
        return std::string(secret->name);
      std::string inner = SecretIn(domain.Inside(items.key()), *item);
      if (!inner.empty()) return inner;
    }
    if (value.kind != Kind::kString) return "";
    const std::string_view text = value.text;
    const bool is_folded = value.mark == Mark::kFolded;
    for (size_t at = 0; (at = text.find(is_folded ? ' ' : '\n', at)) !=
                        std::string_view::npos;) {
      const size_t end = text.find_first_of(is_folded ? ": " : ":\n", ++at);
      if (end == std::string_view::npos || text[end] != ':') continue;
      if (const Entry* secret = SecretBeside(Trim(text.substr(at, end - at))))
        return std::string(secret->name);
    }
    return SecretGivenIn(text, Certainty::kSure);
  }

  const Format format_;
  Expander& expander_;
  KeyLoader& keys_;
  std::string path_;    // Of the last key.
  size_t section_ = 0;  // Where that key itself starts in the path.
};

}  // namespace

void LoadTree(const Value& root, Format format, Expander& expander,
              KeyLoader& keys) {
  TreeLoader(format, expander, keys).LoadRoot(root);
}

KNOBS_INTERNAL_END
