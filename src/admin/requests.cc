#include "admin/requests.h"

#include <map>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/time/clock.h"
#include "admin/protocol.h"
#include "base/containers.h"
#include "base/errors.h"
#include "base/read_file.h"
#include "knobs/context.h"
#include "knobs/files.h"
#include "knobs/schema.h"

KNOBS_INTERNAL_BEGIN
namespace {

constexpr const char* kJsonType = "application/json";
constexpr size_t kMaxActorBytes = 256;

// The fields of every POST. Each path's schema takes some of them.
struct PostBody {
  std::string actor;
  bool dry_run = false;
  Dynamic::Map given;
  std::map<std::string, std::string> values;  // Made from `given`.
  std::optional<absl::Duration> lifetime;
  std::vector<std::string> names;
  std::string provider;
};

AdminReply ErrorReply(int status, std::string_view message) {
  return {
      status, kJsonType,
      Dynamic(Dynamic::Map{{"error", std::string(message)}}).ToJson() + "\n"};
}

AdminReply ErrorReply(const absl::Status& error) {
  const int status = absl::IsNotFound(error)             ? 404
                     : absl::IsPermissionDenied(error)   ? 403
                     : absl::IsFailedPrecondition(error) ? 409
                     : absl::IsInternal(error)           ? 500
                     : absl::IsUnavailable(error)        ? 503
                                                         : 400;
  return ErrorReply(status, ToStd(error.message()));
}

AdminReply JsonReply(const absl::StatusOr<Dynamic>& result) {
  if (!result.ok()) return ErrorReply(result.status());
  return {200, kJsonType, result->ToJson() + "\n"};
}

AdminReply NoSuchPath(std::string_view method, std::string_view path) {
  return ErrorReply(
      404,
      Cat("there is no ", method, " ", Excerpt(path),
          "; GET /, /options, /options/NAME, /status, /history, /metrics or "
          "/dump, or POST /set, /unset, /undo, /reload or /try"));
}

AdminReply AnswerGet(std::string_view path, const AdminViews& views) {
  if (path.empty() || path == "/")
    return {200, "text/html; charset=utf-8", views.Page()};
  if (path == "/metrics")
    return {200, "text/plain; version=0.0.4; charset=utf-8", views.Metrics()};
  if (path == "/options") return JsonReply(views.Options());
  if (ConsumePrefix(path, "/options/")) return JsonReply(views.OneOption(path));
  if (path == "/status") return JsonReply(views.Status());
  if (path == "/history") return JsonReply(views.History());
  if (path != "/dump") return NoSuchPath("GET", path);
  absl::StatusOr<std::string> dump = DumpJson();
  if (!dump.ok()) return ErrorReply(dump.status());
  return {200, kJsonType, *std::move(dump)};
}

// Gives each option its own name, in place of an alias.
absl::Status UseOwnNames(PostBody& body) {
  Errors errors;
  const auto own = [&](const std::string& name) {
    if (errors.full()) return name;  // A suggestion is slow to find.
    const absl::StatusOr<AnyOption> option = Config::Global().Find(name);
    errors.Add(option.status());
    return option.ok() ? std::string(option->name()) : name;
  };
  for (std::string& name : body.names) name = own(name);
  for (auto& [name, text] : std::exchange(body.values, {})) {
    if (!body.values.emplace(own(name), std::move(text)).second)
      errors.Add(InvalidArgument(Cat(own(name), " is given under two names")));
  }
  return errors.ToStatus();
}

absl::StatusOr<Dynamic> ChangeLiveValues(std::string_view path, PostBody body,
                                         LiveWriter* writer) {
  if (writer == nullptr)
    return FailedPrecondition("the program has not called knobs::ServeAdmin");
  if (path != "/undo" && body.values.empty() && body.names.empty())
    return InvalidArgument("the request names no option");
  if (absl::Status status = UseOwnNames(body); !status.ok()) return status;
  const auto edit = [body, path = std::string(path)](LiveState& state) {
    const absl::Time now =
        absl::FromUnixMillis(absl::ToUnixMillis(absl::Now()));
    if (path == "/unset") return state.Unset(body.names, body.actor, now);
    if (path == "/undo") return state.Undo(body.actor, now);
    state.Set(body.values, body.actor, now, body.lifetime);
    return absl::OkStatus();
  };
  const LiveWriter::Result result =
      writer->Submit([edit, dry_run = body.dry_run](LiveValues& values) {
        return values.Change(edit, dry_run);
      });
  if (!result.ok()) return result.status();
  return ReplyToChange(result->outcome, result->state, body.dry_run);
}

// Previews a provider's whole content, at the rank that it has here.
absl::StatusOr<Outcome> TryProvider(const PostBody& body) {
  Provided provided = {body.provider,
                       Rank::kLive,
                       {body.values.begin(), body.values.end()},
                       body.actor};
  provided.ignore_unknown = true;
  const std::vector<SourceInfo> sources = Config::Global().Sources();
  const auto source = absl::c_find_if(sources, [&](const SourceInfo& one) {
    return one.name == body.provider;
  });
  if (source == sources.end())
    return FailedPrecondition(
        Cat("that process has no source ", Excerpt(body.provider)));
  provided.rank = source->rank;
  absl::StatusOr<Outcome> outcome = Config::Global().PreviewProvide(provided);
  if (!outcome.ok()) return outcome;
  // Whether a secret would change tells if a guess is right.
  const auto is_secret = [](const std::string& name) {
    const absl::StatusOr<AnyOption> option = Config::Global().Find(name);
    return !option.ok() || option->Info().secret;
  };
  EraseIf(outcome->changed,
          [&](const Change& change) { return is_secret(change.name); });
  EraseIf(outcome->hidden, is_secret);
  EraseIf(outcome->needs_restart, is_secret);
  return outcome;
}

std::optional<Schema<PostBody>> SchemaOfPost(std::string_view path) {
  FieldSpec<std::string> actor;
  actor.check = [](const std::string& text) {
    return text.size() <= kMaxActorBytes
               ? absl::OkStatus()
               : InvalidArgument(
                     Cat("it is longer than ", kMaxActorBytes, " bytes"));
  };
  auto common = Schema<PostBody>()
                    .Field("actor", &PostBody::actor, "", actor)
                    .Field("dry_run", &PostBody::dry_run, "");
  // An error must not repeat what was meant for a secret.
  const auto with_values =
      common.Field("values", &PostBody::given, "", {.secret = true});
  if (path == "/set") {
    return with_values.Field(
        "for", &PostBody::lifetime, "",
        {.min = absl::Milliseconds(1), .max = kLongestLifetime});
  }
  if (path == "/try")
    return with_values.Field("provider", &PostBody::provider, "");
  if (path == "/unset") return common.Field("names", &PostBody::names, "");
  if (path == "/undo" || path == "/reload") return common;
  return std::nullopt;
}

AdminReply AnswerPost(std::string_view path, const AdminRequest& request,
                      LiveWriter* writer) {
  const std::optional<Schema<PostBody>> schema = SchemaOfPost(path);
  if (!schema) return NoSuchPath("POST", path);
  if (!request.authorize) return ErrorReply(403, "this server is read-only");
  const absl::StatusOr<std::string> actor = request.authorize();
  if (!actor.ok()) return ErrorReply(403, ToStd(actor.status().message()));
  if (request.body.size() > kMaxAdminBodyBytes)
    return ErrorReply(
        413, Cat("the request: ", TooLarge(kMaxAdminBodyBytes).message()));
  const absl::StatusOr<Dynamic> json =
      Dynamic::FromJson(Trim(request.body).empty() ? "{}" : request.body);
  absl::StatusOr<PostBody> body =
      json.ok() ? schema->Parse(*json) : json.status();
  if (!body.ok())
    return ErrorReply(400, Cat("the request: ", body.status().message()));
  for (const auto& [name, value] : body->given) {
    if (value.list() || value.map() || value == nullptr)
      return ErrorReply(400, Cat("give the value of ", QuoteName(name),
                                 " as text, in a string"));
    body->values[name] = value.As<std::string>().value_or(value.ToJson());
  }
  if (!actor->empty()) body->actor = *actor;
  if (body->actor.empty()) body->actor = "anonymous";

  const ScopedContext no_overrides{Context()};
  if (path != "/try" && path != "/reload")
    return JsonReply(ChangeLiveValues(path, *std::move(body), writer));
  const absl::StatusOr<Outcome> outcome = path == "/try"  ? TryProvider(*body)
                                          : body->dry_run ? PreviewReload()
                                                          : ReloadFiles();
  if (!outcome.ok()) return ErrorReply(409, ToStd(outcome.status().message()));
  return JsonReply(
      ReplyToChange(*outcome, {}, body->dry_run || path == "/try"));
}

}  // namespace

AdminReply AnswerRequest(const AdminRequest& request, LiveWriter* writer,
                         const RecentChanges* recent) {
  std::string_view path = request.path;
  path = path.substr(0, path.find('?'));
  if (request.method == "POST") return AnswerPost(path, request, writer);
  if (request.method != "GET" && request.method != "HEAD")
    return ErrorReply(405, "the method must be GET or POST");
  const ScopedContext no_overrides{Context()};
  return AnswerGet(path, {writer ? &writer->values() : nullptr, recent});
}

KNOBS_INTERNAL_END
