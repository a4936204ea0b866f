#include "flags/bash_completion.h"

#include <map>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "core/providers.h"
#include "flags/catalog.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Bash splits "--mode=fa" into three words, and also splits at ":", unless the
// user has changed COMP_WORDBREAKS. The script avoids `compgen -W`, which would
// expand the words.
constexpr const char* kScript =
    R"(# Completion for bash. Source this file, or put it among bash's completions.
@function@() {
  local at=$COMP_CWORD word=${COMP_WORDS[COMP_CWORD]}
  local flag= kept= typed= joined= list= choice choices=()
  while ((at > 1)) && [[ $word == :* || ${COMP_WORDS[at - 1]} == : && $word != --* ]]; do
    word=${COMP_WORDS[--at]}$word
    typed=${word%:*}:
  done
  local before=${COMP_WORDS[at - 1]}
  if [[ $word == = ]]; then
    flag=$before word= joined=1
  elif [[ $before == = ]]; then
    flag=${COMP_WORDS[at - 2]} joined=1
  elif [[ $word == -*=* ]]; then
    flag=${word%%=*} kept=${word%%=*}= word=${word#*=} joined=1
  elif [[ $word == -* ]]; then
    choices=(@flags@)
  else
    flag=$before
  fi
  case $flag in
@cases@  esac
  if [[ $list && $word == *,* ]]; then
    kept+=${word%,*}, word=${word##*,}
  fi
  COMPREPLY=()
  for choice in ${choices[@]+"${choices[@]}"}; do
    printf -v choice %q "$choice"
    [[ $choice == "$word"* ]] || continue
    choice=$kept$choice
    COMPREPLY+=("${choice#"$typed"}")
  done
}
complete -o default -F @function@ -- @program@
)";

// Returns a word that bash reads as `text`, and that is safe to print.
std::string BashWord(std::string_view text) {
  return Cat("$'",
             Printable(absl::StrReplaceAll(ToAbsl(text),
                                           {{"\\", "\\\\"}, {"'", "\\'"}})),
             "'");
}

std::vector<std::string> ChoicesFor(const ListedFlag& flag,
                                    const std::vector<ListedFlag>& all) {
  std::vector<std::string> choices;
  if (flag.is_bool) return {"true", "false"};
  if (flag.name == kPrintFlag)
    return {kPrintFormats.begin(), kPrintFormats.end()};
  if (flag.name == kExplainFlag) {
    for (const ListedFlag& other : all) {
      if (other.option && !other.hidden) choices.emplace_back(other.name);
    }
  } else if (flag.name == kPresetFlag) {
    for (const auto& [name, preset] : DefinedPresets()) choices.push_back(name);
  } else if (flag.option) {
    const OptionInfo info = flag.option->Info();
    if (!StartsWith(info.value_name, "KEY=")) return info.choices;
  }
  return choices;
}

// Returns one branch of the script's `case`, or "" if the flag has no choices.
std::string CaseFor(const ListedFlag& flag,
                    const std::vector<ListedFlag>& all) {
  std::string words;
  for (const std::string& choice : ChoicesFor(flag, all))
    words += Cat(words.empty() ? "" : " ", BashWord(choice));
  if (words.empty()) return words;
  // A bool takes a value only after "=".
  const char* condition = flag.is_bool ? "[[ -z $joined ]] || " : "";
  const char* list =
      flag.option && EndsWith(flag.option->Info().value_name, ",...")
          ? "list=1 "
          : "";
  return Cat("    --", flag.name, ") ", condition, list, "choices=(", words,
             ") ;;\n");
}

}  // namespace

std::string BashCompletion(std::string_view program) {
  const std::vector<ListedFlag> all = ListFlags(Listing::kEveryFlag);
  std::map<std::string_view, const ListedFlag*> by_name;
  for (const ListedFlag& flag : all) {
    if (!flag.hidden) by_name[flag.name] = &flag;
  }
  std::string flags = "--help";
  std::string cases;
  for (const auto& [name, flag] : by_name) {
    flags += Cat("\n      --", name, flag->is_bool ? Cat(" --no", name) : "");
    cases += CaseFor(*flag, all);
  }
  program.remove_prefix(program.rfind('/') + 1);
  return absl::StrReplaceAll(
      kScript,
      {{"@function@", Cat("_knobs_", absl::BytesToHexString(ToAbsl(program)))},
       {"@program@", BashWord(program)},
       {"@flags@", flags},
       {"@cases@", cases}});
}

KNOBS_INTERNAL_END
