// Prints what one kind of large input costs: limits KIND N FOLDER

#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "heap.h"
#include "knobs/knobs.h"

namespace {

using knobs::Config;

template <typename Work>
double Milliseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const auto time = std::chrono::steady_clock::now() - start;
  return std::chrono::duration<double, std::milli>(time).count();
}

void Check(const absl::Status& status) {
  if (status.ok()) return;
  std::cerr << status << "\n";
  std::exit(1);
}

template <typename T>
knobs::Option<T>& Define(std::string_view name) {
  return *Config::Global().Define<T>(name, T(), "").value();
}

double BytesToBind(size_t count, const std::string& /*folder*/) {
  knobs::Option<std::string>* last = &Define<std::string>("app_first");
  for (size_t i = 0; i < count; ++i) {
    last = &Define<std::string>("app_" + std::to_string(i));
    (void)last->Get();
  }
  const knobs::Override guard(*last, "a");
  std::vector<std::function<void()>> queue;
  queue.reserve(1000);
  const double before = HeapBytes();
  while (queue.size() < 1000) queue.emplace_back(knobs::Bind([] {}));
  return (HeapBytes() - before) / 1000;
}

double LoadPaths(size_t count, const std::string& folder) {
  std::string json = "{";
  for (const char letter : std::string("abcdefghij")) {
    Define<int>(std::string("app_") + letter);
    json += std::string("\"app_") + letter + "\": 1,";
  }
  json.back() = '}';
  const auto path = [&](size_t i) { return folder + "/" + std::to_string(i); };
  for (size_t i = 0; i < count; ++i) std::ofstream(path(i)) << json;
  return Milliseconds([&] {
    for (size_t i = 0; i < count; ++i) Check(knobs::LoadFile(path(i)));
  });
}

double PeakMegabytesOfList(size_t count, const std::string& folder) {
  std::ofstream file(folder + "/list.json");
  file << R"({"app_list": [1)";
  for (size_t i = 1; i < count; ++i) file << ",1";
  file << "]}" << std::flush;
  Check(knobs::LoadFile(folder + "/list.json", {.ignore_unknown = true}));
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1000;
}

double MegabytesOfNestedBinds(size_t count, const std::string& /*folder*/) {
  const auto& option = Define<size_t>("app_n");
  std::deque<knobs::Override<size_t>> guards;
  std::vector<std::function<void()>> queue;
  const double before = HeapBytes();
  for (size_t i = 0; i < count; ++i) {
    guards.emplace_back(option, i);
    queue.emplace_back(knobs::Bind([] {}));
  }
  const double bytes = HeapBytes() - before;
  while (!guards.empty()) guards.pop_back();
  return bytes / 1e6;
}

double BuildContext(size_t count, const std::string& /*folder*/) {
  std::vector<const knobs::Option<int>*> options(count);
  for (size_t i = 0; i < count; ++i)
    options[i] = &Define<int>("app_" + std::to_string(i));
  knobs::Context context;
  return Milliseconds([&] {
    for (const auto* option : options)
      context = context.With(*option, 1).value();
  });
}

double EndSubscriptions(size_t count, const std::string& /*folder*/) {
  const auto& option = Define<int>("app_n");
  std::vector<knobs::Subscription> all(count);
  for (auto& subscription : all) subscription = option.OnChange([](int) {});
  return Milliseconds([&] { all.clear(); });
}

// setenv walks the environment, so this makes the whole array at once.
double ValidateVariables(size_t count, const std::string& /*folder*/) {
  static auto* const texts = new std::vector<std::string>;
  static auto* const pointers = new std::vector<char*>;
  for (size_t i = 0; i < count; ++i) {
    const std::string number = std::to_string(i);
    Define<int>("app_option_" + number);
    texts->push_back((i % 2 == 0 ? "APP_OPTION_" : "APP_SERVICE_") + number +
                     "=1");
  }
  for (std::string& text : *texts) pointers->push_back(text.data());
  pointers->push_back(nullptr);
  environ = pointers->data();
  return Milliseconds([] { Check(Config::Global().Validate()); });
}

// Returns microseconds for each change of one key among `count` options. A
// partial change is to a provider that has a key for every option.
template <bool kPartial>
double ChangeOneKey(size_t count, const std::string& /*folder*/) {
  knobs::Provided provided = {.name = "store"};
  for (size_t i = 0; i < count; ++i) {
    const std::string name = "app_" + std::to_string(i);
    Define<int>(name);
    if (kPartial) provided.values.emplace_back(name, "1");
  }
  Check(Config::Global().Provide(provided).status());
  provided.partial = kPartial;
  constexpr int kChanges = 20'000;
  return 1000.0 / kChanges * Milliseconds([&] {
           for (int i = 0; i < kChanges; ++i) {
             provided.values = {{"app_7", std::to_string(i)}};
             Check(Config::Global().Provide(provided).status());
           }
         });
}

double BytesAfterWithdrawals(size_t count, const std::string& /*folder*/) {
  Define<int>("app_n");
  const double before = HeapBytes();
  for (size_t i = 0; i < count; ++i) {
    const std::string name = "store " + std::to_string(i);
    Check(Config::Global()
              .Provide({.name = name, .values = {{"app_n", "1"}}})
              .status());
    Check(Config::Global().Provide({.name = name}).status());
  }
  return HeapBytes() - before;
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::map<std::string, double (*)(size_t, const std::string&)> kinds = {
      {"bind", &BytesToBind},
      {"nested binds", &MegabytesOfNestedBinds},
      {"with", &BuildContext},
      {"paths", &LoadPaths},
      {"one key", &ChangeOneKey<false>},
      {"one key of many", &ChangeOneKey<true>},
      {"withdrawals", &BytesAfterWithdrawals},
      {"ignored", &PeakMegabytesOfList},
      {"list",
       [](size_t count, const std::string& folder) {
         Define<std::vector<int>>("app_list");
         return PeakMegabytesOfList(count, folder);
       }},
      {"subscriptions", &EndSubscriptions},
      {"variables", &ValidateVariables}};
  std::cout << kinds.at(argv[1])(std::stoul(argv[2]), argv[3]) << "\n";
}
