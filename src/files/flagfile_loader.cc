#include "files/flagfile_loader.h"

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "base/text.h"
#include "core/lookup.h"
#include "files/expansion.h"
#include "files/formats/readers.h"
#include "files/repeats.h"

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

    const bool has_value = equals != std::string_view::npos;
    Entry* entry = keys_.Find(key.path);
    std::string_view text = has_value ? line.substr(equals + 1) : "true";
    if (std::string_view name = key.path;
        !entry && !has_value &&
        (ConsumePrefix(name, "no-") || ConsumePrefix(name, "no"))) {
      entry = keys_.Find(name);
      text = "false";
    }
    if (entry == nullptr) {
      keys_.Unknown(key, nullptr);
    } else if (!has_value && !IsSwitch(*entry)) {
      keys_.Refuse(entry, key, "it is missing its value");
    } else {
      AddValue(*entry, key, text);
    }
    return nullptr;
  }

  void Finish() {
    for (auto& [id, given] : by_id_) {
      keys_.Take(*given.entry, given.key,
                 Input::Of(given.values.Finish(given.entry->domain())));
    }
  }

 private:
  struct Given {
    Entry* entry = nullptr;
    Key key;
    Repeats values;
  };

  void AddValue(Entry& entry, Key key, std::string_view text) {
    if (entry.adoption == nullptr && RunsOn(text))
      return keys_.Refuse(&entry, key, Cat("it ", kRunsOn));
    if (entry.secret() && !OnlyVariableIn(text).empty())
      return keys_.Refuse(&entry, key, kNotExpanded);
    // An adopted flag's text means what it does on a command line.
    const std::optional<Value> parsed =
        entry.adoption ? entry.adoption->ParseAsFlag(text) : std::nullopt;
    std::optional<Value> value = keys_.Validate(
        entry, key, parsed ? Input::Of(*parsed) : Input::Text(text));
    if (!value.has_value()) return;
    Given& given = by_id_[entry.id];
    given.entry = &entry;
    given.key = key;
    given.values.Add(entry.domain(), *std::move(value), [&] {
      return Cat(keys_.source().ToString(), ", line ", key.line);
    });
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

KNOBS_INTERNAL_END
