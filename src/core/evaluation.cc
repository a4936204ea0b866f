#include "core/evaluation.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "base/errors.h"
#include "core/naming.h"
#include "core/registry.h"
#include "core/validation.h"
#include "knobs/internal/fields.h"

KNOBS_INTERNAL_BEGIN
namespace {

// The entries below these indexes need nothing from the matching call.
// registry_mutex guards them.
size_t all_evaluated = 0;
size_t all_names_known = 0;
size_t all_secrets_known = 0;

// Waits for any other thread that is evaluating the option. Returns true if
// this thread is to call EvaluateClaimed.
bool ClaimLocked(Entry& entry) ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  if (entry.evaluation.taken() && !entry.evaluation.WaitUntilFree())
    return false;
  if (entry.evaluated()) return false;
  entry.evaluation.Take();
  Published::PauseDirectReads();
  return true;
}

void ReleaseLocked(Entry& entry) ABSL_EXCLUSIVE_LOCKS_REQUIRED(registry_mutex) {
  Published::EndPause();
  entry.evaluation.Release();
}

// Returns the default as the option keeps it. A scalar needs no layer.
Evaluated WithDefault(Entry& entry, Value&& valid) {
  if (IsScalar(entry.type)) return {ToWord(entry.type, valid)};
  return {0, entry.MakeLayer({kFromDefault, {}, entry.handle.site},
                             std::move(valid))};
}

void EvaluateClaimed(Entry& entry) {
  const DeferWarnings until_released;
  // If the user's code throws, the next use of the option tries again.
  absl::Cleanup release = [&entry] {
    const MutexLock lock(registry_mutex);
    ReleaseLocked(entry);
  };
  Formula formula;
  formula.Run(entry, entry.handle.evaluate,
              UserCodeScope::Running::kDefinition);
  Arguments& arguments = *formula.arguments;
  absl::StatusOr<Evaluated> result =
      CompleteDefinition(entry, arguments, &formula);
  const bool has_aliases = !arguments.spec->aliases.empty();

  const MutexLock lock(registry_mutex);
  absl::Status status = result.status();
  if (has_aliases)
    status.Update(CheckAliasesLocked(DomainOf(entry, arguments)));
  if (!status.ok())
    DieUnlessOk(CannotDefine(entry.name, entry.handle.site, status));
  entry.Define(arguments, *std::move(result));
  if (has_aliases) AssignNamesLocked(entry, &entry);
  std::move(release).Cancel();
  ReleaseLocked(entry);
}

// Evaluates the options from `done` on whose digests have all of `bits`, and
// moves `done` past those that need nothing more.
void EvaluateEach(size_t& done, uint64_t bits) {
  const auto is_due = [bits](const Entry& entry) {
    const uint64_t in_fields = entry.type.item->fields ? kHasSecret : 0;
    return !entry.evaluated() &&
           ((entry.handle.digest | in_fields) & bits) == bits;
  };
  for (size_t index = 0;;) {
    Entry* claimed = nullptr;
    {
      const MutexLock lock(registry_mutex);
      for (const auto entries = EntriesLocked();
           done < entries.size() && !is_due(*entries[done]);)
        ++done;
      for (index = std::max(index, done);
           claimed == nullptr && index < EntriesLocked().size(); ++index) {
        Entry& entry = *EntriesLocked()[index];
        if (is_due(entry) && ClaimLocked(entry)) claimed = &entry;
      }
    }
    if (claimed == nullptr) return;
    EvaluateClaimed(*claimed);
  }
}

}  // namespace

void Evaluate(Entry& entry) {
  bool is_claimed = false;
  {
    const MutexLock lock(registry_mutex);
    is_claimed = ClaimLocked(entry);
  }
  if (is_claimed) EvaluateClaimed(entry);
  if (entry.evaluated()) return;
  DieUnlessOk(CannotDefine(
      entry.name, entry.handle.site,
      InvalidArgument("its default or spec reads the option itself, "
                      "perhaps through another option's default or check")));
}

void EvaluateAll() { EvaluateEach(all_evaluated, 0); }

void EvaluateOtherNames() { EvaluateEach(all_names_known, kHasOtherNames); }

void EvaluateSecrets() { EvaluateEach(all_secrets_known, kHasSecret); }

Domain DomainOf(const Entry& entry, const Arguments& arguments) {
  Domain domain = {&entry.type, entry.name, arguments.limits,
                   arguments.default_value.class_object(),
                   arguments.spec->secret};
  domain.spec = arguments.spec;
  return domain;
}

absl::Status CheckSpec(const Domain& domain) {
  const Type& type = *domain.type;
  const Metadata& spec = *domain.spec;
  if (spec.repeatable && !HasItems(type))
    return InvalidArgument("only a list or map can be .repeatable");
  if (spec.merge && (!HasItems(type) || type.optional || spec.repeatable ||
                     (IsList(type) && type.json != nullptr))) {
    return InvalidArgument(
        ".merge needs a map or a list of plain items, which is not optional or "
        ".repeatable");
  }
  absl::Status status = CheckChoices(domain);
  if (spec.env) status.Update(CheckVariableName(*spec.env));
  ForEachRecord(type,
                [&](const Fields& fields) { status.Update(fields.error()); });
  return status;
}

absl::StatusOr<Evaluated> CompleteDefinition(Entry& entry, Arguments& arguments,
                                             Formula* formula) {
  const bool is_derived = formula != nullptr && !formula->inputs.empty();
  if (!is_derived && arguments.spec == &NoSpec() &&
      arguments.own_limits == nullptr &&
      IsValidAsItIs(entry.type, *arguments.limits, arguments.default_value))
    return WithDefault(entry, Value(arguments.default_value));

  if (HasSecretField(entry.type)) arguments.EditSpec().secret = true;
  Domain domain = DomainOf(entry, arguments);
  absl::Status status = CheckSpec(domain);
  if (!status.ok()) return status;

  if (is_derived) {
    Evaluated result;
    domain.secret_bounds = result.read_secret = formula->ReadSecret();
    domain.secret |= result.read_secret;
    result.derivation = MakeDerivation(entry, domain, *formula);
    return result;
  }
  if (arguments.own_limits != nullptr)
    status = CompleteBounds(domain, *arguments.own_limits);
  if (!status.ok()) return status;
  if (IsValidAsItIs(entry.type, *domain.limits, arguments.default_value))
    return WithDefault(entry, Value(arguments.default_value));
  absl::StatusOr<Value> value =
      ValidateFrom(DomainOfDefault(domain, domain.spec->required),
                   Input::Of(arguments.default_value),
                   {kFromDefault, {}, entry.handle.site}, UserCheck::kSkip);
  if (!value.ok()) return value.status();
  return WithDefault(entry, *std::move(value));
}

absl::Status CannotDefine(std::string_view name, CallSite site,
                          const absl::Status& reason) {
  if (reason.ok()) return reason;
  return About(Cat("cannot define ", QuoteName(name), " at ", ToString(site)),
               reason);
}

KNOBS_INTERNAL_END
