#include "base/variables.h"

#include <unistd.h>
#ifdef __APPLE__
#include <crt_externs.h>
#endif

#include <cstdlib>
#include <string_view>

#include "base/platform.h"

KNOBS_INTERNAL_BEGIN

void ForEachVariable(
    absl::FunctionRef<void(std::string_view name, std::string_view text)> use) {
#ifdef __APPLE__  // There, only a program may refer to `environ`.
  char** const environ = *_NSGetEnviron();
#endif
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    const size_t equals = assignment.find('=');
    if (equals == std::string_view::npos) continue;
    use(assignment.substr(0, equals), assignment.substr(equals + 1));
  }
}

std::optional<std::string> GetVariable(const std::string& name) {
  const char* text = std::getenv(name.c_str());
  if (text == nullptr) return std::nullopt;
  return text;
}

absl::Status SetVariable(const std::string& name,
                         const std::optional<std::string>& text) {
  const int result = text.has_value() ? setenv(name.c_str(), text->c_str(), 1)
                                      : unsetenv(name.c_str());
  return result == 0 ? absl::OkStatus() : ErrnoStatus();
}

std::vector<std::string> VariableNames() {
  std::vector<std::string> names;
  ForEachVariable([&](std::string_view name, std::string_view /*text*/) {
    names.emplace_back(name);
  });
  return names;
}

std::map<std::string, std::string> AllVariables() {
  std::map<std::string, std::string> variables;
  ForEachVariable([&](std::string_view name, std::string_view text) {
    variables.emplace(name, text);
  });
  return variables;
}

std::optional<std::string> Variables::Get(const std::string& name) {
  constexpr int kMostWalks = 64;
  if (copy_ == nullptr) {
    if (++lookups_ <= kMostWalks) return GetVariable(name);
    copy_ = std::make_unique<decltype(copy_)::element_type>();
    ForEachVariable([&](std::string_view variable, std::string_view text) {
      copy_->emplace(variable, text);
    });
  }
  const auto found = copy_->find(name);
  if (found == copy_->end()) return std::nullopt;
  return found->second;
}

KNOBS_INTERNAL_END
