// Builds a value from libyaml's events. An alias shares its anchor's lists and
// maps, but counts in full towards the limit on size.

#include <yaml.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/cleanup/cleanup.h"
#include "base/read_file.h"
#include "base/text.h"
#include "files/formats/readers.h"
#include "value/number.h"

KNOBS_INTERNAL_BEGIN
namespace {

// What a node counts for, besides its text, towards the limit on expansion.
constexpr size_t kNodeBytes = 16;

constexpr const char* kUnknownTag =
    "it has a tag that knobs does not know; put text that begins with ! in "
    "quotes";

std::string_view View(const yaml_char_t* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

// Returns "int" for !!int, "" for no tag, and nothing for an unknown one.
std::optional<std::string_view> TypeOfTag(std::string_view tag) {
  if (tag.empty()) return tag;
  if (tag == "!") return "str";
  if (!ConsumePrefix(tag, "tag:yaml.org,2002:") ||
      !IsOneOf(tag, {"null", "bool", "int", "float", "str", "timestamp", "seq",
                     "map", "merge"}))
    return std::nullopt;
  return tag;
}

Value ScalarOf(const yaml_event_t& event) {
  const auto& scalar = event.data.scalar;
  const std::optional<std::string_view> type = TypeOfTag(View(scalar.tag));
  if (!type.has_value()) return Value::Flaw(kUnknownTag);
  Value value(std::string_view(reinterpret_cast<const char*>(scalar.value),
                               scalar.length));
  const bool is_plain =
      type->empty() && scalar.style == YAML_PLAIN_SCALAR_STYLE;
  if (is_plain ? scalar.length <= 4 &&
                     IsOneOf(value.text, {"", "~", "null", "Null", "NULL"})
               : type == "null") {
    value.kind = Kind::kNull;
    if (value.text.empty()) value.mark = Mark::kBare;
  } else if (is_plain || IsOneOf(*type, {"bool", "int", "float", "merge"})) {
    const bool is_folded = is_plain && scalar.anchor == nullptr &&
                           event.end_mark.line > event.start_mark.line;
    value.mark = is_folded ? Mark::kFolded : Mark::kBare;
    if (const auto number =
            type == "float" ? ParseFloat<double>(value.text) : std::nullopt) {
      value.kind = Kind::kFloat;
      value.bits = ToWord(*number);
    }
  } else if (scalar.style == YAML_SINGLE_QUOTED_SCALAR_STYLE) {
    value.mark = Mark::kLiteral;
  }
  return value;
}

// Adds the members that "<<" brings. The map's own keys win, and then those of
// the earlier maps in a list.
absl::Status MergeInto(Value& map, const Value& merged) {
  std::set<std::string, std::less<>> taken;
  const auto note_keys = [&](const Value& of) {
    for (ItemReader items(of); items.Next();) taken.emplace(items.key());
  };
  note_keys(map);
  Value alone = Value::List();
  if (merged.kind != Kind::kList) alone.Append(merged);
  for (ItemReader sources(alone.bits > 0 ? alone : merged);
       const Value* from = sources.Next();) {
    if (from->kind != Kind::kMap) {
      return ErrorAt(static_cast<size_t>(merged.line),
                     from->kind == Kind::kFlaw
                         ? "<< takes a map, and " + from->text
                         : "<< takes a map, or a list of maps");
    }
    for (ItemReader items(*from); const Value* item = items.Next();) {
      if (taken.count(items.key()) == 0) map.Append(*item, items.key());
    }
    note_keys(*from);
  }
  return absl::OkStatus();
}

class YamlTree {
 public:
  absl::Status Add(const yaml_event_t& event) {
    line_ = event.start_mark.line + 1;
    switch (event.type) {
      case YAML_SCALAR_EVENT: {
        const size_t before = bytes_;
        bytes_ += event.data.scalar.length + View(event.data.scalar.tag).size();
        return End(ScalarOf(event), 0, View(event.data.scalar.anchor), before);
      }
      case YAML_SEQUENCE_START_EVENT:
        return Begin(Value::List(), event.data.sequence_start.anchor,
                     event.data.sequence_start.tag, /*is_flow_map=*/false);
      case YAML_MAPPING_START_EVENT:
        return Begin(Value::Map(), event.data.mapping_start.anchor,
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

  Value root;  // This stays null if the file has only comments.

 private:
  // A list or map that has begun.
  struct Open {
    Value items;
    std::string anchor;
    size_t bytes_before;
    bool is_flow_map;
    const char* flaw;
    size_t levels = 0;              // Of nesting, in its items.
    std::optional<Value> key{};     // It awaits its value.
    std::optional<Value> merged{};  // The value of "<<".
    bool ends_in_bare_text = false;
  };

  struct Anchored {
    Value value;
    size_t levels;
    size_t bytes;  // With every alias expanded.
  };

  absl::Status Begin(Value items, const yaml_char_t* anchor,
                     const yaml_char_t* tag, bool is_flow_map) {
    if (open_.size() == kMaxDepth) return TooDeep(line_);
    items.line = static_cast<int>(line_);
    open_.push_back({std::move(items), std::string(View(anchor)), bytes_,
                     is_flow_map,
                     TypeOfTag(View(tag)) ? nullptr : kUnknownTag});
    bytes_ += View(tag).size();
    anchors_.erase(open_.back().anchor);
    return absl::OkStatus();
  }

  absl::Status Close() {
    Open open = std::move(open_.back());
    open_.pop_back();
    line_ = static_cast<size_t>(open.items.line);
    if (open.merged.has_value()) {
      absl::Status status = MergeInto(open.items, *open.merged);
      if (!status.ok()) return status;
    }
    if (open.flaw != nullptr) open.items = Value::Flaw(open.flaw);
    return End(std::move(open.items), open.levels + 1, open.anchor,
               open.bytes_before);
  }

  absl::Status End(Value&& value, size_t levels, std::string_view anchor,
                   size_t bytes_before) {
    bytes_ += kNodeBytes;
    if (!anchor.empty())
      anchors_[std::string(anchor)] = {value, levels, bytes_ - bytes_before};
    return Attach(std::move(value), levels);
  }

  absl::Status AddAlias(std::string_view name) {
    const auto found = anchors_.find(std::string(name));
    if (found == anchors_.end()) {
      return ErrorAt(line_,
                     "an alias names no anchor that ends before it; put text "
                     "that begins with * in quotes");
    }
    bytes_ += found->second.bytes;
    return Attach(Value(found->second.value), found->second.levels);
  }

  absl::Status Attach(Value&& value, size_t levels) {
    if (levels > kMaxDepth) return TooDeep(line_);
    if (bytes_ > kMaxFileBytes) {
      return ErrorAt(line_, Cat("at ", kNodeBytes,
                                " more bytes for each key and value, and with "
                                "its aliases expanded, the file is ",
                                TooLarge(kMaxFileBytes).message()));
    }
    value.line = static_cast<int>(line_);
    if (open_.empty()) {
      if (value.kind == Kind::kNull) return absl::OkStatus();
      if (std::exchange(root, std::move(value)).kind == Kind::kNull)
        return absl::OkStatus();
      return ErrorAt(line_, "a second document begins; a file holds only one");
    }
    Open& open = open_.back();
    if (open.key.has_value()) return AddMember(std::move(value), levels, open);
    open.levels = std::max(open.levels, levels);
    if (open.items.kind == Kind::kList) {
      open.items.Append(std::move(value));
      return absl::OkStatus();
    }
    if (value.kind == Kind::kFlaw) open.flaw = kUnknownTag;
    if (levels > 0) {
      open.flaw =
          "it has a list or a map as a key; put text that begins with { or [ "
          "in quotes";
    }
    open.key = std::move(value);
    return absl::OkStatus();
  }

  static absl::Status AddMember(Value&& value, size_t levels, Open& map) {
    const Value& key = *map.key;
    const auto line = static_cast<size_t>(value.line = key.line);
    const bool is_bare =
        value.mark == Mark::kBare || value.mark == Mark::kFolded;
    const bool is_missing = is_bare && value.kind == Kind::kNull;
    // In {name: a,b}, the comma starts a key with no value.
    if (std::exchange(map.ends_in_bare_text, is_bare && !is_missing) &&
        is_missing && map.is_flow_map) {
      return ErrorAt(line,
                     "a key has no value; put text that has a comma in quotes");
    }
    if (key.mark != Mark::kBare || key.text != "<<") {
      map.items.Append(std::move(value), key.text);
    } else if (map.merged.has_value()) {
      return ErrorAt(line, "<< is given twice; write <<: [*a, *b]");
    } else {
      levels -= std::min<size_t>(levels, value.kind == Kind::kList ? 2 : 1);
      map.merged = std::move(value);
    }
    map.levels = std::max(map.levels, levels);
    map.key.reset();
    return absl::OkStatus();
  }

  std::vector<Open> open_;
  std::map<std::string, Anchored> anchors_;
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

}  // namespace

absl::StatusOr<Value> ReadYaml(std::string_view text) {
  YamlTree tree;
  if (absl::Status status = ParseYaml(text, tree); !status.ok()) return status;
  Value& root = tree.root;
  if (root.kind == Kind::kNull) return Value::Map();
  if (root.kind == Kind::kMap) return std::move(root);
  return ErrorAt(static_cast<size_t>(root.line),
                 root.kind == Kind::kFlaw
                     ? root.text
                     : "expected lines such as \"name: value\"");
}

KNOBS_INTERNAL_END
