// Config files and run summaries. Every function is thread-safe.
//
//   absl::Status loaded = knobs::LoadFile("app.json");
//   absl::Status saved = knobs::WriteSummary("runs/42");

#pragma once

#include <filesystem>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN_PUBLIC

struct LoadOptions {
  // Skips keys that name no option, for a file that programs share.
  bool ignore_unknown = false;
};

// Loads a JSON object of names and values, all or nothing, and reports all bad
// keys together. Among files, the one loaded last wins. Loading a path again
// replaces what it gave before, so a deleted key falls back. A file may have 16
// MiB and 32 levels of nesting.
absl::Status LoadFile(const std::filesystem::path& path,
                      LoadOptions options = {});

// Returns this thread's values, without the secrets, as JSON that LoadFile
// reads back exactly. Fails on a string that is not UTF-8 and on a value from a
// bad variable.
absl::StatusOr<std::string> DumpJson();

// A table of every value on this thread and its origin. For people; the format
// may change.
std::string DumpText();

// Writes both dumps, as config.json and config.txt, making `directory` if need
// be. Each file is replaced atomically, and only once both are fully written.
absl::Status WriteSummary(const std::filesystem::path& directory);

KNOBS_INTERNAL_END_PUBLIC
