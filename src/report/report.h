// What the reports share, and those that only --knobs_print makes. Every report
// is made from OptionInfo and Explanation, as a program's own could be.

#pragma once

#include <string>
#include <vector>

#include "knobs/config.h"

KNOBS_INTERNAL_BEGIN

struct Described {
  // Returns the type with its limits, as in "int32, at least 1".
  std::string Summary() const;

  // Returns the help, followed by the option's tags, old names and the like.
  std::string HelpWithNotes() const;

  OptionInfo info;
  Explanation why;
};

// Returns every option in the order of name, with its layers at one instant.
std::vector<Described> DescribeAll();

// Returns the option's default for people. It may come from SetDefault.
std::string DefaultOf(const Explanation& why);

// A secret differs whenever a source has set it, so that this reveals nothing.
bool DiffersFromDefault(const Explanation& why);

const char* NameOfRank(Rank rank);  // As in "file".

// Returns a time in UTC, as in "2030-01-31T12:00:00Z", or "" for an infinite
// one.
std::string TimeText(absl::Time time);

// Returns a reference table of the options for each group, in GitHub's
// Markdown.
std::string MarkdownTables();

// Returns a JSON Schema of config files, with flat and nested keys.
std::string ConfigFileSchema();

KNOBS_INTERNAL_END
