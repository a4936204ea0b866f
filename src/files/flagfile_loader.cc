#include "files/flagfile_loader.h"

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "base/text.h"
#include "core/lookup.h"
#include "files/formats/readers.h"
#include "value/merge.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Gathers the lines for each option, since a later one replaces an earlier.
class FlagfileLoader {
 public:
  explicit FlagfileLoader(KeyLoader& keys) : keys_(keys) {}

  // Returns the cause of an error in the syntax, or null.
  const char* Add(std::string_view line, int number) {
    const bool has_dash = ConsumePrefix(line, "-");
    ConsumePrefix(line, "-");
    const size_t equals = line.find('=');
    const Key key = {line.substr(0, equals), number};
    if (!has_dash || key.path.empty() || !absl::c_all_of(key.path, IsInKey))
      return "expected --NAME=VALUE, or # before a comment";
    if (key.path == "flagfile")
      return "this file cannot name another; give each its own --knobs_file";

    Entry* entry = keys_.Find(key.path);
    if (equals != std::string_view::npos && entry != nullptr) {
      AddValue(*entry, key, line.substr(equals + 1));
    } else if (entry != nullptr) {
      IsSwitch(*entry) ? AddValue(*entry, key, "true")
                       : keys_.Refuse(entry, key, "it is missing its value");
    } else if (equals != std::string_view::npos ||
               !StartsWith(key.path, "no")) {
      keys_.Unknown(key, nullptr);
    } else if (entry = keys_.Find(key.path.substr(2));
               entry && IsSwitch(*entry)) {
      AddValue(*entry, key, "false");
    } else {
      keys_.Unknown(key, nullptr);
    }
    return nullptr;
  }

  void Finish() {
    for (const auto& [id, given] : by_id_)
      keys_.Take(*given.entry, given.key, Input::Of(given.value));
  }

 private:
  struct Given {
    Entry* entry = nullptr;
    Key key;
    Value value;
  };

  void AddValue(Entry& entry, Key key, std::string_view text) {
    if (entry.adoption == nullptr && RunsOn(text))
      return keys_.Refuse(&entry, key, Cat("it ", kRunsOn));
    // An adopted flag's text means what it does on a command line.
    const std::optional<Value> parsed =
        entry.adoption ? entry.adoption->ParseAsFlag(text) : std::nullopt;
    std::optional<Value> value = keys_.Validate(
        entry, key, parsed ? Input::Of(*parsed) : Input::Text(text));
    if (!value.has_value()) return;
    Given& given = by_id_[entry.id];
    given = {
        &entry, key,
        AfterRepeat(entry.domain(), std::move(given.value), *std::move(value))};
  }

  KeyLoader& keys_;
  std::map<uint32_t, Given> by_id_;
};

}  // namespace

absl::Status LoadFlagfile(std::string_view text, KeyLoader& keys) {
  FlagfileLoader loader(keys);
  absl::Status status;
  const size_t stray =
      ReadFlagfileLines(text, [&](std::string_view line, size_t number) {
        const char* error = loader.Add(Trim(line), static_cast<int>(number));
        if (error != nullptr) status = ErrorAt(number, error);
        return status.ok();
      });
  if (stray != 0) return ErrorAt(stray, kStrayReturn);
  loader.Finish();
  return status;
}

bool IsSwitch(const Entry& entry) {
  return !HasItems(entry.type) && entry.type.item->kind == Kind::kBool &&
         (!entry.type.optional || entry.adoption == nullptr);
}

bool RunsOn(std::string_view value) {
  if (StartsWith(value, "-")) return false;  // It is arguments to pass on.
  for (size_t at = 0; (at = value.find("--", at)) != std::string_view::npos;) {
    const size_t start = at += 2;
    while (at < value.size() && IsInWord(value[at])) ++at;
    // Within a word, "--" is ordinary.
    const bool is_flag = value.substr(at, 1) == "=" ||
                         (start > 2 && !IsInWord(value[start - 3]));
    if (is_flag && FindRegistered(value.substr(start, at - start)) != nullptr)
      return true;
  }
  return false;
}

Value AfterRepeat(const Domain& domain, Value earlier, Value later) {
  if (earlier.has_items() && IsEdit(later))
    return Merge(domain, std::move(earlier), later);
  if (!earlier.has_items() || !domain.spec->repeatable) return later;
  for (ItemReader more(later); const Value* item = more.Next();)
    earlier.Append(*item, more.key());
  return earlier;
}

KNOBS_INTERNAL_END
