#include "flags/adopted_flag.h"

#include <memory>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "base/errors.h"
#include "base/platform.h"
#include "registry/proposal.h"
#include "registry/secrets.h"
#include "sources/first_reading.h"

KNOBS_INTERNAL_BEGIN
namespace {

void EditAsReader(Entry& entry, std::function<void(State&)> edit) {
  Proposal proposal;
  proposal.Add(entry, std::move(edit));
  proposal.CommitForReader();
}

std::shared_ptr<const Sighting> Sight(const Value& value, const Value& written,
                                      bool given) {
  return std::make_shared<const Sighting>(Sighting{value, written, given});
}

}  // namespace

AdoptedFlag::AdoptedFlag(const ProgramFlag& flag, std::string variable,
                         bool is_secret)
    : flag_(flag),
      file_(flag.handle().Filename()),
      handle_{&flag.type(), {file_.c_str(), 0}, nullptr, nullptr, nullptr},
      entry_(flag.name(), handle_, {}, this) {
  auto definition = std::make_unique<Definition>();
  if (!flag.help_is_stripped()) definition->SetHelp(flag.handle().Help());
  definition->hidden = flag.help_is_stripped();
  definition->SetTexts(std::move(variable), {}, "", "", {});
  definition->mutability = Mutability::kProcess;
  definition->domain.type = &flag.type();
  definition->domain.name = entry_.name;
  definition->domain.secret = is_secret;
  if (flag.is_bare_text()) {
    definition->domain.check = [this](const Value& value) {
      return CheckBareText(value);
    };
  }
  const Value fallback = flag.Default();
  definition->default_layer =
      entry_.MakeLayer({kFromDefault, {}, handle_.site}, Value(fallback));
  entry_.SetDefinition(std::move(definition));

  at_adoption.sighting = Sight(fallback, fallback, /*given=*/false);
  Follow(at_adoption);
}

void AdoptedFlag::StartWriting() {
  writer_ = AddObserver(&entry_, [this](const Committed& /*commit*/) {
    WriteWinner();
    return absl::OkStatus();
  });
}

// A parser may well refuse the text of its default, such as "" for "unset".
absl::Status AdoptedFlag::CheckBareText(const Value& value) const {
  if (ProgramFlag::IsSaved(value) ||
      SameValue(value, entry_.definition().default_layer->value)) {
    return absl::OkStatus();
  }
  const absl::Status status = flag_.Check(value.text);
  if (status.ok()) return absl::OkStatus();
  const bool has_reason = !status.message().empty() && !entry_.domain().secret;
  return has_reason ? HideSecrets(status, {})
                    : InvalidArgument("the flag's parser refuses it");
}

void AdoptedFlag::Follow(State& state) const {
  if (state.sighting == nullptr || state.retired) return;
  const bool was_given = state.sighting->given;
  const bool given = flag_.given();
  if (given == was_given && SameValue(flag_.Read(), state.sighting->value))
    return;

  Value value = flag_.Save();
  state.sighting = Sight(value, value, given);
  if (given && !was_given) {
    return state.layers.Put(entry_.MakeLayer(
        {kFromFlag, Cat("--", entry_.name)}, std::move(value)));
  }
  // An absl::FlagSaver may have put back the value of a lower layer.
  state.layers.Withdraw({kFromCode});
  if (was_given && !given) state.layers.Withdraw({kFromFlag});
  const Layer& lower = *entry_.Winner(state);
  if (lower.error.ok() && SameValue(lower.value, value)) return;
  state.layers.Put(
      entry_.MakeLayer({kFromCode, "absl::SetFlag"}, std::move(value)));
}

// Calls never overlap, as for any callback. While a bad variable wins, the flag
// keeps what it has.
void AdoptedFlag::WriteWinner() {
  ReadEnvironmentOnce(entry_);
  LayerPtr winner;
  EditAsReader(entry_, [&](State& state) {
    winner = entry_.Winner(state);
    if (!winner->error.ok() ||
        (state.sighting != nullptr &&
         SameValue(state.sighting->written, winner->value))) {
      winner = nullptr;
    } else {
      state.sighting = nullptr;
    }
  });
  if (winner == nullptr) return;

  const Value& fallback = entry_.definition().default_layer->value;
  const bool is_text = flag_.is_bare_text();
  const Value& value = is_text && !ProgramFlag::IsSaved(winner->value) &&
                               SameValue(winner->value, fallback)
                           ? fallback
                           : winner->value;
  bool written = true;
  const absl::Cleanup resume_following = [&] {
    // If the parser has changed its mind, the next Follow finds the difference.
    const auto sighting =
        Sight(is_text && written ? flag_.Read() : value, value, flag_.given());
    EditAsReader(entry_, [&](State& state) { state.sighting = sighting; });
  };
  written = flag_.Write(value, entry_.domain().secret);
  if (!written) {
    Warn(Cat(entry_.name,
             " keeps its value: its parser now refuses the one from ",
             winner->origin.ToString()));
  }
}

KNOBS_INTERNAL_END
