#include "core/derivation.h"

#include <memory>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "base/errors.h"
#include "knobs/internal/frames.h"
#include "value/format.h"
#include "value/merge.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Adds text such as ", with a = 1, b = 2" to an error.
absl::Status WithInputs(const absl::Status& error,
                        const Derivation& derivation) {
  constexpr size_t kMostShown = 8;
  std::string text(error.message());
  for (size_t i = 0; i < derivation.inputs.size() && i < kMostShown; ++i) {
    const Reading& input = derivation.inputs[i];
    Entry& entry = *input.entry;
    LayerPtr layer = input.layer ? input.layer : entry.CopyState().winner;
    const bool has_origin = layer->word == input.word;
    if (!has_origin) layer = entry.LayerAt(input.word, {});
    text += Cat(i == 0 ? ", with " : ", ", entry.name, " = ",
                DisplayBriefly(entry.domain(), layer->value),
                has_origin ? Cat(" from ", layer->origin.ToString()) : "");
  }
  return Reword(error, text);
}

}  // namespace

void Formula::Run(const Entry& entry, void (*evaluate)(Arguments&),
                  UserCodeScope::Running running, Scenario* scenario) {
  for (size_t room = 0;;) {
    // In this order, a signal handler cannot leave a pointer in the cache.
    UserCodeScope scope(running, &entry, scenario);
    if (room != 0) scope.reads.reserve(room);
    std::optional<Scope> no_overrides;
    if (running == UserCodeScope::Running::kDefinition) no_overrides.emplace();
    ThisThread().ClearCache();
    evaluate(arguments.emplace());
    scope.busy = true;
    SignalFence();
    if (!scope.overflowed) {
      if (scope.reads.empty()) return;
      inputs.assign(scope.reads.begin(), scope.reads.end());
      bad_input = scope.error;
      return;
    }
    room = 16 * scope.reads.size();
  }
}

bool Formula::ReadSecret() const {
  return absl::c_any_of(
      inputs, [](const Reading& input) { return input.entry->secret(); });
}

TraceAllReads::TraceAllReads() {
  const MutexLock lock(registry_mutex);
  Published::PauseDirectReads();
}

TraceAllReads::~TraceAllReads() {
  const MutexLock lock(registry_mutex);
  Published::EndPause();
}

DerivationPtr MakeDerivation(Entry& entry, Domain domain, Formula& formula) {
  auto derivation = std::make_shared<Derivation>();
  derivation->inputs = std::move(formula.inputs);
  Limits& limits = derivation->limits;
  limits.choices = domain.limits->choices;
  const bool is_required = domain.spec->required;
  domain.limits = &limits;
  // Text is parsed with the choices, before a commit knows their inputs.
  if (formula.arguments->limits->choices != limits.choices) {
    derivation->limits_error =
        InvalidArgument(Cat(entry.name,
                            ": its .choices would change; use a rule to "
                            "relate them to another option"));
  }
  if (Limits* given = formula.arguments->own_limits) {
    std::swap(limits.min, given->min);
    std::swap(limits.max, given->max);
    std::swap(limits.check, given->check);
  }
  derivation->limits_error.Update(
      About(entry.name, CompleteBounds(domain, limits)));
  if (!derivation->limits_error.ok()) limits.min = limits.max = {};

  Origin origin = {kFromDefault, {}, entry.handle.site};
  absl::StatusOr<Value> value = ValidateFrom(
      DomainOfDefault(domain, is_required),
      Input::Of(formula.arguments->default_value), origin, UserCheck::kSkip);
  absl::Status error = About(
      Cat(entry.name,
          ": needs a value of its own, because its default reads a bad value"),
      formula.bad_input);
  if (!value.ok()) {
    error.Update(WithInputs(value.status(), *derivation));
    value = SomeValidValue(domain);
  }
  derivation->default_layer =
      entry.MakeLayer(std::move(origin), *std::move(value), std::move(error));
  return derivation;
}

DerivationPtr Derive(Entry& entry, UserCodeScope::Running running,
                     Scenario* scenario) {
  Formula formula;
  formula.Run(entry, entry.handle.evaluate, running, scenario);
  if (formula.ReadSecret()) entry.NoteSecretInput();
  return MakeDerivation(entry, entry.domain(), formula);
}

bool StillHolds(const Derivation& derivation,
                absl::FunctionRef<Reading(Entry&, Overrides)> read) {
  for (const Reading& input : derivation.inputs) {
    if (!input.SameAs(read(*input.entry, input.overrides))) return false;
  }
  return true;
}

LayerPtr CheckedLayer(const LayerPtr& layer, const Derivation* derivation,
                      const Layer& other) {
  if (!layer->error.ok() || IsEdit(layer->value)) return layer;
  absl::Status error = derivation ? derivation->limits_error : RunCheck(*layer);
  if (derivation != nullptr && error.ok()) {
    error =
        ValidateFrom(layer->entry.domain(derivation), Input::Of(layer->value),
                     layer->origin, UserCheck::kRun)
            .status();
  }
  if (error.ok()) return layer;
  if (derivation != nullptr) error = WithInputs(error, *derivation);
  return layer->entry.MakeLayer(Origin(layer->origin), Value(other.value),
                                std::move(error));
}

Reading CycleAt(const Layer& last_value) {
  Entry& entry = last_value.entry;
  return Reading::Of(entry.MakeLayer(
      Origin(last_value.origin), Value(last_value.value),
      InvalidArgument(Cat(entry.name,
                          ": its default or spec reads the option itself, "
                          "perhaps through another option's default"))));
}

KNOBS_INTERNAL_END
