#include "sources/config_file.h"

#include <optional>
#include <utility>

#include "base/errors.h"
#include "base/read_file.h"
#include "registry/lookup.h"
#include "registry/registry.h"
#include "sources/env_loader.h"
#include "sources/formats/formats.h"
#include "sources/tree_loader.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Text that is copied from a web page may have this character, which nobody
// sees.
absl::Status WithBlankHint(const absl::Status& syntax, std::string_view bytes) {
  const size_t found = bytes.find("\xc2\xa0");
  if (found == std::string_view::npos ||
      !StartsWith(ToStd(syntax.message()), "line "))
    return syntax;
  return Reword(syntax, Cat(syntax.message(), "; line ", LineAt(bytes, found),
                            " has a no-break space, which is no blank"));
}

// Proposes the values of one source, a file at a time.
class FileLoader {
 public:
  FileLoader(const Origin& source, bool ignore_unknown, Proposal& proposal,
             IgnoredKeys& ignored)
      : keys_(source, ignore_unknown, proposal, ignored), proposal_(proposal) {}

  void LoadAs(Format format, std::string_view bytes, NestedKeys nested) {
    Errors earlier = proposal_.errors();
    const absl::Status syntax = Read(format, bytes, nested);
    if (syntax.ok()) return;
    // The keys of a malformed file may not be what its writer meant.
    proposal_.errors() = std::move(earlier);
    proposal_.Fail(
        About(keys_.source().ToString(), WithBlankHint(syntax, bytes)));
  }

  void LoadFromDirectory(const std::string& name, std::string_view bytes,
                         bool is_volume) {
    keys_.MoveTo(Cat(keys_.source().name, "/", name));
    if (const std::optional<Format> format = FormatByName(name)) {
      return LoadAs(*format, bytes, NestedKeys::kTake);
    }
    // A file that is no option's need not be text.
    Entry* entry = FindByKey(name);
    if (entry == nullptr) return keys_.Unknown({name});
    absl::StatusOr<std::string_view> text = AsOneValue(bytes);
    // Outside a volume, this is how a file looks while it is being written.
    if (bytes.empty() && !is_volume)
      text = InvalidArgument("it is empty; write a newline to give empty text");
    if (text.ok()) return keys_.Take(*entry, {name}, Input::Text(*text));
    proposal_.Fail(About(keys_.source().ToString(), text.status()));
  }

 private:
  absl::Status Read(Format format, std::string_view bytes, NestedKeys nested) {
    const absl::StatusOr<std::string_view> text = TextOfFile(format, bytes);
    if (!text.ok()) return text.status();
    if (format != Format::kEnv) {
      TreeLoader tree(keys_, nested);
      return ReadTree(format, *text, tree);
    }
    if (!variables_.has_value()) variables_.emplace(keys_);
    return variables_->Load(*text);
  }

  KeyLoader keys_;
  Proposal& proposal_;
  std::optional<EnvLoader> variables_;
};

}  // namespace

void ProposeContents(const std::string& absolute_path,
                     const PathContents& contents, const Replacement& how,
                     Proposal& proposal, IgnoredKeys& ignored) {
  const Origin source = {kFromFile, absolute_path};
  if (!contents.error.ok())
    return proposal.Fail(About(source.ToString(), contents.error));
  proposal.Replace(source, how);
  const FileOptions options = how.file->options;
  FileLoader loader(source, options.ignore_unknown, proposal, ignored);
  for (const auto& [name, bytes] : contents.files) {
    if (contents.is_directory) {
      loader.LoadFromDirectory(name, bytes, contents.is_volume);
      continue;
    }
    const Format format = FormatOfFile(name, bytes);
    const bool is_flat = format == Format::kJson && options.ignore_unknown &&
                         !options.nested_json;
    loader.LoadAs(format, bytes,
                  is_flat ? NestedKeys::kSkip : NestedKeys::kTake);
  }
}

void ProposeFile(const std::string& path, FileOptions options,
                 Proposal& proposal) {
  if (path.empty())
    return proposal.Fail(InvalidArgument("a file's path is empty"));
  Replacement how;
  how.version_seen = sources_version;
  const bool is_stream = IsStream(path);
  const PathContents contents = ReadContents(path);
  how.file = {options, contents.Hash(), is_stream};
  IgnoredKeys ignored;
  ProposeContents(AbsolutePath(path), contents, how, proposal, ignored);
  ignored.Finish();
}

absl::Status WithdrawFile(const std::string& path) {
  const Origin source = {kFromFile, AbsolutePath(path)};
  {
    const MutexLock lock(registry_mutex);
    const NamedSources& sources = GetRegistry().sources;
    const auto found = sources.find({Family::kFile, source.name});
    if (found == sources.end() || !found->second.file.has_value())
      return NotFound(Cat(source.ToString(), " is not loaded"));
  }
  Proposal proposal;
  proposal.Replace(source);
  return proposal.Commit();
}

KNOBS_INTERNAL_END
