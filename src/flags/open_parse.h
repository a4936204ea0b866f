// The flags that another library hands to knobs one by one, from its parser or
// through its reflection.
//
// No library says when its parse begins or ends. So RegisterAbslFlags or
// AdoptGflags stands for the one, and Config::Validate for the other.

#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "flags/given_flags.h"

KNOBS_INTERNAL_BEGIN

// An earlier parse has then ended, but its reports keep waiting.
void BeginParse();

// Commits one flag. `kind` is kFromFlag for a parser. Otherwise `setter` is the
// function that the program called.
absl::Status CommitFlag(std::string_view name, std::string_view text,
                        const OriginKind& kind, const char* setter,
                        bool only_if_default = false);

// Keeps a built-in flag until the end of the parse.
void DeferFlag(std::string_view name, std::string_view text);

// Every parser calls this once start-up has ended.
void AfterStartUp();

// Ends the program, as --knobs_check asks.
[[noreturn]] void ExitAfterCheck(const absl::Status& status);

KNOBS_INTERNAL_END
