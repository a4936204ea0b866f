// Config files and run summaries. Every function is thread-safe.
//
//   absl::Status loaded = knobs::LoadFile("app.yaml");
//   knobs::Subscription watch = knobs::WatchFiles();
//   absl::Status saved = knobs::WriteSummary("runs/42");

#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "knobs/internal/path.h"
#include "knobs/source.h"        // IWYU pragma: export
#include "knobs/subscription.h"  // IWYU pragma: export

KNOBS_INTERNAL_BEGIN_PUBLIC

// A std::filesystem::path, or text, which is UTF-8 on Windows too.
using FilePath = internal::PathOrText;

struct LoadOptions {
  // Skips keys that name no option or field, for a file that programs share.
  bool ignore_unknown = false;

  // "json", "yaml", "toml", "ini", "env" or "flags". If this is empty, the
  // file's name decides.
  std::string format{};

  // The file may be absent. It then sets nothing, until a reload finds it.
  bool optional = false;
};

// Loads a config file or a directory, all or nothing, and reports all bad keys
// together. Among files, the one loaded last wins. Loading a path again
// replaces what it gave before, so a deleted key falls back.
//
//   absl::Status status = knobs::LoadFile(path, {.ignore_unknown = true});
absl::Status LoadFile(const FilePath& path, LoadOptions options = {});

// Withdraws what a path gave. Reloads no longer read the path.
absl::Status UnloadFile(const FilePath& path);

// Reads every loaded file, directory and secret file again, as one commit. The
// files keep their order. If that is refused, the config files together, and
// each secret file alone, take effect as soon as they can, and Config::Sources
// has the error until then. A kStartup option that has been read keeps its
// value, and is named in `needs_restart`. This is not async-signal-safe.
//
//   absl::StatusOr<knobs::Outcome> outcome = knobs::ReloadFiles();
absl::StatusOr<Outcome> ReloadFiles();

// Returns what ReloadFiles would change now, or its error, and changes nothing.
absl::StatusOr<Outcome> PreviewReload();

struct WatchOptions {
  // The time between two looks at the files, from 1 ms to a day.
  absl::Duration period = absl::Milliseconds(250);

  // Is called after each reload, on the watcher's thread. Without this
  // function, a refused reload and a needed restart are warnings.
  std::function<void(const absl::StatusOr<Outcome>&)> on_reload{};
};

// Starts a thread that reloads, as ReloadFiles does, once a change has held
// still for one period and, as far as the system can tell, its writer has
// closed the file. The thread stops when the subscription ends. A forked child
// has no such thread until it calls this itself.
//
//   knobs::Subscription watch = knobs::WatchFiles({.on_reload = Log});
Subscription WatchFiles(WatchOptions options = {});

// Returns this thread's values, without the secrets, as JSON that LoadFile
// reads back exactly. Fails on a string that is not UTF-8, on inf or nan in a
// Dynamic, and on a value from a bad variable.
absl::StatusOr<std::string> DumpJson();

// A table of every value on this thread and its origin. For people; the format
// may change.
std::string DumpText();

// A status page with the sources, the pending restarts, and every option with
// all of its layers on this thread. It needs no other resource, and shows no
// secret. For people; the markup may change.
std::string DumpHtml();

// Plain text for the status page. A table that has no rows is left out.
struct PageTable {
  std::string title;
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows{};
};

// The same page, with tables of your own above the options.
//
//   knobs::DumpHtmlWith({{"Build", {"Version"}, {{kVersion}}}});
std::string DumpHtmlWith(const std::vector<PageTable>& tables);

// Writes both dumps, as config.json and config.txt, making `directory` if need
// be. Each file is replaced atomically, and only once both are fully written.
absl::Status WriteSummary(const FilePath& directory);

KNOBS_INTERNAL_END_PUBLIC
