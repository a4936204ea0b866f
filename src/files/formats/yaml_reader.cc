// A key may override a merged one that comes before it. So this builds a tree
// from libyaml's events first, and then walks it.

#include <yaml.h>

#include <algorithm>
#include <deque>
#include <initializer_list>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_replace.h"
#include "base/read_file.h"
#include "files/formats/readers.h"

KNOBS_INTERNAL_BEGIN
namespace {

// What a node counts for, besides its text, towards the limit on expansion.
constexpr size_t kNodeBytes = 16;

struct YamlNode {
  Kind kind = Kind::kNull;  // Or else kString, kList or kMap.
  bool is_plain = false;    // A scalar with no quotes.
  bool is_folded = false;   // And it has several lines.
  size_t line = 0;
  size_t levels = 0;  // Of nesting, with this one.
  size_t bytes = 0;   // With every alias expanded.
  const char* flaw = nullptr;
  std::string text{};
  std::vector<const YamlNode*>
      children{};  // A map's keys and values alternate.
};

std::string_view View(const yaml_char_t* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

bool IsOneOf(std::string_view text,
             std::initializer_list<std::string_view> words) {
  return absl::c_linear_search(words, text);
}

bool IsKnownTag(std::string_view tag) {
  return tag.empty() || tag == "!" ||
         (ConsumePrefix(tag, "tag:yaml.org,2002:") &&
          IsOneOf(tag, {"null", "bool", "int", "float", "str", "timestamp",
                        "seq", "map", "merge"}));
}

// Replaces a map's "<<" with the members that it brings. The map's own keys
// win, and then those of the earlier maps in a list.
absl::Status Merge(YamlNode& map) {
  const YamlNode* merged = nullptr;
  std::vector<const YamlNode*> own;
  for (size_t i = 0; i < map.children.size(); i += 2) {
    const YamlNode& key = *map.children[i];
    if (key.levels > 0)
      map.flaw =
          "has a list or a map as a key; put text that begins with { or [ in "
          "quotes";
    if (!key.is_plain || key.text != "<<") {
      own.insert(own.end(), {&key, map.children[i + 1]});
    } else if (std::exchange(merged, map.children[i + 1]) != nullptr) {
      return ErrorAt(key.line, "<< is given twice; write <<: [*a, *b]");
    }
  }
  if (merged == nullptr) return absl::OkStatus();
  std::set<std::string_view> taken;
  size_t counted = 0;
  for (const YamlNode* from :
       merged->kind == Kind::kList ? merged->children : std::vector{merged}) {
    if (from->kind != Kind::kMap)
      return ErrorAt(map.line, "<< takes a map, or a list of maps");
    if (from->flaw != nullptr) map.flaw = from->flaw;
    for (; counted < own.size(); counted += 2) taken.insert(own[counted]->text);
    for (size_t i = 0; i < from->children.size(); i += 2) {
      if (taken.count(from->children[i]->text) == 0)
        own.insert(own.end(), {from->children[i], from->children[i + 1]});
    }
  }
  map.children = std::move(own);
  return absl::OkStatus();
}

class YamlTree {
 public:
  absl::Status Add(const yaml_event_t& event) {
    line_ = event.start_mark.line + 1;
    switch (event.type) {
      case YAML_SCALAR_EVENT:
        return AddScalar(event);
      case YAML_SEQUENCE_START_EVENT:
        return Open(Kind::kList, event.data.sequence_start.anchor,
                    event.data.sequence_start.tag);
      case YAML_MAPPING_START_EVENT:
        return Open(Kind::kMap, event.data.mapping_start.anchor,
                    event.data.mapping_start.tag,
                    event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE);
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT:
        return Close();
      case YAML_ALIAS_EVENT:
        return AddAlias(View(event.data.alias.anchor));
      default:
        return absl::OkStatus();
    }
  }

  // This is null if the file has only comments.
  const YamlNode* root() const { return root_; }

 private:
  struct OpenNode {
    YamlNode* node;
    std::string anchor;
    size_t bytes_before;
    bool is_flow_map;
  };

  absl::Status Open(Kind kind, const yaml_char_t* anchor,
                    const yaml_char_t* tag, bool is_flow_map = false) {
    if (kind != Kind::kString && open_.size() == kMaxDepth)
      return TooDeep(line_);
    YamlNode& node = nodes_.emplace_back();
    node.kind = kind;
    node.line = line_;
    if (!IsKnownTag(View(tag)))
      node.flaw =
          "has a tag that knobs does not know; put text that begins with ! in "
          "quotes";
    open_.push_back({&node, std::string(View(anchor)), bytes_, is_flow_map});
    bytes_ += View(tag).size();
    anchors_.erase(open_.back().anchor);
    return absl::OkStatus();
  }

  absl::Status AddScalar(const yaml_event_t& event) {
    const auto& scalar = event.data.scalar;
    Open(Kind::kString, scalar.anchor, scalar.tag)
        .IgnoreError();  // It cannot be too deep.
    YamlNode& node = *open_.back().node;
    node.text.assign(reinterpret_cast<const char*>(scalar.value),
                     scalar.length);
    node.is_plain = scalar.style == YAML_PLAIN_SCALAR_STYLE;
    node.is_folded = node.is_plain && scalar.tag == nullptr &&
                     scalar.anchor == nullptr &&
                     event.end_mark.line > event.start_mark.line;
    if (scalar.tag != nullptr
            ? View(scalar.tag) == YAML_NULL_TAG
            : node.is_plain &&
                  IsOneOf(node.text, {"", "~", "null", "Null", "NULL"})) {
      node.kind = Kind::kNull;
    }
    return Close();
  }

  absl::Status Close() {
    const OpenNode open = std::move(open_.back());
    open_.pop_back();
    YamlNode& node = *open.node;
    // In {name: a,b}, the comma starts a key with no value.
    for (size_t i = 3; open.is_flow_map && i < node.children.size(); i += 2) {
      const YamlNode& before = *node.children[i - 2];
      const YamlNode& value = *node.children[i];
      if (before.is_plain && !before.text.empty() && value.is_plain &&
          value.text.empty())
        return ErrorAt(
            before.line,
            "a key has no value; put text that has a comma in quotes");
    }
    if (node.kind == Kind::kMap) {
      if (absl::Status status = Merge(node); !status.ok()) return status;
    }
    for (const YamlNode* child : node.children)
      node.levels = std::max(node.levels, child->levels);
    if (node.kind == Kind::kList || node.kind == Kind::kMap) ++node.levels;
    bytes_ += kNodeBytes + node.text.size();
    node.bytes = bytes_ - open.bytes_before;
    if (!open.anchor.empty()) anchors_[open.anchor] = &node;
    return Attach(node);
  }

  absl::Status AddAlias(std::string_view name) {
    const auto found = anchors_.find(std::string(name));
    if (found == anchors_.end()) {
      return ErrorAt(line_,
                     "an alias names no anchor that ends before it; put text "
                     "that begins with * in quotes");
    }
    bytes_ += found->second->bytes;
    return Attach(*found->second);
  }

  absl::Status Attach(const YamlNode& node) {
    if (node.levels > kMaxDepth) return TooDeep(line_);
    if (bytes_ > kMaxFileBytes) {
      return ErrorAt(line_, Cat("at ", kNodeBytes,
                                " more bytes for each key and value, and with "
                                "its aliases expanded, the file is ",
                                TooLarge(kMaxFileBytes).message()));
    }
    if (!open_.empty()) {
      open_.back().node->children.push_back(&node);
    } else if (node.kind != Kind::kNull &&
               std::exchange(root_, &node) != nullptr) {
      return ErrorAt(node.line,
                     "a second document begins; a file holds only one");
    }
    return absl::OkStatus();
  }

  std::deque<YamlNode> nodes_;
  std::vector<OpenNode> open_;
  std::map<std::string, const YamlNode*> anchors_;
  const YamlNode* root_ = nullptr;
  size_t line_ = 0;
  size_t bytes_ = 0;
};

// libyaml's messages are constants, so they show nothing of the file.
absl::Status SyntaxError(const yaml_parser_t& parser, std::string_view text) {
  if (parser.problem == nullptr)
    return Error(absl::StatusCode::kResourceExhausted, "out of memory");
  std::string why = Cat("not valid YAML: ", parser.problem);
  if (parser.error == YAML_READER_ERROR) {
    return ErrorAt(LineAt(text, parser.problem_offset),
                   why + "; save it as UTF-8");
  }
  if (parser.context != nullptr)
    why +=
        Cat(" ", parser.context, " from line ", parser.context_mark.line + 1);
  if (EndsWith(parser.problem, "cannot start any token"))
    why +=
        "; indent with spaces, not tabs, and put text that begins with @, % or "
        "` in quotes";
  return ErrorAt(parser.problem_mark.line + 1, why);
}

absl::Status ParseYaml(std::string_view text, YamlTree& tree) {
  // libyaml compares each of these directives with every other.
  constexpr int kMostTagDirectives = 100;
  int directives = 0;
  for (size_t at = text.find("%TAG"); at != std::string_view::npos;
       at = text.find("%TAG", at + 1)) {
    if (++directives > kMostTagDirectives)
      return ErrorAt(LineAt(text, at),
                     Cat("%TAG occurs more than the limit of ",
                         kMostTagDirectives, " times"));
  }
  yaml_parser_t parser;
  if (yaml_parser_initialize(&parser) == 0) return SyntaxError(parser, text);
  const absl::Cleanup free_parser = [&parser] { yaml_parser_delete(&parser); };
  yaml_parser_set_input_string(
      &parser, reinterpret_cast<const yaml_char_t*>(text.data()), text.size());
  while (true) {
    yaml_event_t event;
    if (yaml_parser_parse(&parser, &event) == 0)
      return SyntaxError(parser, text);
    const absl::Cleanup free_event = [&event] { yaml_event_delete(&event); };
    absl::Status status = tree.Add(event);
    if (!status.ok() || event.type == YAML_STREAM_END_EVENT) return status;
  }
}

// YAML writes 1_000.5, .inf and .nan.
std::string AsFloat(const YamlNode& scalar) {
  if (!scalar.is_plain) return "";
  return absl::StrReplaceAll(Lower(scalar.text),
                             {{"_", ""}, {".inf", "inf"}, {".nan", "nan"}});
}

void Walk(const YamlNode& node, TreeSink& sink);

void WalkMembers(const YamlNode& map, bool is_root, TreeSink& sink) {
  for (size_t i = 0; i < map.children.size(); i += 2) {
    const YamlNode& key = *map.children[i];
    if (is_root && (StartsWith(key.text, ".") || StartsWith(key.text, "x-"))) {
      sink.SkippedKey(key.text, static_cast<int>(key.line));
      continue;
    }
    sink.Key(key.text, static_cast<int>(key.line));
    Walk(*map.children[i + 1], sink);
  }
}

void Walk(const YamlNode& node, TreeSink& sink) {
  if (node.flaw != nullptr) return sink.Flaw(node.flaw);
  if (node.kind == Kind::kNull) return sink.Scalar(Value(), {}, false);
  if (node.kind == Kind::kString)
    return sink.Scalar(Value(node.text), AsFloat(node), node.is_folded);
  sink.Begin(node.kind);
  if (node.kind == Kind::kMap) {
    WalkMembers(node, /*is_root=*/false, sink);
  } else {
    for (const YamlNode* item : node.children) Walk(*item, sink);
  }
  sink.End();
}

}  // namespace

absl::Status ReadYaml(std::string_view text, TreeSink& sink) {
  YamlTree tree;
  absl::Status status = ParseYaml(text, tree);
  const YamlNode* root = tree.root();
  if (!status.ok() || root == nullptr) return status;
  if (root->kind != Kind::kMap)
    return ErrorAt(root->line, "expected lines such as \"name: value\"");
  if (root->flaw != nullptr)
    return ErrorAt(root->line, Cat("the document ", root->flaw));
  WalkMembers(*root, /*is_root=*/true, sink);
  return status;
}

KNOBS_INTERNAL_END
