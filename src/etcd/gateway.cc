// In the gateway's JSON, keys and values are in base64, 64-bit numbers are
// strings, and a field that is zero or empty is left out.

#include "etcd/gateway.h"

#include <random>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/cord.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "knobs/internal/support.h"
#include "nlohmann/json.hpp"

KNOBS_INTERNAL_BEGIN
namespace {

using nlohmann::json;
using Code = absl::StatusCode;

constexpr int kKeysInAPage = 500;
constexpr const char* kCompactedPayload = "knobs/compacted_revision";
constexpr const char* kServerSays = "the server says: ";

// These give null, "" or 0 for a field that is missing or of another type.
const json& Member(const json& object, const char* name) {
  static const json* const kNull = new json;
  const auto found = object.find(name);
  return found != object.end() ? *found : *kNull;
}
std::string TextField(const json& object, const char* name) {
  const json& field = Member(object, name);
  return field.is_string() ? field.get<std::string>() : "";
}
uint64_t NumberField(const json& object, const char* name) {
  const json& field = Member(object, name);
  if (field.is_number_unsigned()) return field.get<uint64_t>();
  uint64_t number = 0;
  return absl::SimpleAtoi(TextField(object, name), &number) ? number : 0;
}

// A request's error is in the reply itself, and a watch's in its member
// "error". Their codes are gRPC's, which Abseil shares.
absl::Status ErrorIn(const json& reply, const std::string& line,
                     long http_status, const EtcdOptions& options) {
  const json& error =
      Member(reply, "error").is_object() ? Member(reply, "error") : reply;
  const uint64_t code =
      std::max(NumberField(error, "code"), NumberField(error, "grpc_code"));
  const std::string message = Escaped(TextField(error, "message"));
  const bool is_busy =
      http_status == 429 || absl::StrContains(message, "too many requests");
  // The gateway is a client of its own member, with the member's certificate.
  if (code == 14 && !options.cert_file.empty() &&
      (absl::StrContains(message, "connection") ||
       absl::StrContains(message, "transport"))) {
    return Error(Code::kUnavailable,
                 "etcd's JSON gateway cannot reach its own member; check that "
                 "etcd's certificate allows clientAuth");
  }
  if (code >= 1 && code <= 16) {
    return Error(is_busy ? Code::kUnavailable : static_cast<Code>(code),
                 kServerSays + message);
  }
  if (http_status == 200 && reply.is_object()) return absl::OkStatus();
  if (absl::StrContains(line, "CommonName")) {
    return Error(Code::kFailedPrecondition,
                 "with authentication on, etcd's JSON gateway refuses a client "
                 "certificate that has a common name");
  }
  return Error(
      is_busy || http_status >= 500 ? Code::kUnavailable
                                    : Code::kFailedPrecondition,
      absl::StrCat("HTTP status ", http_status,
                   " with a reply that is not from etcd's JSON gateway"));
}

// Returns null at the deadline.
absl::StatusOr<json> NextJson(HttpPost& post, const EtcdOptions& options,
                              Deadline deadline) {
  const absl::StatusOr<std::optional<std::string>> line =
      post.NextLine(deadline);
  if (absl::IsUnavailable(line.status()) && post.http_status() >= 300)
    return ErrorIn(json(), "", post.http_status(), options);
  if (!line.ok()) return line.status();
  if (!line->has_value()) return json();
  json reply = json::parse(**line, nullptr, /*allow_exceptions=*/false);
  if (absl::Status status = ErrorIn(reply, **line, post.http_status(), options);
      !status.ok())
    return status;
  return reply;
}

bool AddKey(const json& pair, bool is_deleted, EtcdReply& reply) {
  EtcdKey& added = reply.keys.emplace_back();
  added.revision = NumberField(pair, "mod_revision");
  return added.revision != 0 &&
         absl::Base64Unescape(TextField(pair, "key"), &added.key) &&
         (is_deleted || absl::Base64Unescape(TextField(pair, "value"),
                                             &added.text.emplace()));
}

absl::StatusOr<EtcdReply> Decode(const json& whole) {
  if (whole.is_null()) return NoAnswer();
  const json& body = whole.contains("result") ? Member(whole, "result") : whole;
  if (Member(body, "canceled") == true) {
    if (const uint64_t compacted = NumberField(body, "compact_revision")) {
      absl::Status error =
          Error(Code::kOutOfRange, "the watch's revision is compacted");
      error.SetPayload(kCompactedPayload,
                       absl::Cord(absl::AlphaNum(compacted).Piece()));
      return error;
    }
    return Error(
        Code::kPermissionDenied,
        "etcd ended the watch: " + Escaped(TextField(body, "cancel_reason")));
  }
  EtcdReply reply;
  reply.cluster = NumberField(Member(body, "header"), "cluster_id");
  reply.revision = NumberField(Member(body, "header"), "revision");
  reply.count = NumberField(body, "count");
  reply.more = Member(body, "more") == true;
  reply.succeeded = Member(body, "succeeded") == true;
  if (NumberField(body, "TTL") != 0) reply.lease = NumberField(body, "ID");
  bool is_whole = reply.revision != 0;
  for (const json& pair : Member(body, "kvs"))
    is_whole = is_whole && AddKey(pair, /*is_deleted=*/false, reply);
  for (const json& event : Member(body, "events")) {
    is_whole = is_whole && AddKey(Member(event, "kv"),
                                  TextField(event, "type") == "DELETE", reply);
    if (is_whole && event.contains("prev_kv")) {
      is_whole =
          absl::Base64Unescape(TextField(Member(event, "prev_kv"), "value"),
                               &reply.keys.back().previous.emplace());
    }
  }
  if (!is_whole)
    return Error(Code::kFailedPrecondition,
                 "a reply lacks a field that etcd always gives");
  return reply;
}

// A server's error may repeat the request, and with it the password.
absl::Status WithoutServerText(const absl::Status& error) {
  if (!absl::StartsWith(error.message(), kServerSays)) return error;
  if (absl::IsInvalidArgument(error))
    return Error(Code::kUnauthenticated,
                 "etcd refuses the user's name or password");
  return Error(error.code(), "authentication failed with the code " +
                                 absl::StatusCodeToString(error.code()));
}

// etcd gives these errors several codes, and a watch gives only their text.
bool NeedsNewToken(const absl::Status& error) {
  return absl::StrContains(error.message(), "invalid auth token") ||
         absl::StrContains(error.message(), "auth store is old") ||
         absl::StrContains(error.message(), "user name is empty") ||
         absl::StrContains(error.message(), "permission denied");
}

}  // namespace

const char* CompleteOptions(EtcdOptions& options) {
  if (options.endpoints.empty()) return ".endpoints is empty";
  if (options.prefix.empty())
    return ".prefix is empty, which would follow every key";
  // With an overlap, every process would receive every other's status.
  if (!options.status_prefix.empty() &&
      (absl::StartsWith(options.status_prefix, options.prefix) ||
       absl::StartsWith(options.prefix, options.status_prefix)))
    return ".status_prefix must not overlap .prefix";
  if (options.rank != Rank::kPreset && options.rank != Rank::kFile &&
      options.rank != Rank::kLive)
    return ".rank must be kPreset, kFile or kLive";
  if (options.timeout < absl::Milliseconds(1) ||
      options.timeout > absl::Hours(24))
    return ".timeout must be from 1 ms to a day";
  if (options.cert_file.empty() && !options.key_file.empty())
    return ".key_file needs .cert_file";
  if (options.user.empty() && !options.password.empty())
    return ".password needs .user";
  const bool has_tls_file =
      !options.ca_file.empty() || !options.cert_file.empty();
  for (std::string& endpoint : options.endpoints) {
    absl::string_view rest =
        absl::StripSuffix(absl::StripAsciiWhitespace(endpoint), "/");
    const bool is_plain = absl::ConsumePrefix(&rest, "http://");
    const bool is_tls =
        (!is_plain && absl::ConsumePrefix(&rest, "https://")) || has_tls_file;
    if (is_plain && is_tls)
      return "an endpoint begins with http://, so the TLS files would not be "
             "used";
    if (absl::StrContains(rest, '@'))
      return "an endpoint has a user in it; give .user and .password";
    if (rest.empty() || rest.find_first_of("/?#,") != absl::string_view::npos ||
        !absl::c_all_of(rest, absl::ascii_isgraph)) {
      return "an endpoint is not host:port, http://host:port or "
             "https://host:port";
    }
    endpoint = absl::StrCat(is_tls ? "https://" : "http://", rest);
  }
  return nullptr;
}

uint64_t CompactedRevision(const absl::Status& error) {
  uint64_t revision = 0;
  const auto text = error.GetPayload(kCompactedPayload);
  return text && absl::SimpleAtoi(std::string(*text), &revision) ? revision : 0;
}

absl::Status NoAnswer() {
  return Error(Code::kUnavailable, "it did not answer in time");
}

std::chrono::nanoseconds RandomWait(std::chrono::nanoseconds most) {
  return most / 1000 * (std::random_device()() % 1000);
}

void Gateway::Use(std::string endpoint) {
  endpoint_ = std::move(endpoint);
  token_.reset();
  watch_.reset();
}

json Gateway::Range(const std::string& first_key) const {
  // The first key past the prefix. A single NUL stands for the end of all keys.
  std::string end =
      options_.prefix.substr(0, options_.prefix.find_last_not_of('\xff') + 1);
  if (end.empty()) {
    end.push_back('\0');
  } else {
    end.back() = static_cast<char>(end.back() + 1);
  }
  return {{"key", absl::Base64Escape(first_key)},
          {"range_end", absl::Base64Escape(end)}};
}

std::unique_ptr<HttpPost> Gateway::Post(const char* path, const json& body) {
  // Without this header, a member that is cut off from the rest keeps a watch
  // open and silent.
  std::vector<std::string> headers = {"Grpc-Metadata-hasleader: true",
                                      "Content-Type: application/json"};
  if (!token_.value_or("").empty())
    headers.push_back("Authorization: " + *token_);
  return std::make_unique<HttpPost>(
      client_, options_, endpoint_ + path,
      body.dump(-1, ' ', false, json::error_handler_t::replace), headers);
}

absl::Status Gateway::Authenticate(Deadline deadline) {
  token_.reset();
  const auto post =
      Post("/v3/auth/authenticate",
           {{"name", options_.user}, {"password", options_.password}});
  const absl::StatusOr<json> reply = NextJson(*post, options_, deadline);
  if (absl::StrContains(reply.status().message(),
                        "authentication is not enabled")) {
    token_ = "";
    return absl::OkStatus();
  }
  if (!reply.ok()) return WithoutServerText(reply.status());
  if (reply->is_null()) return NoAnswer();
  const std::string token = TextField(*reply, "token");
  if (token.empty() || !absl::c_all_of(token, absl::ascii_isgraph)) {
    return Error(Code::kUnauthenticated, "etcd gave no usable token");
  }
  token_ = token;
  return absl::OkStatus();
}

absl::StatusOr<EtcdReply> Gateway::Call(const char* path, const json& body,
                                        Deadline deadline,
                                        std::unique_ptr<HttpPost>& post) {
  const auto attempt = [&]() -> absl::StatusOr<EtcdReply> {
    post = Post(path, body);
    const absl::StatusOr<json> reply = NextJson(*post, options_, deadline);
    return reply.ok() ? Decode(*reply) : reply.status();
  };
  if (options_.user.empty() || token_.has_value()) {
    absl::StatusOr<EtcdReply> reply = attempt();
    if (options_.user.empty() || !NeedsNewToken(reply.status())) return reply;
  }
  if (absl::Status status = Authenticate(deadline); !status.ok()) return status;
  return attempt();
}

absl::StatusOr<EtcdReply> Gateway::CallOnce(const char* path, const json& body,
                                            Deadline deadline) {
  std::unique_ptr<HttpPost> post;
  absl::StatusOr<EtcdReply> reply = Call(path, body, deadline, post);
  // The connection can be used again only once the reply has ended.
  if (reply.ok()) post->NextLine(deadline).IgnoreError();
  return reply;
}

absl::StatusOr<EtcdReply> Gateway::ReadPage(const std::string& last_key,
                                            uint64_t revision,
                                            Deadline deadline) {
  json request = Range(last_key.empty() ? options_.prefix : last_key + '\0');
  request["limit"] = kKeysInAPage;
  request["revision"] = absl::StrCat(revision);
  return CallOnce("/v3/kv/range", request, deadline);
}

absl::StatusOr<EtcdReply> Gateway::FindChange(uint64_t revision,
                                              Deadline deadline) {
  json request = Range(options_.prefix);
  request.update({{"limit", 1},
                  {"keys_only", true},
                  {"serializable", true},
                  {"min_mod_revision", absl::StrCat(revision + 1)}});
  return CallOnce("/v3/kv/range", request, deadline);
}

absl::StatusOr<EtcdReply> Gateway::StartWatch(uint64_t revision,
                                              Deadline deadline,
                                              bool with_previous) {
  json request = Range(options_.prefix);
  request["start_revision"] = absl::StrCat(revision);
  if (with_previous) request["prev_kv"] = true;
  return Call("/v3/watch", {{"create_request", request}}, deadline, watch_);
}

absl::StatusOr<std::optional<EtcdReply>> Gateway::NextEvents(
    Deadline deadline) {
  const absl::StatusOr<json> line = NextJson(*watch_, options_, deadline);
  if (!line.ok()) return line.status();
  if (line->is_null()) return std::optional<EtcdReply>();
  absl::StatusOr<EtcdReply> reply = Decode(*line);
  if (!reply.ok()) return reply.status();
  return std::optional<EtcdReply>(*std::move(reply));
}

absl::StatusOr<uint64_t> Gateway::WriteIfUnchanged(const EtcdKeys& changes,
                                                   uint64_t read_at,
                                                   Deadline deadline) {
  json whole_prefix = Range(options_.prefix);
  whole_prefix.update({{"target", "MOD"},
                       {"result", "LESS"},
                       {"mod_revision", absl::StrCat(read_at + 1)}});
  json request = {{"compare", json::array({whole_prefix})}};
  for (const EtcdKey& change : changes) {
    json key = {{"key", absl::Base64Escape(change.key)}};
    // Only this comparison notices that the key was deleted.
    json same_key = {{"target", "MOD"},
                     {"result", "EQUAL"},
                     {"mod_revision", absl::StrCat(change.revision)}};
    same_key.update(key);
    request["compare"].push_back(same_key);
    if (change.text) key["value"] = absl::Base64Escape(*change.text);
    request["success"].push_back(
        {{change.text ? "request_put" : "request_delete_range", key}});
  }
  const absl::StatusOr<EtcdReply> reply =
      CallOnce("/v3/kv/txn", request, deadline);
  if (!reply.ok()) return reply.status();
  return reply->succeeded ? reply->revision : 0;
}

absl::StatusOr<uint64_t> Gateway::GrantLease(int64_t seconds,
                                             Deadline deadline) {
  const absl::StatusOr<EtcdReply> reply =
      CallOnce("/v3/lease/grant", {{"TTL", absl::StrCat(seconds)}}, deadline);
  if (!reply.ok()) return reply.status();
  if (reply->lease == 0)
    return Error(Code::kFailedPrecondition, "etcd gave no lease");
  return reply->lease;
}

absl::Status Gateway::RenewLease(uint64_t lease, Deadline deadline) {
  const absl::StatusOr<EtcdReply> reply =
      CallOnce("/v3/lease/keepalive", {{"ID", absl::StrCat(lease)}}, deadline);
  if (reply.ok() && reply->lease == 0)
    return Error(Code::kNotFound, "the lease has expired");
  return reply.status();
}

absl::Status Gateway::RevokeLease(uint64_t lease, Deadline deadline) {
  return CallOnce("/v3/lease/revoke", {{"ID", absl::StrCat(lease)}}, deadline)
      .status();
}

absl::Status Gateway::PutLeased(const std::string& key, const std::string& text,
                                uint64_t lease, Deadline deadline) {
  return CallOnce("/v3/kv/put",
                  {{"key", absl::Base64Escape(key)},
                   {"value", absl::Base64Escape(text)},
                   {"lease", absl::StrCat(lease)}},
                  deadline)
      .status();
}

KNOBS_INTERNAL_END
