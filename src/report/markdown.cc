// Writes the options as tables in GitHub's Markdown.

#include <map>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "report/report.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Returns Markdown that shows `text` as it is, on one line. GitHub would keep
// the escapes in a URL that it made a link of, so this makes sure that it finds
// none.
std::string Markdown(std::string_view text) {
  std::string out = EscapeHtml(
      absl::StrReplaceAll(ProseOnOneLine(text), {{"\\", "\\\\"},
                                                 {"`", "\\`"},
                                                 {"*", "\\*"},

                                                 {"[", "\\["},
                                                 {"]", "\\]"},
                                                 {"|", "\\|"},
                                                 {"~", "\\~"},
                                                 {"$", "\\$"},
                                                 {"#", "\\#"},
                                                 {"://", "\\://"},
                                                 {"www.", "www\\."}}));
  // An underscore within a word starts no emphasis.
  for (size_t i = 0; (i = out.find('_', i)) != std::string::npos; ++i) {
    if (i == 0 || !absl::ascii_isalnum(static_cast<unsigned char>(out[i - 1])))
      out.insert(i++, "\\");
  }
  return out;
}

std::string RowFor(const Described& option) {
  const OptionInfo& info = option.info;
  return Cat("| `", info.name, "` | ", Markdown(option.Summary()), " | ",
             Markdown(DefaultOf(option.why)), " | ", Markdown(info.env), " | ",
             Markdown(option.HelpWithNotes()), " |\n");
}

}  // namespace

std::string MarkdownTables() {
  std::map<std::string, std::string> rows_by_group;
  for (const Described& option : DescribeAll())
    rows_by_group[option.info.group] += RowFor(option);
  if (rows_by_group.empty()) rows_by_group[""] = "";
  std::string text;
  for (const auto& [group, rows] : rows_by_group) {
    if (!text.empty()) text += "\n";
    if (!group.empty()) text += Cat("## ", Markdown(group), "\n\n");
    text += Cat("| Option | Type | Default | Variable | Description |\n",
                "|---|---|---|---|---|\n", rows);
  }
  return text;
}

KNOBS_INTERNAL_END
