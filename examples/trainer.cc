// A trainer that starts from a config file or a preset, takes flags on top, and
// records what it ran with.
//
//   trainer --knobs_preset=quick --train_rate=0.05 --model_dir=run
//   trainer --knobs_file=run/config.json --model_dir=again
//
// A second parser, Abseil's, takes the flags that belong to one launch, so they
// stay out of the record.

#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "absl/strings/str_format.h"
#include "knobs/knobs.h"

// In C++17, designated initialisers outside KNOBS_OPTION are an extension.
#pragma GCC diagnostic ignored "-Wc++20-extensions"

ABSL_FLAG(std::string, model_dir, "", "Where to write the summary.");
ABSL_FLAG(int, process_index, 0, "This process's place in the job.");

KNOBS_OPTION(int, train_steps, 100, "Steps of gradient descent.", .min = 1);
KNOBS_OPTION(double, train_rate, 0.01, "The learning rate.", .min = 0,
             .max = 1);
KNOBS_OPTION(std::vector<double>, train_targets, std::vector<double>({1, 2, 6}),
             "The data, whose mean the model learns.");
KNOBS_OPTION(std::string, train_upload_key, "", "For the metrics service.",
             .secret = true);

namespace {

absl::Status DefinePresets(knobs::Config& config) {
  absl::Status status = config.DefinePreset(
      "quick", {.help = "A smoke test.", .values = {{"train_steps", "10"}}});
  status.Update(config.DefinePreset(
      "thorough",
      {.help = "Runs to convergence.",
       .values = {{"train_steps", "5000"}, {"train_rate", "0.002"}}}));
  return status;
}

bool HasFlag(const std::vector<std::string>& arguments,
             const std::string& name) {
  const auto end = std::find(arguments.begin(), arguments.end(), "--");
  return std::any_of(arguments.begin(), end, [&](const std::string& argument) {
    const std::string flag = argument.substr(0, argument.find('='));
    return flag == "--" + name || flag == "-" + name;
  });
}

double Train() {
  const auto targets = train_targets.View();
  double weight = 0;
  for (int step = 0; step < train_steps.Get(); ++step) {
    double gradient = 0;
    for (const double target : *targets) gradient += weight - target;
    weight -= train_rate.Get() * gradient;
  }
  return weight;
}

absl::Status Run(int argc, char** argv) {
  absl::Status status = DefinePresets(knobs::Config::Global());
  if (!status.ok()) return status;
  const std::vector<std::string> given(argv, argv + argc);
  if (HasFlag(given, "knobs_file") && HasFlag(given, "knobs_preset")) {
    return absl::InvalidArgumentError(
        "give --knobs_file or --knobs_preset, not both");
  }

  absl::StatusOr<std::vector<std::string>> rest =
      knobs::ParseKnownFlags(argc, argv);
  if (!rest.ok()) return rest.status();
  std::vector<char*> others;
  for (std::string& argument : *rest) others.push_back(argument.data());
  absl::SetProgramUsageMessage("Trains a model. --helpfull lists its options.");
  status = knobs::RegisterAbslFlags();  // For that list.
  if (!status.ok()) return status;
  others =
      absl::ParseCommandLine(static_cast<int>(others.size()), others.data());
  if (others.size() > 1) {
    return absl::InvalidArgumentError(std::string("stray argument ") +
                                      others[1]);
  }
  if (HasFlag(given, "knobs_print") || HasFlag(given, "knobs_explain"))
    return status;

  const std::string directory = absl::GetFlag(FLAGS_model_dir);
  if (!directory.empty() && absl::GetFlag(FLAGS_process_index) == 0) {
    status = knobs::WriteSummary(directory);
    if (!status.ok()) return status;
  }
  std::cout << absl::StrFormat("weight %.17g after %d steps\n", Train(),
                               train_steps.Get());
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  const absl::Status status = Run(argc, argv);
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
