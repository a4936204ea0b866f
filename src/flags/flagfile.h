// Reads a command line with its flagfiles, for every parser.

#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/errors.h"
#include "base/os/os.h"
#include "flags/arguments.h"

KNOBS_INTERNAL_BEGIN

// True if the token stands for other flags: it is --flagfile, --fromenv or
// --tryfromenv. Only a Line::kOwn knows the last two.
bool NamesMoreFlags(const Token& token);

// True for any other known flag.
bool GivesValue(const Token& token);

// Each token that names more flags is followed by their tokens.
class CommandLine {
 public:
  // `arguments` does not have the program's name, and must outlive this object.
  CommandLine(absl::Span<const char* const> arguments, Line line,
              const char* program = "");
  CommandLine(const CommandLine&) = delete;

  const std::vector<Token>& tokens() const { return tokens_; }

  // The errors of whole files, and of lines that are no flags. A shared command
  // line has a warning instead for a file that cannot be read, and skips
  // such lines.
  absl::Status status() const { return errors_.ToStatus(); }

  // True if Abseil, given the same flagfiles, would read the same lines.
  bool abseil_reads_alike() const { return abseil_reads_alike_; }

 private:
  struct Arguments {
    std::vector<const char*> texts;
    std::vector<std::string> places;

    // In a flagfile of gflags, a line that is no flag names the programs that
    // the flags after it are for. This is the index of the first such flag.
    size_t first_in_section = SIZE_MAX;
  };

  void Add(std::vector<Token> tokens);
  void AddPlaced(Arguments& arguments);
  void AddFlagfile(const Token& from, const std::string& path);
  void AddVariable(const Token& from, std::string_view name);
  absl::StatusOr<std::string> ReadFlagfile(const std::string& path,
                                           const os::FileInfo& file);
  void AddLine(std::string_view text, std::string place, Arguments& out);

  // Reports a file that is not read.
  void Unreadable(const absl::Status& error);

  // Counts towards the limits, and returns false once one is passed.
  bool Spend(size_t files, size_t bytes, size_t flags);

  const Line line_;
  const char* const program_;
  std::vector<Token> tokens_;
  Errors errors_;
  bool abseil_reads_alike_ = true;

  std::vector<os::FileInfo> open_;  // The files being read, outermost first.
  size_t files_ = 0;
  size_t bytes_ = 0;
  size_t flags_ = 0;
  size_t items_ = 0;
  bool given_up_ = false;

  // The tokens point into these.
  std::deque<std::string> texts_;
  std::deque<Arguments> arguments_;
};

KNOBS_INTERNAL_END
