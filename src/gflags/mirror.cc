// Gives each option and built-in flag a gflag, its *mirror*. The mirror holds a
// copy of the value for gflags to show, and its validator hands knobs what
// gflags is given.

#include <fnmatch.h>
#include <gflags/gflags.h>

#include <atomic>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "base/containers.h"
#include "base/locks.h"
#include "base/read_file.h"
#include "base/warnings.h"
#include "core/lookup.h"
#include "core/naming.h"
#include "core/secrets.h"
#include "core/winners.h"
#include "files/flagfile_loader.h"
#include "flags/gflags_hooks.h"
#include "flags/help.h"
#include "flags/open_parse.h"
#include "gflags/gflag.h"
#include "knobs/gflags.h"

KNOBS_INTERNAL_BEGIN
namespace {

// gflags' lock guards the values, and gflags points at all of this for ever.
struct Mirror {
  std::string help;
  std::string file;
  bool is_switch = false;
  std::string text;  // A string's value, and its default.
  std::string default_text;
  bool truth = false;  // The same for a switch.
  bool default_truth = false;

  // gflags' parser calls the validator of each flag that has not been set, with
  // its own value. For a switch, that looks just like being given that value.
  std::atomic<bool> is_set{false};
  std::atomic<bool> may_be_given{false};
};

struct Mirrors {
  std::map<std::string, Mirror, std::less<>> by_name;

  // The flags of the command line that add to a value or load something.
  std::set<std::pair<std::string, std::string>> cumulative;
};

Mirrors& MirrorsLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(flags_mutex) {
  static auto* const mirrors = new Mirrors;
  return *mirrors;
}

Mirror* FindMirror(std::string_view name) {
  const MutexLock lock(flags_mutex);
  auto& by_name = MirrorsLocked().by_name;
  const auto found = by_name.find(name);
  return found != by_name.end() ? &found->second : nullptr;
}

std::atomic<bool> is_parsing{false};
thread_local bool is_copying = false;  // knobs itself is setting a mirror.

LayerPtr WinnerOf(Entry& entry) { return PeekGlobals({&entry}).front(); }

void CopyToMirror(const std::string& name, const std::string& text,
                  bool is_set) {
  Mirror* mirror = FindMirror(name);
  if (mirror == nullptr) return;
  const bool truth = text == "true";
  if (FlagLibraryScope::IsOnThisThread()) {  // This thread has gflags' lock.
    mirror->truth = truth;
    mirror->text = text;
    return;
  }
  const std::string shown = !mirror->is_switch ? text
                            : truth            ? "true"
                                               : "false";
  std::string old;
  if (gflags::GetCommandLineOption(name.c_str(), &old) && old == shown &&
      (mirror->is_set || !is_set))
    return;
  mirror->is_set = true;
  is_copying = true;
  gflags::SetCommandLineOption(name.c_str(), shown.c_str());
  is_copying = false;
}

void CopyToMirrors(Entry& entry) {
  if (FindMirror(entry.name) == nullptr) return;
  const LayerPtr winner = WinnerOf(entry);
  const std::string text = ShownText(*winner);
  // An optional switch shows null as false, so each call must count as a write.
  const bool is_set = (entry.type.optional && IsSwitch(entry)) ||
                      winner->origin.kind.source != Source::kDefault;
  CopyToMirror(std::string(entry.name), text, is_set);
  for (const std::string& alias : entry.spec().aliases)
    CopyToMirror(alias, text, is_set);
}

// A program may parse its command line again, which must add nothing twice.
bool IsRepetition(const std::string& name, const std::string& text) {
  const MutexLock lock(flags_mutex);
  auto& cumulative = MirrorsLocked().cumulative;
  if (!is_parsing) return cumulative.count({name, text}) != 0;
  cumulative.emplace(name, text);
  return false;
}

// A file may set gflags, which cannot be done under their lock. So built-in
// flags wait for the end of start-up. After that, a page must not load files.
absl::Status TakeBuiltin(const std::string& name, const std::string& text) {
  if (text.empty() || IsRepetition(name, text)) return absl::OkStatus();
  if (!is_parsing)
    return FailedPrecondition(Cat("--", name, " has no effect after start-up"));
  DeferFlag(name, text);
  return absl::OkStatus();
}

absl::Status TakeValue(Entry* entry, const std::string& name,
                       const std::string& text) {
  if (entry != nullptr && (entry->spec().repeatable || entry->spec().merge) &&
      IsRepetition(name, text) &&
      WinnerOf(*entry)->origin.kind.source == Source::kFlag)
    return absl::OkStatus();
  return CommitFlag(name, text, is_parsing ? kFromFlag : kFromCode,
                    "SetCommandLineOption");
}

// Returns whether knobs took `text`, and puts in it what gflags may show.
bool Take(const std::string& name, std::string& text) {
  const FlagLibraryScope scope;
  const bool is_builtin = IsBuiltinName(name);
  Entry* entry = is_builtin ? nullptr : FindEntry(name);
  const absl::Status status =
      is_builtin ? TakeBuiltin(name, text) : TakeValue(entry, name, text);
  WarnUnlessOk(status);  // gflags has no place for the reason.
  if (status.ok() && entry != nullptr) {
    text = ShownText(*WinnerOf(*entry));
  } else if ((entry && entry->secret()) ||
             GivesSecret(text, Certainty::kPossible)) {
    text = kSecretText;
  }
  return status.ok();
}

bool ValidateText(const char* name, const std::string& text) {
  if (is_copying || &text == &FindMirror(name)->text) return true;
  // This is gflags' own copy, which it then stores or prints.
  return Take(name, const_cast<std::string&>(text));
}

bool ValidateSwitch(const char* name, bool truth) {
  Mirror& mirror = *FindMirror(name);
  if (is_copying) return true;
  if (truth == mirror.truth && !mirror.is_set) {
    if (is_parsing && !IsBuiltinName(name)) mirror.may_be_given = true;
    return true;
  }
  std::string text = truth ? "true" : "false";
  // If a live value hides the new one, the mirror must stay as it is.
  if (!Take(name, text) || (!is_parsing && text == (truth ? "false" : "true")))
    return false;
  mirror.is_set = true;
  return true;
}

void AddMirror(const std::string& name, std::string help, std::string file,
               bool is_switch, const std::string& fallback) {
  if (GflagsHas(name)) return;
  Mirror* mirror = nullptr;
  const char* kept_name = nullptr;
  {
    const MutexLock lock(flags_mutex);
    const auto [at, is_new] = MirrorsLocked().by_name.try_emplace(name);
    if (!is_new) return;
    kept_name = at->first.c_str();
    mirror = &at->second;
    mirror->help = std::move(help);
    mirror->file = std::move(file);
    mirror->is_switch = is_switch;
    mirror->text = mirror->default_text = fallback;
    mirror->truth = mirror->default_truth = fallback == "true";
  }
  const auto add = [&](auto* value, auto* default_value, auto validator) {
    [[maybe_unused]] const gflags::FlagRegisterer registered(
        kept_name, mirror->help.c_str(), mirror->file.c_str(), value,
        default_value);
    gflags::RegisterFlagValidator(value, validator);
  };
  is_switch ? add(&mirror->truth, &mirror->default_truth, &ValidateSwitch)
            : add(&mirror->text, &mirror->default_text, &ValidateText);
}

// Returns the options that have mirrors.
std::vector<Entry*> AddMirrors() {
  std::vector<Entry*> entries = AllEntries();
  EraseIf(entries, [](const Entry* entry) {
    return entry->adoption && !entry->is_absl_flag(entry->name);
  });
  for (Entry* entry : entries) {
    if (FindMirror(entry->name) != nullptr) continue;
    const OptionInfo info = Access::Make<AnyOption>(entry).Info();
    std::vector<std::string> names = info.aliases;
    names.push_back(info.name);
    for (const std::string& name : names) {
      AddMirror(name,
                info.hidden ? GFLAGS_NAMESPACE::kStrippedFlagHelp
                            : HelpFor(info, name),
                entry->handle.site.file, IsSwitch(*entry), info.default_value);
    }
  }
  return entries;
}

void AddLastFlags(GivenFlags& given) {
  if (!is_parsing) return;
  std::vector<std::string> names;
  {
    const MutexLock lock(flags_mutex);
    for (const auto& [name, mirror] : MirrorsLocked().by_name) {
      if (mirror.may_be_given) names.push_back(name);
    }
  }
  for (const std::string& name : names) {
    gflags::CommandLineFlagInfo info;
    const Entry* entry = FindEntry(name);
    if (entry != nullptr && FindLayer(*entry, kFromFlag) == nullptr &&
        gflags::GetCommandLineFlagInfo(name.c_str(), &info) && !info.is_default)
      given.Add(name, info.current_value);
  }
}

bool NamesProgram(std::string_view patterns, const char* program) {
  for (const absl::string_view word : absl::StrSplit(ToAbsl(patterns), ' ')) {
    for (const char* name : {program, BaseName(program).data()}) {
      if (fnmatch(std::string(word).c_str(), name, FNM_PATHNAME) == 0)
        return true;
    }
  }
  return false;
}

void CopyFromNowOn() {
  static const Subscription* const copier = new Subscription(
      Config::Global().OnCommit([](const std::vector<Change>& changes) {
        for (const Change& change : changes) {
          Entry* entry = is_parsing ? nullptr : FindEntry(change.name);
          if (entry != nullptr) CopyToMirrors(*entry);
        }
      }));
  static_cast<void>(copier);
  is_parsing = false;
  {
    const MutexLock lock(flags_mutex);
    for (auto& [name, mirror] : MirrorsLocked().by_name)
      mirror.may_be_given = false;
  }
  for (Entry* entry : AddMirrors()) CopyToMirrors(*entry);
}

absl::Status AdoptAndMirror(const AdoptOptions& options) {
  const auto is_mirror = [](const std::string& name) {
    return FindMirror(name) != nullptr;
  };
  absl::Status status = AdoptFlags(ProgramGflags(is_mirror), options);
  if (!status.ok()) return status;
  static constexpr GflagsHooks kHooks = {&GflagsHas,
                                         &NamesProgram,
                                         &AddLastFlags,
                                         &CopyFromNowOn,
                                         &gflags::SetArgv,
                                         &gflags::ProgramUsage,
                                         &gflags::VersionString};
  gflags_hooks = &kHooks;
  is_parsing = true;
  BeginParse();
  for (const BuiltinFlag& flag : kBuiltinFlags)
    AddMirror(std::string(flag.name), HelpFor(flag), "knobs",
              flag.value.empty(), "");
  AddMirrors();
  return status;
}

}  // namespace

KNOBS_INTERNAL_END

absl::Status knobs::AdoptGflags(const AdoptOptions& options) {
  return internal::AdoptAndMirror(options);
}
