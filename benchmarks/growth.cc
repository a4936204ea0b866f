// Prints, as JSON, what each kind of work costs with N options: growth N FOLDER
// With a third argument, it prints only the memory of N options that are in
// use.

#include <chrono>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "heap.h"
#include "knobs/knobs.h"
#include "use.h"

namespace {

template <typename Work>
double Nanoseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::nano>(
             std::chrono::steady_clock::now() - start)
      .count();
}

template <typename Step>
double NanosecondsEach(int count, Step step) {
  step();
  return Nanoseconds([&] {
           for (int i = 0; i < count; ++i) step();
         }) /
         count;
}

void Check(const absl::Status& status) {
  if (status.ok()) return;
  std::cerr << status << "\n";
  std::exit(1);
}

// JAX 0.10.2's mix: of 133 options, 69 bools, 21 enums, 21 ints, 19 strings and
// 3 doubles. Returns a value for the option.
const char* DefineLikeJax(const std::string& name, size_t index) {
  knobs::Config& config = knobs::Config::Global();
  const char* help = "A line of help, about as long as most of them turn out.";
  const size_t place = index * 37 % 133;
  if (place < 69) {
    Check(config.Define<bool>(name, false, help).status());
    return "true";
  }
  if (place < 90) {
    Check(config
              .Define<std::string>(name, "allow", help,
                                   {.choices = {"allow", "warn", "raise"}})
              .status());
    return "warn";
  }
  if (place < 111) {
    Check(config.Define<int64_t>(name, 1, help, {.min = 0}).status());
  } else if (place < 130) {
    Check(config.Define<std::optional<std::string>>(name, std::nullopt, help)
              .status());
  } else {
    Check(config.Define<double>(name, 0.5, help).status());
  }
  return "7";
}

// Reads each option after the start-up call, and then gives each a value.
void PrintBytesInUse(const std::vector<std::string>& names,
                     const std::vector<const char*>& values,
                     double heap_before) {
  knobs::Config& config = knobs::Config::Global();
  const auto print = [&](const char* label) {
    std::cout << ", \"" << label << "\": "
              << (HeapBytes() - heap_before) /
                     static_cast<double>(names.size());
  };
  Check(config.Validate());
  for (const std::string& name : names) {
    if (!config.Read<bool>(name).ok() && !config.Read<double>(name).ok())
      Check(config.ReadText(name).status());
  }
  print("bytes once read");
  for (size_t i = 0; i < names.size(); ++i)
    Check(config.UpdateFromText(names[i], values[i]));
  print("bytes once set");
  std::cout << "}\n";
}

}  // namespace

int main(int argc, char** argv) {
  const size_t count = std::stoul(argv[1]);
  const std::string path = std::string(argv[2]) + "/growth.json";
  std::vector<std::string> names(count);
  std::vector<const char*> values(count);
  for (size_t i = 0; i < count; ++i)
    names[i] = "jax_some_option_number_" + std::to_string(i);

  const double heap_before = HeapBytes();
  std::cout << "{\"define\": " << Nanoseconds([&] {
    for (size_t i = 0; i < count; ++i) values[i] = DefineLikeJax(names[i], i);
  });
  if (argc > 3) {
    PrintBytesInUse(names, values, heap_before);
    return 0;
  }

  std::vector<const char*> line = {"growth"};
  for (size_t i = 0; i < count; ++i) {
    names[i] = "--" + names[i] + "=" + values[i];
    line.push_back(names[i].c_str());
  }
  std::cout << ", \"parse\": " << Nanoseconds([&] {
    Check(knobs::ParseKnownFlags(static_cast<int>(line.size()), line.data())
              .status());
  });
  std::string json;
  std::cout << ", \"dump\": "
            << Nanoseconds([&] { json = knobs::DumpJson().value(); });
  std::ofstream(path) << json;
  std::cout << ", \"load\": "
            << Nanoseconds([&] { Check(knobs::LoadFile(path)); });

  // So that the last option's slot comes after all of the others'.
  for (const knobs::OptionInfo& info : knobs::Config::Global().List()) {
    Check(knobs::Context().WithText(info.name, info.default_value).status());
  }
  auto& n = *knobs::Config::Global().Define<int64_t>("last", 0, "").value();
  const auto task = [&] {
    const knobs::Override guard(n, 1);
    return knobs::Bind([&] { Use(n.Get()); });
  }();
  int64_t next = 0;
  std::cout << ", \"read\": "
            << NanosecondsEach(2'000'000, [&] { Use(n.Get()); })
            << ", \"guard\": "
            << NanosecondsEach(2'000'000,
                               [&] {
                                 const knobs::Override guard(n, 2);
                                 Use(&guard);
                               })
            << ", \"Set\": "
            << NanosecondsEach(30'000, [&] { Check(n.Set(++next)); })
            << ", \"bound task\": " << NanosecondsEach(2'000'000, task)
            << "}\n";
}
