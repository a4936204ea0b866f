#include "admin/requests.h"

#include <map>
#include <optional>
#include <utility>

#include "absl/time/clock.h"
#include "admin/protocol.h"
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
  std::map<std::string, std::string> values;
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
  const auto edit = [body](LiveState& state) {
    const absl::Time now =
        absl::FromUnixMillis(absl::ToUnixMillis(absl::Now()));
    if (!body.names.empty()) return state.Unset(body.names, body.actor, now);
    if (body.values.empty()) return state.Undo(body.actor, now);
    state.Set(body.values, body.actor, now, body.lifetime);
    return absl::OkStatus();
  };
  const LiveWriter::Result result =
      writer->Submit([edit, dry_run = body.dry_run](LiveValues& values) {
        return values.Change(edit, dry_run);
      });
  if (!result.ok()) return result.status();
  return ReplyToChange(result->outcome, &result->entry, body.dry_run);
}

// Previews a provider's whole content, at the rank that it has here.
absl::StatusOr<Outcome> TryProvider(const PostBody& body) {
  Provided provided = {body.provider,
                       Rank::kLive,
                       {body.values.begin(), body.values.end()},
                       body.actor};
  provided.ignore_unknown = true;
  for (const SourceInfo& source : Config::Global().Sources()) {
    if (source.name == body.provider) provided.rank = source.rank;
  }
  return Config::Global().PreviewProvide(provided);
}

std::optional<Schema<PostBody>> SchemaOfPost(std::string_view path) {
  FieldSpec<std::string> actor;
  actor.check = [](const std::string& text) {
    return text.size() <= kMaxActorBytes
               ? absl::OkStatus()
               : InvalidArgument(
                     Cat("it is longer than ", kMaxActorBytes, " bytes"));
  };
  const auto common = Schema<PostBody>()
                          .Field("actor", &PostBody::actor, "", actor)
                          .Field("dry_run", &PostBody::dry_run, "");
  // An error must not repeat what was meant for a secret.
  const auto with_values =
      common.Field("values", &PostBody::values, "", {.secret = true});
  if (path == "/set") {
    return with_values.Field(
        "for", &PostBody::lifetime, "",
        {.min = absl::Milliseconds(1), .max = absl::Hours(100'000)});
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
      ReplyToChange(*outcome, nullptr, body->dry_run || path == "/try"));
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
