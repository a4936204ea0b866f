// Prints the milliseconds that one side takes for a YAML file:
//
//   yaml_load keys|records N knobs|libyaml FOLDER

#include <yaml.h>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include "knobs/knobs.h"

namespace {

struct Listener {
  std::string address;
  uint16_t port = 0;
};

knobs::Schema<Listener> KnobsSchema(const Listener* /*type*/) {
  return knobs::Schema<Listener>()
      .Field("address", &Listener::address, "")
      .Field("port", &Listener::port, "", {.min = 1});
}

// The keys are in sections of 100, and are bools, integers and strings in turn.
bool WriteKeys(int count, std::ostream& out) {
  knobs::Config& config = knobs::Config::Global();
  bool ok = true;
  for (int i = 0; i < count; ++i) {
    const std::string section = "part" + std::to_string(i / 100);
    const std::string key = "some_option_" + std::to_string(i % 100);
    const std::string name = section + "_" += key;
    if (i % 100 == 0) out << section << ":\n";
    out << "  " << key << ": "
        << (i % 3 == 0   ? "true"
            : i % 3 == 1 ? "4096"
                         : "some/path")
        << "\n";
    ok &= i % 3 == 0   ? config.Define<bool>(name, false, "").ok()
          : i % 3 == 1 ? config.Define<int>(name, 0, "").ok()
                       : config.Define<std::string>(name, "", "").ok();
  }
  return ok;
}

bool WriteRecords(int count, std::ostream& out) {
  out << "app:\n  listeners:\n";
  for (int i = 0; i < count; ++i)
    out << "  - {address: 10.0.0." << i % 256 << ", port: " << 1 + i % 9999
        << "}\n";
  return knobs::Config::Global()
      .Define<std::vector<Listener>>("app_listeners", {}, "")
      .ok();
}

// As a program would, this frees the document once it has been parsed.
bool ParseDocument(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "rb");
  if (file == nullptr) return false;
  yaml_parser_t parser;
  yaml_document_t document;
  yaml_parser_initialize(&parser);
  yaml_parser_set_input_file(&parser, file);
  const bool ok = yaml_parser_load(&parser, &document) != 0;
  if (ok) yaml_document_delete(&document);
  yaml_parser_delete(&parser);
  return std::fclose(file) == 0 && ok;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const std::string path = std::string(argv[4]) + "/a.yaml";
  const auto write =
      std::string(argv[1]) == "keys" ? &WriteKeys : &WriteRecords;
  if (std::ofstream out(path); !write(std::stoi(argv[2]), out)) return 1;

  const auto start = std::chrono::steady_clock::now();
  const bool ok = std::string(argv[3]) == "knobs" ? knobs::LoadFile(path).ok()
                                                  : ParseDocument(path);
  const std::chrono::duration<double, std::milli> time =
      std::chrono::steady_clock::now() - start;
  std::cout << time.count() << "\n";
  return ok ? 0 : 1;
}
