#include "files/config_file.h"

#include <map>
#include <vector>

#include "absl/algorithm/container.h"
#include "base/libraries.h"
#include "base/read_file.h"
#include "core/commit.h"
#include "files/file_loader.h"
#include "files/formats/readers.h"
#include "knobs/files.h"

KNOBS_INTERNAL_BEGIN

namespace {

using Action = SourceUpdate::Action;

// The registry keeps pointers into this code, even if a plugin brought it.
KNOBS_INTERNAL_ON_LOAD(KeepFilesLoaded) { KeepLoaded(__FILE__); }

// True if an earlier load has seen one of these links lead elsewhere.
bool HasAnyMoved(const Links& links) {
  static auto* const seen = new Links;  // A link that has moved leads to "".
  const MutexLock lock(flags_mutex);
  bool has_moved = false;
  for (const auto& [link, target] : links) {
    std::string& known = seen->emplace(link, target).first->second;
    if (known != target) known.clear();
    has_moved |= known.empty();
  }
  return has_moved;
}

// Returns an update for each other config file that was read through one of
// these links, whether it is loaded or only proposed.
std::vector<SourceUpdate*> UpdateFilesBehind(const Links& links,
                                             Proposal& proposal) {
  const auto is_behind = [&](const FileState& file) {
    return absl::c_any_of(file.links, [&](const auto& link) {
      return links.count(link.first) != 0;
    });
  };
  for (const LoadedFile& file : LoadedFiles()) {
    const auto is_its = [&](const SourceUpdate& update) {
      return update.source.SameSource(file.source);
    };
    if (!is_behind(file.state) || absl::c_any_of(proposal.updates(), is_its))
      continue;
    SourceUpdate& update = proposal.Update(file.source, Action::kReplace);
    if (update.existed) {
      update.file = file.state;
    } else {
      // Another thread has just unloaded it.
      update.action = Action::kWithdraw;
    }
  }
  std::vector<SourceUpdate*> updates;
  for (SourceUpdate& update : proposal.updates()) {
    if (update.file && is_behind(*update.file)) updates.push_back(&update);
  }
  return updates;
}

}  // namespace

void ProposeFile(const std::string& path, const HowToLoad& how,
                 Proposal& proposal) {
  if (path.empty())
    return proposal.Fail(InvalidArgument("a file's path is empty"));
  if (!how.format.empty() && !FormatNamed(how.format)) {
    return proposal.Fail(
        InvalidArgument(Cat("unknown format ", QuoteName(how.format),
                            "; the formats are ", FormatNames())));
  }
  SourceUpdate& update =
      proposal.Update({kFromFile, os::AbsolutePath(path)}, Action::kReplace);
  update.keeps_place = false;
  FileState before = {0, how};
  ContentsPtr contents = ReadTogether({path}, Streams::kRead).front();
  if (contents->files.empty() && update.existed) {
    for (const LoadedFile& file : LoadedFiles())
      before.had_files |=
          file.source.SameSource(update.source) && file.state.had_files;
  }

  // Files behind one link must be of one version, so a swap since the earlier
  // ones were read makes this load read them again.
  if (!contents->is_stream && HasAnyMoved(contents->links)) {
    const std::vector<SourceUpdate*> others =
        UpdateFilesBehind(contents->links, proposal);
    std::vector<std::string> paths;
    paths.reserve(others.size() + 1);
    for (const SourceUpdate* other : others)
      paths.push_back(other->source.name);
    paths.push_back(path);
    const std::vector<ContentsPtr> all = ReadTogether(paths, Streams::kRefuse);
    for (size_t i = 0; i < others.size(); ++i)
      LoadContents(all[i], FileState(*others[i]->file), *others[i], proposal);
    contents = all.back();
  }
  LoadContents(contents, before, update, proposal);
}

void ProposeFileArgument(std::string_view argument, HowToLoad how,
                         Proposal& proposal) {
  const size_t colon = argument.find(':');
  if (colon != std::string_view::npos &&
      FormatNamed(argument.substr(0, colon))) {
    how.format = argument.substr(0, colon);
    argument.remove_prefix(colon + 1);
  }
  ProposeFile(std::string(argument), how, proposal);
}

KNOBS_INTERNAL_END

KNOBS_INTERNAL_BEGIN_PUBLIC

absl::Status LoadFile(const FilePath& path, LoadOptions options) {
  const internal::HowToLoad how = {options.ignore_unknown
                                       ? internal::UnknownKeys::kSkip
                                       : internal::UnknownKeys::kRefuse,
                                   std::move(options.format), options.optional};
  return internal::Commit([&](internal::Proposal& proposal) {
    ProposeFile(internal::os::ToText(path), how, proposal);
  });
}

absl::Status UnloadFile(const FilePath& path) {
  const internal::Origin source = {
      internal::kFromFile,
      internal::os::AbsolutePath(internal::os::ToText(path))};
  return internal::Commit([&](internal::Proposal& proposal) {
    if (!proposal.Update(source, internal::Action::kWithdraw).existed)
      proposal.Fail(internal::NotFound(source.ToString() + " is not loaded"));
  });
}

KNOBS_INTERNAL_END_PUBLIC
