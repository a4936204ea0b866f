#include "option/entry.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "base/containers.h"
#include "value/format.h"
#include "value/merge.h"

KNOBS_INTERNAL_BEGIN

// The last spec that an option has kept. Options that are written together
// mostly have the same plain fields, such as their group.
static std::atomic<const Metadata*> last_spec{nullptr};

Arguments::Arguments() : spec(&NoSpec()), limits(&NoLimits()) {}

Arguments::~Arguments() {
  delete[] help_copy;
  delete own_spec;
  delete own_limits;
}

void Arguments::SetPlainFields(const PlainView& fields) {
  const Metadata* last = last_spec.load(std::memory_order_acquire);
  if (last != nullptr && HasPlainFields(*last, fields)) {
    spec = last;
  } else if (!HasPlainFields(*spec, fields)) {
    CopyPlainFields(fields, EditSpec());
  }
}

Metadata& Arguments::EditSpec() {
  if (own_spec == nullptr) spec = own_spec = new Metadata(*spec);
  return *own_spec;
}

Limits& Arguments::EditLimits() {
  if (own_limits == nullptr) limits = own_limits = new Limits;
  return *own_limits;
}

void Arguments::SetHelp(std::string_view text, bool is_literal) {
  help = text;
  if (is_literal || text.empty()) return;
  help_copy = new char[text.size()];
  help = {help_copy, text.copy(help_copy, text.size())};
}

std::atomic<uint32_t> Entry::next_id_{0};
std::atomic<uint32_t> started_ids{0};

std::vector<const Entry*>& SecretsLocked() {
  static auto* const secrets = new std::vector<const Entry*>;
  return *secrets;
}

Domain Entry::domain(const Derivation* derivation) const {
  Domain domain = {&type, name};
  if (!evaluated()) return domain;
  domain.limits = derivation != nullptr ? &derivation->limits : &limits();
  domain.spec = &spec();
  domain.secret = secret();
  domain.secret_bounds = derived() && read_secret_.load();
  if (IsRecord(type)) {
    domain.default_record = static_cast<const Value*>(first_default_);
  } else {
    domain.default_object = first_default_;
  }
  return domain;
}

std::string ShownText(const Layer& layer) {
  if (!layer.error.ok()) return std::string(kErrorText);
  return PublicText(layer.entry.domain(), layer.value);
}

LayerPtr Entry::MakeLayer(Origin&& origin, Value&& value,
                          absl::Status&& error) {
  return std::make_shared<const Layer>(*this, type, std::move(origin),
                                       std::move(value), std::move(error));
}

LayerPtr Entry::Merged(const LayerStack& layers,
                       const LayerPtr& default_layer) {
  LayerPtr base = layers.TopOr(default_layer);
  if (!IsEdit(base->value)) return base;
  std::vector<LayerPtr> edits = layers.ToVector();
  EraseIf(edits, [](const LayerPtr& layer) { return !layer->is_in_force(); });
  auto below = absl::c_find_if(
      edits, [](const LayerPtr& layer) { return !IsEdit(layer->value); });
  base = below != edits.end() ? *below : default_layer;
  if (!base->error.ok()) return base;
  std::vector<Value> values = {base->value};
  while (below != edits.begin()) values.push_back((*--below)->value);
  return MakeLayer(Origin(edits.front()->origin),
                   MergeAll(domain(), std::move(values)));
}

void Entry::NoteSecretInput() {
  if (read_secret_.exchange(true)) return;
  const MutexLock lock(registry_mutex);
  published.MakeIndirect();
  published.SetReady(published.ready());
}

LayerPtr Entry::LayerAt(Word word, CallSite site) {
  if (!IsScalar(type)) return Layer::At(word).shared_from_this();
  return std::make_shared<const Layer>(*this, type, word, site);
}

void Entry::TakeSpec(Arguments& arguments) {
  spec_.store(arguments.spec, std::memory_order_release);
  limits_.store(arguments.limits, std::memory_order_release);
  if (arguments.own_spec != nullptr) last_spec = arguments.spec;
  arguments.own_spec = nullptr;
  arguments.own_limits = nullptr;
}

void Entry::Define(Arguments& arguments, Evaluated&& result) {
  help_ = arguments.help;
  arguments.help_copy = nullptr;
  TakeSpec(arguments);
  // The first default of a class or record is kept for ever, for parsing to
  // start from.
  const Value& given = arguments.default_value;
  const bool is_record =
      IsRecord(type) && given.has_items() && !result.derivation;
  if (is_record ||
      (given.kind == Kind::kCustom && type.item->kind == Kind::kCustom)) {
    static auto* const kept = new std::vector<std::shared_ptr<const void>>;
    first_default_ =
        kept->emplace_back(is_record ? std::make_shared<const Value>(given)
                                     : given.object)
            .get();
  }
  if (result.read_secret) read_secret_ = true;
  if (secret()) SecretsLocked().push_back(this);
  if (secret() || result.derivation != nullptr) published.MakeIndirect();

  if (result.derivation != nullptr) {
    derived_ = true;
    if (spec().in_fingerprint) fingerprint_has_derived = true;
    const LayerPtr& layer = result.derivation->default_layer;
    own_ = std::make_unique<Own>(
        Own{{{}, layer, result.derivation, layer, layer, nullptr, nullptr}});
    DependOn(*result.derivation);
  } else if (IsScalar(type)) {
    published.PublishScalar(result.default_word);
  } else {
    static_cast<void>(published.PublishLayer(std::move(result.default_layer)));
  }
  evaluated_.store(true, std::memory_order_release);
}

void Entry::ReplaceSpec(Arguments& arguments) {
  // A reader may still be using the old ones.
  static auto* const kept = new std::vector<const void*>;
  kept->insert(kept->end(), {&spec(), &limits()});
  const bool was_secret = spec().secret;
  TakeSpec(arguments);
  if (was_secret || !spec().secret) return;
  SecretsLocked().push_back(this);
  published.MakeIndirect();
}

void Entry::InitializeAtDefault() {
  initialized_.store(true, std::memory_order_release);
  published.SetReady(adoption == nullptr &&
                     spec().mutability != Mutability::kStartup);
}

// Making a scalar's layer runs none of the user's code.
LayerPtr Entry::winner() {
  if (own_ != nullptr) return own_->state.winner;
  if (!IsScalar(type)) return published.CopyLayer();
  return MakeLayer({kFromDefault, {}, handle.site},
                   ToValue(type, published.word()));
}

Entry::Own& Entry::MakeOwn() {
  if (own_ == nullptr) {
    const LayerPtr layer = winner();
    own_ = std::make_unique<Own>(Own{
        {{}, layer, nullptr, layer, layer, nullptr, nullptr, initialized()}});
    if (adoption != nullptr) {
      own_->state.last_seen =
          MakeLastSeen(layer->value, layer->value, /*given=*/false);
    }
  }
  return *own_;
}

State Entry::CopyState() {
  const MutexLock lock(registry_mutex);
  return state();
}

void Entry::DependOn(const Derivation& derivation) {
  for (const Reading& input : derivation.inputs) {
    if (absl::c_linear_search(own_->inputs, input.entry)) continue;
    own_->inputs.push_back(input.entry);
    Own& other = input.entry->MakeOwn();
    other.dependents.push_back(this);
    ++other.revision;
    input.entry->published.NoteDependent();
  }
}

Garbage Entry::Install(State& next) {
  State& now = MakeOwn().state;
  now.Swap(next);
  ++own_->revision;
  initialized_.store(now.initialized, std::memory_order_release);
  if (now.derivation != next.derivation) DependOn(*now.derivation);
  // A reader that saw the option ready may be about to load its word, so the
  // word keeps the last good value while there is none to replace it.
  if (!now.initialized || !now.winner->error.ok()) {
    published.SetReady(false);
    return nullptr;
  }
  Garbage garbage;
  if (IsScalar(type)) {
    published.PublishScalar(now.winner->word);
  } else {
    garbage = published.PublishLayer(now.winner);
  }
  published.SetReady(
      adoption == nullptr &&
      (spec().mutability != Mutability::kStartup || now.frozen != nullptr));
  return garbage;
}

KNOBS_INTERNAL_END
