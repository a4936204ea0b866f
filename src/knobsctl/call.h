// What the operator asked for, and how a command fails.

#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "knobs/version.h"

KNOBS_INTERNAL_BEGIN

struct CtlCall {
  // Returns the `words` of `set`, by name.
  std::map<std::string, std::string> Assignments() const;

  char** argv = nullptr;
  std::string command;
  std::vector<std::string> words;  // The command's arguments.
  std::string socket;
  bool json = false;
  absl::Duration timeout = absl::Seconds(30);
  std::string actor;
  std::string lifetime;  // --for
  bool only_changed = false;
  bool dry_run = false;

  // The rest is for etcd.
  std::vector<std::string> endpoints;
  std::string prefix;
  std::string status_prefix;
  std::string ca_file;
  std::string cert_file;
  std::string key_file;
  std::string user;
  std::string program;
  std::vector<std::string> program_flags;
  bool force = false;
  bool wait = false;
};

// These end knobsctl with the status 1 and 2.
struct Refused : std::runtime_error {
  using runtime_error::runtime_error;
};
struct WrongCall : std::runtime_error {
  using runtime_error::runtime_error;
};

// Each runs a command, and returns the exit status.
int RunOnProcess(const CtlCall& call);
int RunOnFleet(const CtlCall& call);

KNOBS_INTERNAL_END
