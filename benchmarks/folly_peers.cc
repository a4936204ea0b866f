// folly's settings and RequestContext, where they are installed.

#include <folly/io/async/Request.h>
#include <folly/settings/Settings.h>

#include <cstdint>
#include <memory>
#include <string>

#include "unrolled.h"

FOLLY_SETTING_DEFINE(peer, n, int64_t, 1, folly::settings::Mutability::Mutable,
                     folly::settings::CommandLine::AcceptOverrides, "");
FOLLY_SETTING_DEFINE(peer, text, std::string, "",
                     folly::settings::Mutability::Mutable,
                     folly::settings::CommandLine::AcceptOverrides, "");

namespace {

void SetText() {
  [[maybe_unused]] static const bool kSet =
      FOLLY_SETTING(peer, text).set(std::string(64, 'x')).hasValue();
}

template <typename T>
using Data = folly::ImmutableRequestData<T>;

const folly::RequestToken kNumber("number");
const folly::RequestToken kName("name");

template <typename T>
const T& Lookup(const folly::RequestToken& token) {
  return static_cast<const Data<T>*>(
             folly::RequestContext::get()->getContextData(token))
      ->value();
}

[[gnu::noinline]] void Request(int64_t number) {
  const folly::ShallowCopyRequestContextScopeGuard first(
      kNumber, std::make_unique<Data<int64_t>>(number));
  const folly::ShallowCopyRequestContextScopeGuard second(
      kName, std::make_unique<Data<std::string>>(ShortText(number)));
  const folly::RequestContextScopeGuard restored(
      folly::RequestContext::saveContext());
  Use(Lookup<int64_t>(kNumber));
  Use(Lookup<std::string>(kName).size());
}

std::shared_ptr<folly::RequestContext> ContextOfEight() {
  auto context = std::make_shared<folly::RequestContext>();
  for (int64_t i = 0; i < 8; ++i)
    context->setContextData(std::to_string(i),
                            std::make_unique<Data<int64_t>>(i));
  return context;
}

}  // namespace

TIME(folly_int, , Use(*FOLLY_SETTING(peer, n)));
TIME(folly_view, SetText(), Use(FOLLY_SETTING(peer, text)->size()));

TIME(folly_request, int64_t next = 0, Request(++next));
TIME(folly_save, const folly::RequestContextScopeGuard scope(ContextOfEight()),
     const auto saved = folly::RequestContext::saveContext();
     Use(&saved));
TIME(folly_scope, const auto context = ContextOfEight(),
     const folly::RequestContextScopeGuard scope(context);
     Use(&scope));
