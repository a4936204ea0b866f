// The commands for one running process.

#include <unistd.h>

#include <filesystem>
#include <iostream>
#include <set>

#include "base/errors.h"
#include "base/read_file.h"
#include "knobs/dynamic.h"
#include "knobsctl/admin_client.h"
#include "knobsctl/call.h"
#include "knobsctl/output.h"

KNOBS_INTERNAL_BEGIN
namespace {

using nlohmann::json;

Cell ValueCell(const json& layer, Colour colour = Colour::kPlain) {
  if (!layer.at("error").is_null())
    return {std::string(kErrorText), Colour::kRed};
  return {ShownValue(layer.at("text")), colour};
}

std::string FromOrError(const json& layer) {
  return TextIn(layer, layer.at("error").is_null() ? "from" : "error");
}

json ListOptions(const CtlCall& call, const AdminClient& admin) {
  const auto fold = [](const std::string& text) {
    return Lower(NameOfKey(text));
  };
  const std::string word = call.words.empty() ? "" : fold(call.words[0]);
  json reply = admin.Get("/options");
  json kept = json::array();
  for (json& option : reply.at("options")) {
    const std::string text =
        fold(Cat(TextIn(option, "name"), "\n", TextIn(option, "group"), "\n",
                 TextIn(option, "help")));
    if (text.find(word) != std::string::npos &&
        (!call.only_changed || option.at("changed") == true))
      kept.push_back(std::move(option));
  }
  reply["options"] = std::move(kept);
  return reply;
}

void PrintOptions(const json& reply) {
  std::vector<Row> rows;
  for (const json& option : reply.at("options")) {
    const bool is_default =
        option.at("rank") == "default" && option.at("error").is_null();
    rows.push_back(
        {TextIn(option, "name"),
         ValueCell(option, option.at("changed") == true ? Colour::kCyan
                                                        : Colour::kPlain),
         is_default ? Cell("default", Colour::kFaint) : FromOrError(option)});
  }
  PrintTable({"OPTION", "VALUE", "FROM"}, rows);
}

json GetValue(const CtlCall& call, const AdminClient& admin) {
  const json option = admin.GetOption(call.words.at(0));
  if (option.at("secret") == true)
    throw Refused(TextIn(option, "name") + " is a secret");
  if (!option.at("error").is_null()) throw Refused(TextIn(option, "error"));
  return option.at(call.json ? "value" : "text");
}

// A script gets the very text, which `set` takes back.
void PrintValue(const json& text) {
  const std::string value = text;
  std::cout << (isatty(STDOUT_FILENO) != 0 ? PrintableKeepingLines(value)
                                           : value)
            << "\n";
}

void PrintExplanation(const json& option) {
  PrintLine(Cat(TextIn(option, "name"), " (", TextIn(option, "type"),
                option.at("writable") == true ? "" : "; read-only",
                "): ", TextIn(option, "help")));
  std::vector<Row> rows = {
      {{"in force"}, ValueCell(option, Colour::kCyan), FromOrError(option)}};
  for (const json& layer : option.at("beneath"))
    rows.push_back({{layer.at("pending") == true  ? "after a restart"
                     : layer.at("merged") == true ? "merged"
                                                  : "hidden"},
                    ValueCell(layer),
                    FromOrError(layer)});
  PrintTable({"LAYER", "VALUE", "FROM"}, rows);
  const std::vector<std::string> inputs = option.at("inputs");
  if (!inputs.empty())
    PrintLine(Cat("Its definition reads ", Join(inputs, ", "), "."));
}

json PostChange(const CtlCall& call, const AdminClient& admin) {
  json body = {{"actor", call.actor}, {"dry_run", call.dry_run}};
  if (call.command == "set") body["values"] = call.Assignments();
  if (call.command == "unset") body["names"] = call.words;
  if (!call.lifetime.empty()) body["for"] = call.lifetime;
  return admin.Post("/" + call.command, body);
}

void PrintChange(const json& reply) {
  PrintUndone(reply.at("undone"));
  std::set<std::string> changed;
  for (const json& change : reply.at("changed")) {
    changed.insert(TextIn(change, "name"));
    PrintLine(
        {Cat(TextIn(change, "name"), ": ", ShownValue(change.at("before")),
             " -> ", ShownValue(change.at("after"))),
         Colour::kGreen});
  }
  if (changed.empty())
    PrintLine(std::string("The values in force stay the same."));
  const json& entry = reply.at("entry");
  for (const json& edit : entry.is_null() ? json::array() : entry.at("edits")) {
    const json& after = edit.at("after");
    if (changed.count(TextIn(edit, "name")) == 0 ||
        (!after.empty() && !after.back().at("expires").is_null()))
      PrintLine(Cat("The live value of ", TextIn(edit, "name"), " is ",
                    SettingsText(after), "."));
  }
  PrintCaveats(reply);
  const std::vector<std::string> ignored = reply.at("ignored");
  if (!ignored.empty())
    PrintLine({"Skipped keys: " + Join(ignored, ", "), Colour::kYellow});
  if (reply.at("dry_run") == true)
    PrintLine(std::string("This was a dry run."));
}

void PrintStatus(const json& status) {
  std::vector<Row> sources;
  for (const json& source : status.at("sources")) {
    const size_t ignored = source.at("ignored").size();
    const Cell fine = ignored == 0 ? Cell("ok", Colour::kGreen)
                                   : Cell(Cat("ok; skipped keys: ", ignored),
                                          Colour::kYellow);
    sources.push_back(
        {TextIn(source, "name"), TextIn(source, "rank"),
         source.at("generation").dump(), TextIn(source, "loaded_at"),
         source.at("error").is_null() ? fine : Cell("error", Colour::kRed)});
  }
  PrintTable({"SOURCE", "RANK", "GENERATION", "LAST LOADED", "STATE"}, sources);
  for (const json& source : status.at("sources")) {
    if (!source.at("error").is_null())
      PrintErrorOf(TextIn(source, "name"), TextIn(source, "error"));
  }
  // The values of a row are the members that `fields` names.
  const auto print = [](const json& items, size_t most,
                        const std::vector<std::string>& columns,
                        const std::vector<const char*>& fields) {
    std::vector<Row> rows;
    for (size_t i = 0; i < std::min(most, items.size()); ++i) {
      Row& row = rows.emplace_back();
      for (const char* field : fields) {
        const std::string text = TextIn(items[i], field);
        row.emplace_back(IsOneOf(field, {"text", "before", "after"})
                             ? ShownValue(text)
                             : text);
      }
    }
    if (!rows.empty()) PrintLine(std::string());
    PrintTable(columns, rows);
  };
  print(status.at("pending_restarts"), SIZE_MAX,
        {"PENDING RESTART", "NOW", "THEN", "FROM"},
        {"name", "before", "after", "from"});
  print(status.at("live"), SIZE_MAX,
        {"LIVE OPTION", "VALUE", "FROM", "EXPIRES"},
        {"name", "text", "from", "expires"});
  print(status.at("recent"), 10,
        {"RECENT CHANGE", "BEFORE", "AFTER", "TIME", "ACTOR"},
        {"name", "before", "after", "time", "actor"});
}

// Returns the values of another process, or those in a file of DumpJson's.
json OtherDump(const std::string& path, const CtlCall& call) {
  std::error_code ignored;
  if (std::filesystem::is_socket(path, ignored))
    return AdminClient{path, call.timeout}.Get("/dump");
  const absl::StatusOr<std::string> text = ReadFile(path, kMaxFileBytes);
  const absl::StatusOr<Dynamic> dump =
      text.ok() ? Dynamic::FromJson(*text) : text.status();
  if (!dump.ok()) throw Refused(Cat(path, ": ", dump.status().message()));
  if (dump->map() == nullptr)
    throw Refused(path + ": it is no dump, which is a JSON object");
  return json::parse(dump->ToJson());
}

json DiffDumps(const CtlCall& call, const AdminClient& admin) {
  const json here = admin.Get("/dump");
  const json there = OtherDump(call.words.at(0), call);
  json both = here;
  both.update(there);
  // An old dump, or a config file, may have a value that is a secret here.
  if (both.size() > here.size()) {
    const json reply = admin.Get("/options");
    for (const json& option : reply.at("options")) {
      if (option.at("secret") == true) both.erase(TextIn(option, "name"));
    }
  }
  json differences = json::array();
  for (const auto& item : both.items()) {
    json difference = {{"name", item.key()}};
    if (here.contains(item.key())) difference["here"] = here[item.key()];
    if (there.contains(item.key())) difference["there"] = there[item.key()];
    if (difference.size() < 3 || difference["here"] != difference["there"])
      differences.push_back(std::move(difference));
  }
  return {{"differences", std::move(differences)}};
}

void PrintDifferences(const json& reply) {
  const auto side = [](const json& difference, const char* name) {
    if (!difference.contains(name)) return Cell("(absent)", Colour::kFaint);
    return Cell(difference[name].dump());
  };
  std::vector<Row> rows;
  for (const json& difference : reply.at("differences"))
    rows.push_back({TextIn(difference, "name"), side(difference, "here"),
                    side(difference, "there")});
  PrintTable({"OPTION", "HERE", "THERE"}, rows);
  if (rows.empty())
    PrintLine(std::string("No value differs. Secrets are not compared."));
}

}  // namespace

int RunOnProcess(const CtlCall& call) {
  const AdminClient admin = {call.socket, call.timeout};
  const auto show = [&](const json& reply, void (*for_people)(const json&)) {
    call.json ? PrintJson(reply) : for_people(reply);
    return 0;
  };
  const std::string& command = call.command;
  if (command == "list") return show(ListOptions(call, admin), &PrintOptions);
  if (command == "get") return show(GetValue(call, admin), &PrintValue);
  if (command == "explain")
    return show(admin.GetOption(call.words.at(0)), &PrintExplanation);
  if (command == "diff") return show(DiffDumps(call, admin), &PrintDifferences);
  if (command == "history")
    return show(admin.Get("/history"),
                [](const json& reply) { PrintHistory(reply.at("history")); });
  if (command == "metrics") {
    return show({{"metrics", admin.GetText("/metrics")}},
                [](const json& reply) {
                  std::cout << PrintableKeepingLines(TextIn(reply, "metrics"));
                });
  }
  if (command != "status") return show(PostChange(call, admin), &PrintChange);
  const json status = admin.Get("/status");
  show(status, &PrintStatus);
  return status.at("ok") == true ? 0 : 1;
}

KNOBS_INTERNAL_END
