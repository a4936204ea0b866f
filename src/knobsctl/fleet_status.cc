#include "knobsctl/fleet_status.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <tuple>

#include "absl/algorithm/container.h"
#include "base/text.h"
#include "etcd/status_key.h"
#include "knobsctl/output.h"

KNOBS_INTERNAL_BEGIN

FleetStatus::FleetStatus(const CtlCall& call, const EtcdRange& values)
    : call_(call), range_(values, call.status_prefix + kProcessKeys) {
  for (const auto& [key, stored] : range_.keys()) Take(stored);
}

void FleetStatus::Take(const EtcdKey& key) {
  // A process that hangs loses its lease, and must not pass for one that
  // agreed.
  if (!key.text && statuses_.count(key.key) != 0)
    statuses_[key.key]["gone"] = true;
  auto status = nlohmann::json::parse(key.text.value_or(""), nullptr,
                                      /*allow_exceptions=*/false);
  if (status.contains("prefix") && status["prefix"] == call_.prefix)
    statuses_[key.key] = std::move(status);
}

void FleetStatus::ExpectSome() const {
  if (!statuses_.empty()) return;
  throw Refused(Cat(
      "no process that follows ", call_.prefix, " reports under ",
      call_.status_prefix,
      "; --status-prefix must be the program's EtcdOptions::status_prefix"));
}

bool FleetStatus::Knows(const std::string& key, uint64_t revision) const {
  return absl::c_any_of(statuses_, [&](const auto& process) {
    const nlohmann::json& status = process.second;
    return status.at("error").is_null() && status.at("revision") >= revision &&
           !ListsKey(status, "ignored", key);
  });
}

std::set<std::string> FleetStatus::Secrets() const {
  std::set<std::string> names;
  for (const auto& [key, status] : statuses_) {
    for (const std::string name : status.at("secrets")) names.insert(name);
  }
  return names;
}

nlohmann::json FleetStatus::Processes(uint64_t revision,
                                      std::optional<size_t> count) const {
  std::vector<nlohmann::json> processes;
  for (const auto& [key, status] : statuses_) {
    // A deletion leaves no revision behind, but it changes the count.
    const bool is_behind = status.at("revision") < revision ||
                           (count && status.at("keys") != *count);
    nlohmann::json& process = processes.emplace_back(status);
    const bool is_gone = process.erase("gone") != 0 && is_behind;
    process["state"] = is_gone                         ? "gone"
                       : !status.at("error").is_null() ? "error"
                       : is_behind                     ? "behind"
                                                       : "current";
  }
  absl::c_sort(processes, [](const nlohmann::json& a, const nlohmann::json& b) {
    return std::tie(a.at("host"), a.at("pid")) <
           std::tie(b.at("host"), b.at("pid"));
  });
  return processes;
}

void FleetStatus::Await(uint64_t revision) {
  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  const std::chrono::milliseconds pause(is_terminal ? 100 : 1000);
  const Deadline end = Now() + absl::ToChronoNanoseconds(call_.timeout);
  size_t waiting = 0;
  size_t reported = 0;
  const auto is_waiting = [&](const std::string& key) -> size_t {
    const auto found = statuses_.find(key);
    return found != statuses_.end() &&
                   found->second.at("revision") < revision &&
                   !found->second.contains("gone")
               ? 1
               : 0;
  };
  for (const auto& [key, status] : statuses_) waiting += is_waiting(key);
  for (Deadline report = Now() + pause; waiting != 0 && Now() < end;) {
    for (const EtcdKey& key : range_.NextChanges(std::min(report, end))) {
      waiting -= is_waiting(key.key);
      Take(key);
      waiting += is_waiting(key.key);
    }
    if (Now() < report) continue;
    report = Now() + pause;
    if (std::exchange(reported, waiting) == waiting) continue;
    std::cerr << Cat(is_terminal ? "\r\x1b[K" : "",
                     "Waiting: ", statuses_.size() - waiting, " of ",
                     statuses_.size(), " processes have answered.",
                     is_terminal ? "" : "\n");
  }
  if (is_terminal) std::cerr << "\r\x1b[K";
}

void PrintProcesses(const nlohmann::json& processes, bool only_trouble) {
  std::vector<Row> rows;
  std::map<std::string, size_t> errors;  // How many processes have each.
  for (const nlohmann::json& process : processes) {
    const std::string state = process.at("state");
    if (state == "error") ++errors[process.at("error")];
    if (only_trouble && state == "current") continue;
    rows.push_back(
        {TextIn(process, "host"),
         process.at("pid").dump(),
         process.at("revision").dump(),
         {state, state == "current"  ? Colour::kGreen
                 : state == "behind" ? Colour::kYellow
                                     : Colour::kRed},
         Join(process.at("needs_restart").get<std::vector<std::string>>(),
              ", "),
         Shorten(
             Join(process.at("ignored").get<std::vector<std::string>>(), ", "),
             kExcerptBytes)});
  }
  PrintTable(
      {"HOST", "PID", "REVISION", "STATE", "NEEDS RESTART", "SKIPPED KEYS"},
      rows);
  for (const auto& [error, count] : errors)
    PrintErrorOf(Cat(count, " of them"), error);
}

bool ListsKey(const nlohmann::json& status, const char* list,
              const std::string& key) {
  return absl::c_linear_search(status.at(list), key);
}

KNOBS_INTERNAL_END
