#include "knobs/internal/test_support.h"

#include <map>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"
#include "base/containers.h"
#include "base/errors.h"
#include "base/variables.h"
#include "core/checkpoint.h"
#include "core/drafts.h"
#include "core/evaluation.h"
#include "core/lookup.h"
#include "core/naming.h"
#include "core/start_up.h"
#include "core/winners.h"
#include "knobs/config_saver.h"
#include "thread/override_stack.h"
#include "value/format.h"
#include "value/type.h"

KNOBS_INTERNAL_BEGIN
namespace {

// AllValues lists every value that an option may have, so a test's name may
// show one of those even for a secret. This site marks them.
constexpr CallSite kAllValuesSite = CallSite::Here();

std::vector<Context>& InvalidContexts() {
  static auto* const contexts = new std::vector<Context>;
  return *contexts;
}

// Unlinks the guards and scopes above `bookmark`, and describes each. Their
// destructors, if they ever run, then do nothing. The bookmark is in the stack
// of `task`, or in the thread's own if that is null.
std::vector<std::string> UnlinkAbove(const Frame& bookmark, const Task* task) {
  if (ThisThread().task != task)
    Fatal("a test ended in the middle of a task's slice");
  std::vector<std::string> leaks;
  while (ThisThread().top != &bookmark) {
    Frame& frame = *ThisThread().top;
    if (frame.is_scope()) {
      leaks.push_back(Cat("the test left a ScopedContext behind: ",
                          Context::Current().ToString()));
    } else if (IsLiveGuard(frame)) {
      const auto& guard = static_cast<const Guard&>(frame);
      leaks.push_back(Cat("the test left a guard on ", guard.entry->name,
                          " behind, made at ", LayerOf(guard)->origin.Name()));
    }
    std::vector<std::shared_ptr<void>> garbage;
    const MutexLock lock(registry_mutex);
    ThisThread().top = frame.Abandon(garbage);
  }
  ThisThread().ClearCache();
  return leaks;
}

// Restores the options that changed since `checkpoint`, and describes each.
// `variables` are the names that the environment had then.
void UndoChangedValues(const Checkpoint& checkpoint,
                       const std::vector<std::string>& variables,
                       std::vector<std::string>& leaks) {
  FollowAdoptedFlags();
  std::vector<Entry*> changed;
  for (const Name* name : NamesFrom(0)) {
    Entry* const entry = name->entry.load();
    if (entry == nullptr || entry->name != name->text) continue;
    // Reading a variable is a leak if the test itself set it.
    const LayerPtr variable = FindLayer(*entry, kFromVariable);
    const bool read_new_variable =
        variable != nullptr && !checkpoint.WasInitialized(*entry) &&
        !ListsVariable(variables, variable->origin.name);
    if (!read_new_variable && !checkpoint.HasChanged(*entry)) continue;
    changed.push_back(entry);
    const LayerPtr layer = entry->CopyState().winner;
    leaks.push_back(Cat("the test left ", entry->name, " changed, and now ",
                        Display(entry->domain(), layer->value), " from ",
                        layer->origin.ToString(),
                        "; use knobs::Override or a ConfigSaver"));
  }
  checkpoint.RestoreSources();
  checkpoint.Restore(changed, Checkpoint::Initialization::kUndo);
}

std::vector<Entry*> EntriesThatRead(const std::string& variable) {
  std::vector<Entry*> entries = AllEntries();
  EraseIf(entries, [&](const Entry* entry) {
    return absl::c_none_of(VariablesOf(*entry), [&](const std::string& name) {
      return SameVariable(name, variable) ||
             (entry->secret() && SameVariable(FileVariable(name), variable));
    });
  });
  return entries;
}

absl::StatusOr<std::vector<std::string>> ValueNames(Entry& entry) {
  EvaluateOnce(entry);
  if (IsBool(entry.type)) return std::vector<std::string>{"false", "true"};
  const Domain& domain = entry.domain();
  if (domain.limits->choices.empty())
    return InvalidArgument(Cat(entry.name, " has no .choices"));
  std::vector<std::string> names;
  for (const Choice& choice : domain.limits->choices) {
    // An enum may have several names for one value. The first stands for all.
    if (entry.type.item->kind != Kind::kEnum ||
        FindChoice(*domain.limits, choice.bits) == &choice) {
      names.push_back(choice.name);
    }
  }
  return names;
}

}  // namespace

std::function<void()> SaveConfig(testing::SaverOptions options) {
  return [options, checkpoint = Checkpoint()]() mutable {
    checkpoint.RestoreAll(options.keep_definitions);
  };
}

std::function<void()> SaveAndClearConfig(testing::SaverOptions options) {
  std::function<void()> restore = SaveConfig(options);
  std::shared_ptr<const void> hidden = HideVariables();
  ClearSources();
  return [restore = std::move(restore), hidden = std::move(hidden)]() mutable {
    hidden.reset();
    restore();
  };
}

std::function<std::vector<std::string>()> WatchForLeaks() {
  // The bookmark must outlive the result if the test exits the process.
  auto* bookmark = new Frame;
  bookmark->Link(ThisThread(), 0, nullptr);
  return [bookmark, task = ThisThread().task, checkpoint = Checkpoint(),
          variables = VariableNames()] {
    std::vector<std::string> leaks = UnlinkAbove(*bookmark, task);
    Unlink(*bookmark);
    delete bookmark;
    UndoChangedValues(checkpoint, variables, leaks);
    return leaks;
  };
}

VariableChange::VariableChange(std::string variable,
                               const std::optional<std::string>& text)
    : variable_(std::move(variable)),
      old_text_(os::GetVariable(variable_)),
      shown_(ShowVariable(variable_)),
      status_(About(Cat("cannot set ", QuoteName(variable_)),
                    os::SetVariable(variable_, text))) {
  if (!status_.ok()) return;
  status_ = ReloadEnvironment(EntriesThatRead(variable_), CommitMode::kStep);
}

// NOLINTNEXTLINE(bugprone-exception-escape): every layer has an owner.
VariableChange::~VariableChange() {
  // This fails only for a name that the constructor could not set either.
  os::SetVariable(variable_, old_text_).IgnoreError();
  shown_.reset();
  const std::vector<Entry*> entries = EntriesThatRead(variable_);
  ForgetEnvironment(entries);
  for (Entry* entry : entries) Initialize(*entry);
}

absl::StatusOr<std::vector<Context>> AllCombinations(
    const std::vector<Entry*>& entries) {
  std::vector<Context> contexts = {Context()};
  for (Entry* entry : entries) {
    const absl::StatusOr<std::vector<std::string>> values = ValueNames(*entry);
    if (!values.ok()) return values.status();
    for (const Context& base : std::exchange(contexts, {})) {
      for (const std::string& value : *values) {
        absl::StatusOr<Context> next =
            base.WithText(entry->name, value, kAllValuesSite);
        if (!next.ok()) return next.status();
        contexts.push_back(*std::move(next));
      }
    }
  }
  return contexts;
}

// The set is empty but not null, so that it can be told from any other.
Context NewInvalidContext() {
  const auto context = Access::Make<Context>(LayerSet::Of({}));
  InvalidContexts().push_back(context);
  return context;
}

std::string TestName(const Context& context) {
  std::vector<LayerPtr> layers;
  AppendLayers(Access::Rep(context).get(), layers);
  for (size_t i = 0; layers.empty() && i < InvalidContexts().size(); ++i) {
    if (Access::Rep(InvalidContexts()[i]).get() == Access::Rep(context).get())
      return Cat("invalid_", i, "_of_AllValues");
  }
  if (layers.empty()) return "no_overrides";
  std::map<std::string, std::string> values;
  for (const LayerPtr& layer : layers) {
    std::string& name = values[std::string(layer->entry.name)];
    // Other characters become their code, so that "a-b" and "a.b" stay
    // distinct.
    const bool is_listed = layer->origin.site.file == kAllValuesSite.file;
    const auto write = is_listed ? &ToText : &PublicText;
    for (const char c : write(layer->entry.domain(), layer->value)) {
      const auto byte = static_cast<unsigned char>(c);
      name += IsInWord(c) ? std::string(1, c) : Cat("_", byte, "_");
    }
  }
  return absl::StrJoin(values, "__", absl::PairFormatter("_"));
}

KNOBS_INTERNAL_END
