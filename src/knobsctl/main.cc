// knobsctl's command line: its flags, its help and its completion.

#include <pwd.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <iostream>
#include <set>

#include "admin/protocol.h"
#include "base/text.h"
#include "knobsctl/admin_client.h"
#include "knobsctl/call.h"
#include "knobsctl/output.h"

KNOBS_INTERNAL_BEGIN
namespace {

constexpr const char* kExamples = R"(Examples:
  export KNOBSCTL_SOCKET=/run/app/knobs.sock
  knobsctl list --changed
  knobsctl set app_log_level=debug --for 10m
  knobsctl undo
  knobsctl --etcd etcd-1:2379 --prefix /app/ set app_qps=50 --wait

The exit status is 0, 1 for a refusal, or 2 for a wrong call.)";

constexpr const char* kEtcdGroup = "With etcd";

std::string LoginName() {
  if (const char* name = std::getenv("SUDO_USER")) return name;
  const passwd* user = getpwuid(getuid());
  return user != nullptr ? user->pw_name : Cat("uid ", getuid());
}

absl::Duration DurationOf(const char* flag, const std::string& text) {
  absl::Duration duration;
  if (!absl::ParseDuration(text, &duration) ||
      duration < absl::Milliseconds(1) || duration > kLongestLifetime)
    throw WrongCall(Cat(flag, " takes a time such as 30s, 10m or 48h, not ",
                        Excerpt(text)));
  return duration;
}

void AddGlobalFlags(CLI::App& app, CtlCall& call) {
  app.set_version_flag(
      "--version", Cat("knobsctl ", KNOBS_VERSION / 10000, ".",
                       KNOBS_VERSION / 100 % 100, ".", KNOBS_VERSION % 100));
  app.add_option("-s,--socket", call.socket, "The process's admin socket")
      ->envname("KNOBSCTL_SOCKET")
      ->type_name("PATH");
  app.add_flag("--json", call.json, "Print JSON");
  app.add_option("--actor", call.actor,
                 "Who makes the change; your login name by default")
      ->type_name("NAME");
  app.add_option_function<std::string>(
         "--timeout",
         [&call](const std::string& text) {
           call.timeout = DurationOf("--timeout", text);
         },
         "How long to wait; 30s by default")
      ->type_name("TIME");

  app.add_option("--etcd", call.endpoints,
                 "Act on the fleet, through these members")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("HOST:PORT")
      ->group(kEtcdGroup);
  const auto add = [&](const char* name, auto& value, const char* type,
                       const char* help) {
    return app.add_option(name, value, help)
        ->type_name(type)
        ->group(kEtcdGroup);
  };
  add("--prefix", call.prefix, "PREFIX", "The prefix that the fleet follows");
  add("--status-prefix", call.status_prefix, "PREFIX",
      "Where it reports; /app-status/ for /app/ by default");
  add("--program", call.program, "PATH",
      "Try values on this program, in place of the process at -s");
  add("--program-flag", call.program_flags, "FLAG",
      "A flag that the program needs; repeatable")
      ->allow_extra_args(false);
  add("--cacert", call.ca_file, "FILE", "The authority of etcd's certificate");
  add("--cert", call.cert_file, "FILE", "A client certificate");
  add("--key", call.key_file, "FILE", "Its key");
  add("--user", call.user, "NAME",
      "etcd's user, whose password is in KNOBSCTL_PASSWORD");
}

void AddCommands(CLI::App& app, CtlCall& call) {
  const auto add = [&](const char* name, const char* help,
                       const char* example) {
    return app.add_subcommand(name, help)
        ->group("Commands")
        ->footer(Cat("Example:\n  knobsctl -s SOCKET ", example,
                     "\n\nknobsctl --help has the flags of all commands."));
  };
  const auto takes = [&](CLI::App* command, const char* what, const char* help,
                         bool many) {
    if (many) return command->add_option(what, call.words, help)->type_name("");
    return command
        ->add_option_function<std::string>(
            what, [&call](const std::string& word) { call.words = {word}; },
            help)
        ->type_name("");
  };
  CLI::App* list =
      add("list", "List the options, or etcd's keys", "list pool --changed");
  takes(list, "WORD", "Only those that mention this", false);
  list->add_flag("--changed", call.only_changed,
                 "Only those that differ from their defaults");
  takes(add("get", "Print one value", "get app_qps"), "NAME", "The option",
        false)
      ->required();
  takes(add("explain", "Say why an option has its value", "explain app_qps"),
        "NAME", "The option", false)
      ->required();

  CLI::App* set = add("set", "Set live values, all or none",
                      "set app_qps=50 app_burst=80 --for 10m");
  takes(set, "ASSIGNMENT", "NAME=VALUE, with the value as a flag would give it",
        true)
      ->required();
  set->add_option_function<std::string>(
         "--for",
         [&call](const std::string& text) {
           call.lifetime = absl::FormatDuration(DurationOf("--for", text));
         },
         "Withdraw the values after this time")
      ->type_name("TIME");
  CLI::App* unset = add("unset", "Withdraw live values", "unset app_qps");
  takes(unset, "NAME", "The options", true)->required();
  CLI::App* undo = add("undo", "Take back the last change that is not undone",
                       "undo --dry-run");
  add("history", "List the changes, newest first", "history");
  CLI::App* reload =
      add("reload", "Read the config files again", "reload --dry-run");
  for (CLI::App* command : {set, unset, undo, reload}) {
    command->add_flag("--dry-run", call.dry_run,
                      "Say what would change, and change nothing");
    if (command == reload) continue;
    command
        ->add_flag("--wait", call.wait,
                   "Wait until every process has applied it")
        ->group(kEtcdGroup);
    command->add_flag("--force", call.force, "Do not try the values first")
        ->group(kEtcdGroup);
  }
  add("status", "Show the sources, or the fleet's processes; 1 on an error",
      "status");
  add("metrics", "Print Prometheus metrics", "metrics");
  takes(add("diff", "Compare with another process, or a JSON dump",
            "diff runs/42/config.json"),
        "OTHER", "A socket, or a file", false)
      ->required();
}

void CheckForFleet(CtlCall& call) {
  if (!IsOneOf(call.command,
               {"list", "set", "unset", "undo", "history", "status"}))
    throw WrongCall(call.command + " is for one process; leave out --etcd");
  if (!call.lifetime.empty())
    throw WrongCall("--for is for one process; values in etcd do not expire");
  if (call.only_changed) throw WrongCall("--changed is for one process");
  if (call.prefix.empty()) throw WrongCall("--etcd needs --prefix");
  if (call.command == "set" && !call.force && call.socket.empty() &&
      call.program.empty())
    throw WrongCall(
        "give -s SOCKET or --program PATH to try the values first, or --force");
  if (call.status_prefix.empty()) {
    if (!EndsWith(call.prefix, "/"))
      throw WrongCall(
          "--prefix must end in /, unless --status-prefix is given");
    call.status_prefix =
        call.prefix.substr(0, call.prefix.size() - 1) + "-status/";
  }
}

int Run(const CLI::App& app, CtlCall& call) {
  if (app.get_subcommands().empty())
    throw WrongCall("give a command; knobsctl --help lists them");
  const CLI::App& command = *app.get_subcommands().front();
  call.command = command.get_name();
  if (call.actor.empty() && IsOneOf(call.command, {"set", "unset", "undo"}))
    call.actor = LoginName();
  if (call.command == "set") call.Assignments();
  if (app.count("--etcd") != 0) {
    CheckForFleet(call);
    return RunOnFleet(call);
  }
  for (const CLI::App* scope : {&app, &command}) {
    for (const CLI::Option* flag : scope->get_options()) {
      if (flag->count() != 0 && flag->get_group() == kEtcdGroup)
        throw WrongCall(flag->get_name() + " needs --etcd");
    }
  }
  if (call.socket.empty())
    throw WrongCall("give -s SOCKET, or set KNOBSCTL_SOCKET");
  return RunOnProcess(call);
}

// Returns what may stand in the place of the last of `words`.
std::vector<std::string> Candidates(const CLI::App& app,
                                    std::vector<std::string> words) {
  const std::string last = words.back();
  words.pop_back();
  const char* variable = std::getenv("KNOBSCTL_SOCKET");
  std::string socket = variable != nullptr ? variable : "";
  const CLI::App* command = nullptr;
  const CLI::Option* wants_value = nullptr;
  for (const std::string& word : words) {
    if (word == "=") continue;  // Bash makes that a word.
    if (const CLI::Option* flag = std::exchange(wants_value, nullptr)) {
      if (flag->check_name("-s")) socket = word;
      continue;
    }
    for (const CLI::App* scope : {&app, command}) {
      const CLI::Option* flag = scope && StartsWith(word, "-")
                                    ? scope->get_option_no_throw(word)
                                    : nullptr;
      if (flag != nullptr && flag->get_items_expected_max() > 0)
        wants_value = flag;
    }
    for (const CLI::App* other : app.get_subcommands(nullptr)) {
      if (command == nullptr && other->get_name() == word) command = other;
    }
  }
  std::vector<std::string> found;
  if (wants_value != nullptr || (!words.empty() && words.back() == "="))
    return found;
  if (StartsWith(last, "-")) {
    for (const CLI::App* scope : {&app, command ? command : &app}) {
      for (const CLI::Option* flag : scope->get_options())
        found.push_back(flag->get_name());
    }
  } else if (command == nullptr) {
    for (const CLI::App* other : app.get_subcommands(nullptr))
      found.push_back(other->get_name());
  } else if (IsOneOf(command->get_name(),
                     {"list", "get", "explain", "set", "unset"})) {
    const bool sets = command->get_name() == "set";
    const nlohmann::json reply =
        AdminClient{socket, absl::Seconds(2)}.Get("/options");
    for (const nlohmann::json& option : reply.at("options")) {
      if (option.at("hidden") == false &&
          (!sets || option.at("writable") == true))
        found.push_back(TextIn(option, "name") + (sets ? "=" : ""));
    }
  }
  return found;
}

int Complete(const CLI::App& app, const std::vector<std::string>& words) {
  const std::vector<std::string> all = Candidates(app, words);
  for (const std::string& word : std::set(all.begin(), all.end())) {
    if (StartsWith(word, words.back())) PrintLine(word);
  }
  return 0;
}

int Main(int argc, char** argv) {
  CtlCall call;
  call.argv = argv;
  const auto fail = [&](int status, const std::string& message) {
    if (call.json) PrintJson({{"error", message}});
    PrintError(message);
    return status;
  };
  CLI::App app(
      "Shows and changes the options of a running program, or of a fleet.",
      "knobsctl");
  try {
    app.fallthrough()->require_subcommand(0, 1)->footer(kExamples);
    AddGlobalFlags(app, call);
    AddCommands(app, call);
    if (argc > 2 && std::string_view(argv[1]) == "--complete")
      return Complete(app, {argv + 2, argv + argc});
    app.parse(argc, argv);
    const int status = Run(app, call);
    return std::cout.flush() ? status : fail(1, "cannot write the output");
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    return fail(2, Cat(error.what(), "; see knobsctl --help"));
  } catch (const WrongCall& error) {
    return fail(2, error.what());
  } catch (const nlohmann::json::exception& /*error*/) {
    return fail(1, "a reply is not one that knobs gives");
  } catch (const std::exception& error) {
    return fail(1, error.what());
  }
}

}  // namespace

std::map<std::string, std::string> CtlCall::Assignments() const {
  std::map<std::string, std::string> texts;
  for (const std::string& word : words) {
    // The word may be a secret, so only a name is quoted.
    const size_t equals = word.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw WrongCall("set takes NAME=VALUE, with no space around =");
    const std::string name = word.substr(0, equals);
    if (!IsUtf8(word))
      throw WrongCall(Cat("the value of ", QuoteName(name), " is not UTF-8"));
    if (!texts.emplace(name, word.substr(equals + 1)).second)
      throw WrongCall(Cat(QuoteName(name), " is given twice"));
  }
  return texts;
}

KNOBS_INTERNAL_END

// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int argc, char** argv) { return knobs::internal::Main(argc, argv); }
