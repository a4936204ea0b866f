#include "files/config_file.h"

#include <optional>
#include <utility>

#include "base/errors.h"
#include "base/read_file.h"
#include "core/commit.h"
#include "files/env_loader.h"
#include "files/formats/formats.h"
#include "files/tree_loader.h"
#include "knobs/files.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Text that is copied from a web page may have this character, which nobody
// sees.
absl::Status WithSpaceHint(const absl::Status& syntax, std::string_view bytes) {
  const size_t found = bytes.find("\xc2\xa0");
  if (found == std::string_view::npos ||
      !StartsWith(ToStd(syntax.message()), "line "))
    return syntax;
  return Reword(syntax, Cat(syntax.message(), "; line ", LineAt(bytes, found),
                            " has a no-break space, which is not whitespace"));
}

// Loads the values of one source, a file at a time.
class FileLoader {
 public:
  explicit FileLoader(KeyLoader& keys) : keys_(keys) {}

  void Load(const PathContents& contents) {
    for (const auto& [name, bytes] : contents.files) {
      if (contents.is_directory) {
        LoadFromDirectory(name, bytes, contents.is_volume);
      } else {
        LoadAs(FormatByName(name).value_or(Format::kJson), bytes);
      }
    }
  }

 private:
  void LoadAs(Format format, std::string_view bytes) {
    Errors earlier = keys_.errors();
    const absl::Status syntax = Read(format, bytes);
    if (syntax.ok()) return;
    // The keys of a malformed file may not be what its writer meant.
    keys_.errors() = std::move(earlier);
    keys_.errors().Add(
        About(keys_.source().ToString(), WithSpaceHint(syntax, bytes)));
  }

  void LoadFromDirectory(const std::string& name, std::string_view bytes,
                         bool is_volume) {
    keys_.MoveTo(std::make_shared<const OriginDetails>(
        OriginDetails{Cat(keys_.source().name, "/", name)}));
    if (const std::optional<Format> format = FormatByName(name))
      return LoadAs(*format, bytes);
    absl::StatusOr<std::string_view> text = AsOneValue(bytes);
    // Outside a volume, this is how a file looks while it is being written.
    if (bytes.empty() && !is_volume)
      text = InvalidArgument("it is empty; write a newline to give empty text");
    if (text.ok()) return keys_.TakeText({name}, *text);
    // A file that is no option's need not be text.
    const Entry* entry = keys_.Find(name);
    if (entry == nullptr) return keys_.Unknown({name}, nullptr);
    keys_.Refuse(entry, {}, ToStd(text.status().message()));
  }

  absl::Status Read(Format format, std::string_view bytes) {
    const absl::StatusOr<std::string_view> text = TextOfFile(format, bytes);
    if (!text.ok()) return text.status();
    if (format != Format::kEnv) {
      TreeLoader tree(keys_);
      return ReadTree(format, *text, tree);
    }
    if (!variables_.has_value()) variables_.emplace(keys_);
    return variables_->Load(*text);
  }

  KeyLoader& keys_;
  std::optional<EnvLoader> variables_;
};

// The source keeps `contents` if it skips a key. What a nested key means
// depends on the types of the options, so an option that comes later may read
// it again.
void Load(const std::shared_ptr<const PathContents>& contents,
          bool ignore_unknown, SourceUpdate& update, Proposal& proposal) {
  proposal.Fail(About(update.source.ToString(), contents->error));
  SkippedKeys& skipped = update.values.skipped;
  skipped.read_again = [contents](KeyLoader& keys) {
    FileLoader(keys).Load(*contents);
  };
  KeyLoader keys(update.source, ignore_unknown, update.values,
                 proposal.errors());
  skipped.read_again(keys);
  if (skipped.empty()) skipped.read_again = nullptr;
}

class FileContent final : public Content {
 public:
  FileContent(Origin source, FileState state, PathContents contents)
      : source_(std::move(source)),
        state_(state),
        contents_(std::make_shared<PathContents>(std::move(contents))) {}

  void Propose(Proposal& proposal) const override {
    SourceUpdate& update =
        proposal.Update(source_, SourceUpdate::Action::kReplace);
    update.file = state_;
    Load(contents_, state_.ignore_unknown, update, proposal);
  }

 private:
  const Origin source_;
  const FileState state_;
  const std::shared_ptr<const PathContents> contents_;
};

}  // namespace

void ProposeFile(const std::string& path, bool ignore_unknown,
                 Proposal& proposal) {
  if (path.empty())
    return proposal.Fail(InvalidArgument("a file's path is empty"));
  SourceUpdate& update = proposal.Update({kFromFile, AbsolutePath(path)},
                                         SourceUpdate::Action::kReplace);
  update.keeps_place = false;
  const bool is_stream = IsStream(path);
  const auto contents = std::make_shared<PathContents>(ReadContents(path));
  if (!is_stream) update.file = {contents->Hash(), ignore_unknown};
  Load(contents, ignore_unknown, update, proposal);
}

ContentPtr ContentOfFile(const LoadedFile& file, PathContents contents,
                         size_t hash) {
  return std::make_shared<FileContent>(
      file.source, FileState{hash, file.state.ignore_unknown},
      std::move(contents));
}

KNOBS_INTERNAL_END

KNOBS_INTERNAL_BEGIN_PUBLIC

absl::Status LoadFile(const std::filesystem::path& path, LoadOptions options) {
  return internal::Commit([&](internal::Proposal& proposal) {
    ProposeFile(path.string(), options.ignore_unknown, proposal);
  });
}

absl::Status UnloadFile(const std::filesystem::path& path) {
  const internal::Origin source = {internal::kFromFile,
                                   internal::AbsolutePath(path.string())};
  return internal::Commit([&](internal::Proposal& proposal) {
    if (!proposal.Update(source, internal::SourceUpdate::Action::kWithdraw)
             .existed)
      proposal.Fail(internal::NotFound(source.ToString() + " is not loaded"));
  });
}

KNOBS_INTERNAL_END_PUBLIC
