#include "knobsctl/trial.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "absl/algorithm/container.h"
#include "absl/time/clock.h"
#include "base/errors.h"
#include "base/read_file.h"
#include "knobsctl/admin_client.h"
#include "knobsctl/output.h"

KNOBS_INTERNAL_BEGIN
namespace {

// A file in memory, since the prefix may hold secrets.
class MemoryFile {
 public:
  explicit MemoryFile(const std::string& text = "")
      : number_(memfd_create("knobsctl", MFD_CLOEXEC)) {
    if (pwrite(number_, text.data(), text.size(), 0) !=
        static_cast<ssize_t>(text.size()))
      throw Refused(
          Cat("cannot make a file in memory: ", ErrnoStatus().message()));
  }
  MemoryFile(const MemoryFile&) = delete;
  ~MemoryFile() { close(number_); }

  int number() const { return number_; }
  std::string Text() const {
    return ReadFile(Cat("/proc/self/fd/", number_), 2 * kMaxFileBytes)
        .value_or("");
  }

 private:
  const int number_;
};

// Returns the status for waitpid.
int AwaitExit(pid_t child, const CtlCall& call) {
  int status = 0;
  for (const absl::Time end = absl::Now() + call.timeout;
       waitpid(child, &status, WNOHANG) == 0;) {
    absl::SleepFor(absl::Milliseconds(2));
    if (absl::Now() < end) continue;
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    throw Refused(call.program + " did not exit in time after --knobs_check");
  }
  return status;
}

// Has the program check a config file and more flags, and returns its dump.
nlohmann::json CheckWithProgram(const CtlCall& call,
                                const nlohmann::json& texts,
                                const std::vector<std::string>& flags) {
  std::vector<std::string> words = {call.program, "--knobs_unknown=warn"};
  words.insert(words.end(), call.program_flags.begin(),
               call.program_flags.end());
  words.insert(words.end(), flags.begin(), flags.end());
  words.insert(words.end(), {"--knobs_file=json:/dev/stdin",
                             "--knobs_print=json", "--knobs_check"});
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  const MemoryFile in(
      texts.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  const MemoryFile out;
  const MemoryFile errors;
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, in.number(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, out.number(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, errors.number(), STDERR_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, argv[0], &files, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0)
    throw Refused(
        Cat("cannot run ", call.program, ": ", ErrnoStatus(error).message()));
  if (AwaitExit(child, call) != 0)
    throw Refused(Cat(call.program, " refuses it:\n",
                      Shorten(Trim(errors.Text()), kMessageBytes)));

  // The program may print lines of its own around the dump.
  const std::string printed = Cat("\n", out.Text());
  const size_t start = printed.rfind("\n{\n");
  const size_t end = printed.find("\n}", start);
  if (end == std::string::npos)
    throw Refused(call.program +
                  " printed no options; does it parse its flags with knobs?");
  return nlohmann::json::parse(printed.substr(start, end + 2 - start));
}

// Of what a program can be given, flags are nearest to live values: they have
// the same text, and outrank the rest. The other keys go into a file.
void TryOnProgram(const CtlCall& call,
                  const std::map<std::string, std::string>& texts,
                  const std::vector<std::string>& new_keys) {
  const std::map<std::string, bool> options = OptionsForTrial(call);
  for (const std::string& key : new_keys) {
    if (options.count(key) == 0)
      throw Refused(Cat(QuoteName(key), " is not the name of an option of ",
                        call.program, ", or is a secret, which needs --force"));
  }
  nlohmann::json file = nlohmann::json::object();
  std::vector<std::string> flags;
  for (const auto& [key, text] : texts) {
    if (options.count(key) != 0 && key != "version" &&
        !StartsWith(key, "help")) {
      flags.push_back(Cat("--", key, "=", text));
    } else {
      file[key] = text;
    }
  }
  CheckWithProgram(call, file, flags);
}

std::vector<std::string> TryOnProcess(
    const CtlCall& call, const std::map<std::string, std::string>& texts,
    const std::vector<std::string>& new_keys) {
  const AdminClient admin = {call.socket, call.timeout};
  for (const std::string& key : new_keys) {
    const nlohmann::json option = admin.GetOption(key);
    if (option.at("secret") == true)
      throw Refused(key + " is a secret, which needs --force");
    if (option.at("name") != key)
      throw Refused(Cat(key, " is an old name of ", TextIn(option, "name")));
  }
  const nlohmann::json reply =
      admin.Post("/try", {{"provider", "etcd " + call.prefix},
                          {"values", texts},
                          {"actor", call.actor}});
  for (const std::string path : reply.at("ignored")) {
    const std::string key = path.substr(0, path.find_first_of(".["));
    if (absl::c_linear_search(new_keys, key))
      throw Refused(Cat("there is no field ", Printable(path)));
  }
  // The rules have not seen a value that is hidden.
  for (const nlohmann::json& winner : reply.at("hidden")) {
    const std::string name = winner.at("name");
    if (absl::c_linear_search(new_keys, name) &&
        winner.at("text") != texts.at(name)) {
      throw Refused(Cat(name, " cannot be tried on that process, where ",
                        TextIn(winner, "from"),
                        " hides it; use another, or --program"));
    }
  }
  return reply.at("needs_restart");
}

}  // namespace

std::map<std::string, bool> OptionsForTrial(const CtlCall& call) {
  std::map<std::string, bool> options;
  if (!call.program.empty()) {
    const nlohmann::json dump =
        CheckWithProgram(call, nlohmann::json::object(), {});
    for (const auto& item : dump.items()) options[item.key()] = false;
    return options;
  }
  const nlohmann::json reply =
      AdminClient{call.socket, call.timeout}.Get("/options");
  for (const nlohmann::json& option : reply.at("options"))
    options[option.at("name")] = option.at("secret");
  return options;
}

std::vector<std::string> TryPrefix(
    const CtlCall& call, const std::map<std::string, std::string>& texts,
    const std::vector<std::string>& new_keys) {
  if (call.program.empty()) return TryOnProcess(call, texts, new_keys);
  TryOnProgram(call, texts, new_keys);
  return {};
}

KNOBS_INTERNAL_END
