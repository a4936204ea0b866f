// What the processes of a fleet say in their status keys.

#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "knobsctl/etcd_range.h"
#include "nlohmann/json.hpp"

KNOBS_INTERNAL_BEGIN

class FleetStatus {
 public:
  FleetStatus(const CtlCall& call, const EtcdRange& values);

  bool empty() const { return statuses_.empty(); }

  // Throws Refused if no process reports.
  void ExpectSome() const;

  // True if some process without an error has taken the key at this revision.
  bool Knows(const std::string& key, uint64_t revision) const;

  std::set<std::string> Secrets() const;  // The names, from every process.

  // Returns each process's status, with a "state" of "current", "behind",
  // "error" or "gone". `count` is the number of keys that the prefix has at
  // `revision`.
  nlohmann::json Processes(uint64_t revision,
                           std::optional<size_t> count = {}) const;

  // Call StartWatch before the change. Await returns once every process has
  // seen its revision, or after the time-out.
  void StartWatch() { range_.StartWatch(); }
  void Await(uint64_t revision);

 private:
  void Take(const EtcdKey& key);

  const CtlCall& call_;
  EtcdRange range_;
  std::map<std::string, nlohmann::json> statuses_;  // By key.
};

// Prints a table of the processes, or with `only_trouble` of those not current.
void PrintProcesses(const nlohmann::json& processes, bool only_trouble);

bool ListsKey(const nlohmann::json& status, const char* list,
              const std::string& key);

KNOBS_INTERNAL_END
