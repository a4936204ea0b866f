#include "flags/help.h"

#include <map>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/read_file.h"
#include "core/lookup.h"
#include "core/providers.h"
#include "files/flagfile_loader.h"
#include "files/formats/readers.h"
#include "report/report.h"
#include "value/format.h"

KNOBS_INTERNAL_BEGIN
namespace {

constexpr size_t kPageWidth = 80;
constexpr size_t kSecondColumn = 30;

// The parts of the page, in order.
enum class Part : uint8_t { kUngrouped, kGroup, kAbslFlags, kBuiltin };

struct Row {
  ListedFlag flag;
  Part part = Part::kBuiltin;
  std::string heading = "Configuration";
  std::string file{};
  std::string syntax{};  // Such as "--app_threads=INT32".
  std::string description{};
  std::vector<std::string> notes{};
  std::string keywords{};  // What else --help=WORD looks in.
};

// Returns prose that is safe to print, with its line breaks.
std::string PrintableLines(std::string_view text) {
  return absl::StrJoin(
      absl::StrSplit(ToAbsl(text), '\n'), "\n",
      [](std::string* out, absl::string_view line) {
        *out += PrintableProse(absl::StrReplaceAll(
            absl::StripTrailingAsciiWhitespace(line), {{"\t", " "}}));
      });
}

std::string DescriptionOf(const OptionInfo& info) {
  std::string text = info.help;
  if (!info.deprecated.empty()) text += Cat(" Deprecated: ", info.deprecated);
  for (const std::string& line : FieldLines(info.fields)) text += "\n- " + line;
  return PrintableLines(text);
}

// Returns short notes such as "repeatable" and "variable APP_N". They leave out
// the type, the limits and the default.
std::vector<std::string> NotesOn(const OptionInfo& info) {
  std::vector<std::string> notes;
  if (info.required) notes.emplace_back("required");
  if (info.repeatable) notes.emplace_back("repeatable");
  if (info.merge)
    notes.emplace_back(StartsWith(info.type, "list") ? "+a,-b edits it"
                                                     : "merged by key");
  if (!info.env.empty()) notes.push_back(Cat("variable ", Printable(info.env)));
  if (!info.tags.empty())
    notes.push_back(PrintableProse(Join(info.tags, ", ")));
  return notes;
}

// Fills in the syntax and the notes on the values, which are as people see
// them.
void Describe(const std::string& value_name, const std::string& fallback,
              const std::string& current, bool is_required, Row& row) {
  row.syntax = Cat("--", row.flag.name);
  if (!row.flag.has_flag) {
    row.syntax = Cat(row.flag.name, " (no flag)");
  } else if (!row.flag.is_bool) {
    row.syntax += Cat("=", value_name);
  } else if (fallback != "false" || is_required) {
    row.syntax += Cat(", --no", row.flag.name);
  }
  if (!is_required) row.notes.push_back(Cat("default: ", fallback));
  if (!current.empty() && current != fallback)
    row.notes.push_back(Cat("currently: ", current));
}

Row RowForOption(const ListedFlag& flag) {
  const OptionInfo info = flag.option->Info();
  const Explanation why = flag.option->Explain();
  Row row = {flag, Part::kGroup, PrintableProse(info.group), info.defined_at};
  if (info.group.empty()) row.part = Part::kUngrouped;
  if (info.adopted) {
    row.part = Part::kAbslFlags;
  } else {
    row.file = NormalFileName(row.file.substr(0, row.file.rfind(':')).c_str());
  }
  row.description = DescriptionOf(info);
  row.keywords = Join(NotesOn(info), "\n");
  Describe(info.value_name, DefaultOf(why), why.winner.value, info.required,
           row);
  if (!info.limits.empty()) row.notes.push_back(info.limits);
  for (std::string& note : NotesOn(info)) row.notes.push_back(std::move(note));
  for (const std::string& alias : info.aliases)
    row.notes.push_back(Cat("old name --", alias));
  return row;
}

Row RowFor(const ListedFlag& flag) {
  if (flag.option) return RowForOption(flag);
  Row row = {flag};
  if (const auto& own = flag.program_flag) {
    row.part = Part::kAbslFlags;
    row.file = own->handle().Filename();
    row.description = PrintableLines(own->handle().Help());
    const Domain domain = {&own->type()};
    Describe(ValueName(domain), Display(domain, own->Default()),
             Display(domain, own->Read()), /*is_required=*/false, row);
  } else {
    const BuiltinFlag& builtin = *FindBuiltinFlag(flag.name);
    row.syntax =
        Cat("--", flag.name, builtin.value.empty() ? "" : "=", builtin.value);
    row.description = HelpFor(builtin);
  }
  return row;
}

bool IsAskedFor(const Row& row, const Usage& usage) {
  if (usage.is == Usage::Is::kFullHelp)
    return row.flag.option || !row.flag.hidden;
  if (row.flag.hidden) return false;
  if (usage.match.empty()) {
    return (usage.every_option && !row.flag.program_flag) ||
           usage.in_file(row.file);
  }
  std::string text = Cat(row.flag.name, "\n", row.file, "\n", row.description,
                         "\n", row.keywords);
  if (row.part == Part::kGroup) text += Cat("\n", row.heading);
  return absl::StrContains(text, usage.match);
}

// Writes the second column, and starts a new line when a phrase does not fit.
class Column {
 public:
  // `first` is the first column.
  explicit Column(const std::string& first)
      : text_(first), width_(Width(first)) {
    if (width_ + 2 > kSecondColumn) Break();
  }

  void Break() {
    text_ += "\n";
    width_ = 0;
    has_words_ = false;
  }

  // A phrase that is too long for any line is broken at its spaces.
  void Add(std::string_view phrase) {
    if (kSecondColumn + Width(phrase) > kPageWidth &&
        phrase.find(' ') != std::string_view::npos)
      return AddWords(phrase);
    if (!Fits(phrase)) Break();
    const size_t gap = has_words_ ? 1 : kSecondColumn - width_;
    text_ += Cat(std::string(gap, ' '), phrase);
    width_ += gap + Width(phrase);
    has_words_ = true;
  }
  void AddWords(std::string_view words) {
    for (const absl::string_view word :
         absl::StrSplit(ToAbsl(words), ' ', absl::SkipEmpty()))
      Add(ToStd(word));
  }

  bool Fits(std::string_view phrase) const {
    return !has_words_ || width_ + 1 + Width(phrase) <= kPageWidth;
  }
  std::string Finish() && {
    return width_ == 0 ? std::move(text_) : text_ + "\n";
  }

 private:
  std::string text_;
  size_t width_;
  bool has_words_ = false;
};

std::string Render(const Row& row) {
  Column column(Cat("  ", row.syntax));
  bool is_first = true;
  for (const absl::string_view line :
       absl::StrSplit(ToAbsl(Trim(row.description)), '\n')) {
    if (!std::exchange(is_first, false)) column.Break();
    column.AddWords(ToStd(line));
  }
  if (!row.notes.empty() && !column.Fits(Cat("[", Join(row.notes, "; "), "]")))
    column.Break();
  for (const std::string& note : row.notes) {
    column.Add(Cat(&note == &row.notes.front() ? "[" : "", note,
                   &note == &row.notes.back() ? "]" : ";"));
  }
  return std::move(column).Finish();
}

// Flags with no group go under their file, unless all such options share one.
std::string Lists(const Usage& usage, Listing listing) {
  std::vector<Row> rows;
  std::set<std::string> files;
  for (const ListedFlag& flag : ListFlags(listing)) {
    Row row = RowFor(flag);
    if (!IsAskedFor(row, usage)) continue;
    if (row.part == Part::kUngrouped) files.insert(row.file);
    rows.push_back(std::move(row));
  }
  std::map<std::pair<Part, std::string>,
           std::map<std::string_view, std::string>>
      sections;
  for (Row& row : rows) {
    if (row.part == Part::kAbslFlags)
      row.heading = Cat("Flags from ", Printable(row.file));
    if (row.part == Part::kUngrouped) {
      row.heading = files.size() == 1
                        ? "Options"
                        : Cat("Options from ", Printable(row.file));
    }
    sections[{row.part, row.heading}][row.flag.name] += Render(row);
  }
  std::string text;
  for (const auto& [heading, flags] : sections) {
    text += Cat(text.empty() ? "" : "\n", heading.second, ":\n");
    for (const auto& [name, lines] : flags) text += lines;
  }
  return text.empty() ? "No flags matched.\n" : text;
}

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
  if (flag.name == kUnknownKeysFlag) return {"error", "warn"};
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
    if (StartsWith(info.value_name, "CHOICE")) return info.choices;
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

ABSL_ATTRIBUTE_COLD std::vector<ListedFlag> ListFlags(Listing listing) {
  std::vector<ListedFlag> flags;
  for (Entry* entry : AllEntries()) {
    flags.push_back({entry->name, IsSwitch(*entry), entry->spec().hidden,
                     Access::Make<AnyOption>(entry), std::nullopt,
                     HasFlag(*entry)});
  }
  for (const BuiltinFlag& flag : kBuiltinFlags)
    flags.push_back({flag.name, flag.value.empty()});
  if (listing == Listing::kKnobsFlags) return flags;
  for (const ProgramFlag& flag : ProgramFlag::All()) {
    if (FindOptionOfFlag(flag.name()) != nullptr) continue;
    flags.push_back({flag.name(), IsBool(flag.type()), flag.help_is_stripped(),
                     std::nullopt, flag});
  }
  return flags;
}

ABSL_ATTRIBUTE_COLD std::string HelpPage(const Usage& usage) {
  const std::string message = ProgramUsage();
  return Cat(message.empty()
                 ? Cat("Usage: ", Printable(ProgramName()), " [FLAG...]")
                 : Cat(Printable(ProgramName()), ": ", Trim(message)),
             "\n\n", Lists(usage, Listing::kEveryFlag),
             "\n--help=WORD lists the flags that have the word in their name, "
             "help, group,\n"
             "tags or file. --helpfull lists every flag.\n");
}

ABSL_ATTRIBUTE_COLD std::string HelpForOptions() {
  return Lists({Usage::Is::kHelp, "", nullptr, /*every_option=*/true},
               Listing::kKnobsFlags);
}

ABSL_ATTRIBUTE_COLD std::string HelpFor(const OptionInfo& info,
                                        std::string_view name) {
  if (name != info.name) return Cat("An old name of --", info.name, ".");
  std::string help =
      Cat(DescriptionOf(info), "\n[", Described{info, {}}.Summary());
  for (const std::string& note : NotesOn(info)) help += Cat("; ", note);
  return help + "]";
}

std::string HelpFor(const BuiltinFlag& flag) {
  std::string help(flag.help);
  if (flag.name == kPrintFlag) {
    help += Cat(" The formats are ", Join(kPrintFormats, ", "), ".");
  }
  if (flag.name == kFileFlag)
    help += Cat(" The formats are ", FormatNames(), ".");
  if (flag.name != kPresetFlag) return help;
  for (const auto& [name, preset] : DefinedPresets()) {
    help += Cat("\n", Printable(name), preset.help.empty() ? "" : ": ",
                PrintableLines(preset.help));
  }
  return help;
}

ABSL_ATTRIBUTE_COLD std::string BashCompletion(std::string_view program) {
  const std::vector<ListedFlag> all = ListFlags(Listing::kEveryFlag);
  std::map<std::string_view, const ListedFlag*> by_name;
  for (const ListedFlag& flag : all) {
    if (!flag.hidden && flag.has_flag) by_name[flag.name] = &flag;
  }
  std::string flags = "--help";
  std::string cases;
  for (const auto& [name, flag] : by_name) {
    flags += Cat("\n      --", name, flag->is_bool ? Cat(" --no", name) : "");
    cases += CaseFor(*flag, all);
  }
  program = BaseName(program);
  return absl::StrReplaceAll(
      kScript,
      {{"@function@", Cat("_knobs_", absl::BytesToHexString(ToAbsl(program)))},
       {"@program@", BashWord(program)},
       {"@flags@", flags},
       {"@cases@", cases}});
}

KNOBS_INTERNAL_END
