#include "flags/help_page.h"

#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "access/winner.h"
#include "flags/catalog.h"
#include "flags/help.h"
#include "sources/first_reading.h"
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
};

std::string ValueName(const Domain& domain) {
  const ItemType& item = *domain.type->item;
  std::string name = Upper(TypeName(item));
  if (item.kind == Kind::kCustom || item.kind == Kind::kEnum) name = "VALUE";
  if (item.measure == Measure::kTime ||
      SameType(item, kItemType<absl::Duration>))
    name = "DURATION";
  if (item.measure == Measure::kBytes) name = "SIZE";
  if (!domain.choices.empty()) name = "CHOICE";
  if (!HasItems(*domain.type)) return name;
  return Cat(IsList(*domain.type) ? "" : "KEY=", name, ",...");
}

// Fills in the syntax and the notes on the values.
void Describe(const Domain& domain, const Value& fallback, const Value& current,
              Row& row) {
  row.syntax = Cat("--", row.flag.name);
  if (!row.flag.is_bool) {
    row.syntax += Cat("=", ValueName(domain));
  } else if (domain.secret || Decode<bool>(fallback)) {
    row.syntax += Cat(", --no", row.flag.name);
  }
  row.notes.push_back(Cat("default: ", Display(domain, fallback)));
  if (!domain.secret && !SameValue(fallback, current))
    row.notes.push_back(Cat("currently: ", Display(domain, current)));
}

Row RowForOption(const ListedFlag& flag) {
  Entry& entry = *flag.option;
  const LayerPtr fallback = CurrentDefault(entry);
  const LayerPtr current = PeekWinner(entry);
  const Definition& definition = entry.definition();
  Row row = {flag, Part::kGroup, PrintableProse(definition.texts().group)};
  if (definition.texts().group.empty()) row.part = Part::kUngrouped;
  if (entry.adoption != nullptr) row.part = Part::kAbslFlags;
  row.file = entry.adoption ? entry.handle.site.file
                            : NormalFileName(entry.handle.site.file);
  row.description = DescriptionOf(entry);
  Describe(definition.domain, fallback->value,
           (current->error.ok() ? current : fallback)->value, row);
  if (std::string limits = Limits(definition.domain); !limits.empty())
    row.notes.push_back(std::move(limits));
  for (std::string& note : NotesOn(entry)) row.notes.push_back(std::move(note));
  for (const std::string& alias : definition.texts().aliases)
    row.notes.push_back(Cat("old name --", alias));
  return row;
}

Row RowFor(const ListedFlag& flag) {
  if (flag.option != nullptr) return RowForOption(flag);
  Row row = {flag};
  if (const auto& own = flag.program_flag) {
    row.part = Part::kAbslFlags;
    row.file = own->handle().Filename();
    row.description = PrintableLines(own->handle().Help());
    Describe({&own->type()}, own->Default(), own->Read(), row);
  } else {
    const BuiltinFlag& builtin = *FindBuiltinFlag(flag.name);
    row.syntax = Cat("--", flag.name, "=", builtin.value);
    row.description = HelpFor(builtin);
  }
  return row;
}

bool IsAskedFor(const Row& row, const Usage& usage) {
  if (usage.is == Usage::Is::kFullHelp)
    return row.flag.option != nullptr || !row.flag.hidden;
  if (row.flag.hidden) return false;
  if (usage.match.empty()) {
    return (usage.every_option && !row.flag.program_flag) ||
           usage.in_file(row.file);
  }
  std::string text = Cat(row.flag.name, "\n", row.file, "\n", row.description);
  if (row.part == Part::kGroup) text += Cat("\n", row.heading);
  if (row.flag.option != nullptr) {
    for (const std::string& note : NotesOn(*row.flag.option))
      text += Cat("\n", note);
  }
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

  // A phrase that is too long for any line is broken at its blanks.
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
    sections[{row.part, row.heading}][row.flag.name] = Render(row);
  }
  std::string text;
  for (const auto& [heading, flags] : sections) {
    text += Cat(text.empty() ? "" : "\n", heading.second, ":\n");
    for (const auto& [name, lines] : flags) text += lines;
  }
  return text.empty() ? "No flags matched.\n" : text;
}

}  // namespace

std::string HelpPage(const Usage& usage) {
  const std::string message = ProgramUsage();
  return Cat(message.empty()
                 ? Cat("Usage: ", Printable(ProgramName()), " [FLAG...]")
                 : Cat(Printable(ProgramName()), ": ", Trim(message)),
             "\n\n", Lists(usage, Listing::kEveryFlag),
             "\n--help=WORD lists the flags that have the word in their name, "
             "help, group,\n"
             "tags or file. --helpfull lists every flag.\n");
}

std::string HelpForOptions() {
  return Lists({Usage::Is::kHelp, "", nullptr, /*every_option=*/true},
               Listing::kKnobsFlags);
}

KNOBS_INTERNAL_END
