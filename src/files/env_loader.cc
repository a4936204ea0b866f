#include "files/env_loader.h"

#include <algorithm>
#include <set>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "base/variables.h"
#include "core/naming.h"
#include "core/secrets.h"

KNOBS_INTERNAL_BEGIN

namespace {

constexpr size_t kLongestVariable = 128;  // That is looked for in other text.

// True if `given` may be the last line of `secret`, in base64 that was wrapped.
bool MayContinue(const Assignment& secret, const Assignment& given) {
  constexpr size_t kShortestWrapped = 60;
  return given.line == secret.line + 1 &&
         (given.is_bare ||
          (secret.text.size() >= kShortestWrapped &&
           given.text.find_first_not_of('=') == std::string::npos &&
           (secret.text.size() + given.name.size() + 1 + given.text.size()) %
                   4 ==
               0 &&
           given.name.find('_') == std::string_view::npos));
}

// Returns the names that follow "${".
std::set<std::string_view> NamesExpandedIn(std::string_view text) {
  std::set<std::string_view> names;
  for (size_t at = 0; (at = text.find("${", at)) != std::string_view::npos;) {
    const size_t start = at += 2;
    while (at < text.size() && IsInWord(text[at])) ++at;
    names.insert(text.substr(start, at - start));
  }
  return names;
}

}  // namespace

EnvLoader::EnvLoader(Expander& expander, KeyLoader& keys)
    : expander_(expander), keys_(keys) {
  for (Entry* entry : keys.Options()) {
    const VariableList variables = VariablesOf(*entry);
    for (size_t i = 0; i < variables.size(); ++i) {
      readers_.emplace(variables[i], Reader{entry, i});
      if (entry->spec().secret)
        secret_files_[FileVariable(variables[i])] = entry;
    }
  }
}

bool EnvLoader::IsRead(std::string_view variable) const {
  return readers_.find(variable) != readers_.end();
}

// A variable follows a value directly when a line was appended to a file with
// no final newline. A short name may be there by chance, so it counts only as a
// word.
bool EnvLoader::HasAssignment(std::string_view text) const {
  for (size_t end = 0;
       (end = text.find('=', end + 1)) != std::string_view::npos;) {
    for (size_t at = end;
         at > 0 && IsInWord(text[at - 1]) && end - at < kLongestVariable;) {
      const std::string_view name = text.substr(at - 1, end - at + 1);
      const char before = --at > 0 ? text[at - 1] : '=';
      const bool counts =
          absl::ascii_isspace(static_cast<unsigned char>(before)) ||
          (before != '_' && name.find('_') != std::string_view::npos);
      if (counts && IsRead(name)) return true;
    }
  }
  return false;
}

// Compose passes such a variable through from its own environment. That means
// nothing for an option, so the "=" is missing.
const char* EnvLoader::CheckBareName(std::string_view name) const {
  for (size_t size = 1; size <= std::min(name.size(), kLongestVariable);
       ++size) {
    const std::string_view start = name.substr(0, size);
    const bool counts =
        start == name ||
        (size > 3 && name[size] != '_' &&
         !absl::ascii_isupper(static_cast<unsigned char>(name[size])));
    if (counts && IsRead(start))
      return "an option's variable has no value; write NAME=value";
  }
  return nullptr;
}

void EnvLoader::Skip(const Assignment& given, bool after_secret_map) {
  Key key = {given.name, given.line};
  const auto secret = secret_files_.find(given.name);
  if (secret != secret_files_.end() && !given.text.empty() &&
      !os::GetVariable(secret->first)) {
    return keys_.Refuse(secret->second, key,
                        "only a real variable can name a secret file");
  }
  // The last line of a wrapped secret in base64 looks like an empty variable.
  key.may_be_secret = after_secret_map ||
                      given.text.find_first_not_of('=') == std::string::npos;
  // The rules of this class apply to any other value, once it has an option.
  const bool is_plain = given.flaw == nullptr && !Trim(given.text).empty() &&
                        !MayExpand(given.text);
  keys_.Unknown(key, is_plain ? TakeTextLater(given.text) : nullptr,
                KeyKind::kVariable);
}

absl::StatusOr<Expansion> EnvLoader::Expand(const Assignment& given,
                                            bool is_secret) {
  if (given.flaw != nullptr) return InvalidArgument(Cat("it ", given.flaw));
  if (given.is_literal) return Expansion{given.text};
  return expander_.Expand(given.text, is_secret);
}

void EnvLoader::Take(const std::string& variable, const Line& line) {
  const Key key = {variable, line.given.line};
  const auto [first, last] = readers_.equal_range(variable);
  if (!line.value.ok())
    return keys_.Refuse(first->second.entry, key,
                        ToStd(line.value.status().message()));
  for (auto reader = first; reader != last; ++reader) {
    const auto [entry, index] = reader->second;
    if (CountsAsUnset(entry->domain(), variable, line.value->text)) continue;
    WarnIfVariableOfAlias(*entry, index);
    NoteExpansion(*entry, line.value->variables, entry->spec().secret);
    keys_.Take(*entry, key, Input::Text(line.value->text));
  }
}

absl::Status EnvLoader::Load(std::string_view text) {
  const std::set<std::string_view> expanded = NamesExpandedIn(text);
  const absl::Cleanup forget = [this] { expander_.assigned.clear(); };
  std::map<std::string, Line> latest;  // As in a shell, the last one wins.
  const Assignment* secret = nullptr;  // The last one.
  bool after_secret_map = false;
  const auto read = [&](const Assignment& given) -> const char* {
    if (secret != nullptr && MayContinue(*secret, given))
      return "this may be the rest of the secret above; put the secret on one "
             "line, or a blank line after it";
    if (given.is_bare) return CheckBareName(given.name);
    if (HasAssignment(given.unquoted))
      return "a value runs on into an option's variable; give each its own "
             "line, or put the value in single quotes";
    const auto reader = readers_.find(given.name);
    const Entry* entry =
        reader != readers_.end() ? reader->second.entry : nullptr;
    const bool is_used = expanded.count(given.name) != 0;
    absl::StatusOr<Expansion> value = Expansion();
    if (entry != nullptr || is_used)
      value = Expand(given, entry && entry->secret());
    if (is_used && value.ok())
      expander_.assigned[std::string(given.name)] = *value;
    if (is_used && !value.ok())
      expander_.assigned.erase(std::string(given.name));
    if (entry == nullptr) {
      Skip(given, after_secret_map);
      return nullptr;
    }
    after_secret_map = entry->secret() && TakesMap(entry->type);
    const Line& kept = latest[reader->first] = {given, std::move(value)};
    if (entry->secret()) secret = &kept.given;
    return nullptr;
  };
  if (absl::Status status = ReadEnvFile(text, read); !status.ok())
    return status;

  std::map<int, decltype(latest)::const_iterator> by_line;
  for (auto it = latest.begin(); it != latest.end(); ++it)
    by_line[it->second.given.line] = it;
  for (const auto& [line, it] : by_line) Take(it->first, it->second);
  return absl::OkStatus();
}

KNOBS_INTERNAL_END
