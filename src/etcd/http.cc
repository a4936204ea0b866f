#include "etcd/http.h"

#include <fcntl.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "knobs/internal/support.h"

KNOBS_INTERNAL_BEGIN
namespace {

// These are numbers because the library may be newer than its headers were. One
// that is too old for an option ignores it.
constexpr auto kCaCacheTimeout = static_cast<CURLoption>(321);  // From 7.87.
constexpr auto kQuickExit = static_cast<CURLoption>(322);       // From 7.87.
constexpr auto kMultiQuickExit = static_cast<CURLMoption>(21);  // From 8.20.

CURLM* NewMulti() {
  // A program may have initialised libcurl already; the calls are counted.
  static const CURLcode kInitialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  return kInitialised == CURLE_OK ? curl_multi_init() : nullptr;
}

int CloseOnExec(void* /*unused*/, curl_socket_t socket,
                curlsocktype /*purpose*/) {
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  return CURL_SOCKOPT_OK;
}

// These errors will not go away by themselves.
bool IsBadSetUp(CURLcode code) {
  return code == CURLE_PEER_FAILED_VERIFICATION ||
         code == CURLE_SSL_CERTPROBLEM || code == CURLE_SSL_CACERT_BADFILE ||
         code == CURLE_URL_MALFORMAT || code == CURLE_UNSUPPORTED_PROTOCOL;
}

}  // namespace

HttpClient::HttpClient() : multi_(NewMulti()) {
  curl_multi_setopt(multi_, kMultiQuickExit, 1L);
}

HttpClient::~HttpClient() {
  const NoCancellation no_cancellation;
  curl_multi_cleanup(multi_);
}

void HttpClient::Interrupt() {
  interrupted_ = true;
  curl_multi_wakeup(multi_);
}

HttpPost::HttpPost(HttpClient& client, const EtcdOptions& options,
                   const std::string& url, const std::string& body,
                   const std::vector<std::string>& headers)
    : client_(client), easy_(curl_easy_init()) {
  for (const std::string& header : headers)
    headers_ = curl_slist_append(headers_, header.c_str());
  curl_easy_setopt(easy_, CURLOPT_URL, url.c_str());
  curl_easy_setopt(easy_, CURLOPT_COPYPOSTFIELDS, body.c_str());
  curl_easy_setopt(easy_, CURLOPT_HTTPHEADER, headers_);
  curl_easy_setopt(easy_, CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  curl_easy_setopt(easy_, CURLOPT_PROXY, "");  // Whatever http_proxy says.
  curl_easy_setopt(easy_, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy_, CURLOPT_SOCKOPTFUNCTION, &CloseOnExec);
  curl_easy_setopt(easy_, CURLOPT_TCP_KEEPALIVE, 1L);  // Keeps a NAT's entry.
  curl_easy_setopt(easy_, CURLOPT_WRITEFUNCTION, &Receive);
  curl_easy_setopt(easy_, CURLOPT_WRITEDATA, this);
  curl_easy_setopt(easy_, CURLOPT_PRIVATE, this);
  curl_easy_setopt(easy_, CURLOPT_ERRORBUFFER, curl_error_.data());
  curl_easy_setopt(easy_, kQuickExit, 1L);  // Never waits for a DNS lookup.
  // Each connection is verified against what the file holds by then.
  curl_easy_setopt(easy_, kCaCacheTimeout, 0L);
  curl_easy_setopt(easy_, CURLOPT_SSL_SESSIONID_CACHE, 0L);
  if (!options.ca_file.empty()) {
    curl_easy_setopt(easy_, CURLOPT_CAINFO, options.ca_file.c_str());
    // No other authority counts.
    curl_easy_setopt(easy_, CURLOPT_CAPATH, nullptr);
  }
  if (!options.cert_file.empty())
    curl_easy_setopt(easy_, CURLOPT_SSLCERT, options.cert_file.c_str());
  if (!options.key_file.empty())
    curl_easy_setopt(easy_, CURLOPT_SSLKEY, options.key_file.c_str());
  // Or OpenSSL might prompt for one.
  curl_easy_setopt(easy_, CURLOPT_KEYPASSWD, "");
  if (curl_multi_add_handle(client.multi_, easy_) != CURLM_OK) {
    end_ = Error(absl::StatusCode::kInternal, "libcurl cannot start a request");
  }
}

HttpPost::~HttpPost() {
  curl_multi_remove_handle(client_.multi_, easy_);
  curl_easy_cleanup(easy_);
  curl_slist_free_all(headers_);
}

size_t HttpPost::Receive(char* bytes, size_t /*one*/, size_t size, void* self) {
  HttpPost& post = *static_cast<HttpPost*>(self);
  if (post.received_.size() + size <= kMaxLineBytes) {
    post.received_.append(bytes, size);
    return size;
  }
  post.end_ = Error(absl::StatusCode::kResourceExhausted,
                    "a reply is larger than the limit of 16 MiB");
  return 0;
}

// Any of the client's requests may end here.
void HttpPost::Advance() {
  int count = 0;
  if (const CURLMcode code = curl_multi_perform(client_.multi_, &count);
      code != CURLM_OK) {
    end_.Update(Error(absl::StatusCode::kInternal, curl_multi_strerror(code)));
  }
  while (const CURLMsg* done = curl_multi_info_read(client_.multi_, &count)) {
    void* owner = nullptr;
    curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &owner);
    HttpPost& post = *static_cast<HttpPost*>(owner);
    const CURLcode code = done->data.result;
    // A whole reply's last line needs no newline.
    if (code == CURLE_OK && !post.received_.empty() &&
        post.received_.back() != '\n')
      post.received_ += '\n';
    const char* why = code == CURLE_OK ? "the server ended its reply"
                      : post.curl_error_[0] != '\0' ? post.curl_error_.data()
                                                    : curl_easy_strerror(code);
    post.end_.Update(Error(IsBadSetUp(code)
                               ? absl::StatusCode::kFailedPrecondition
                               : absl::StatusCode::kUnavailable,
                           Escaped(why)));
  }
}

absl::StatusOr<std::optional<std::string>> HttpPost::NextLine(
    Deadline deadline) {
  for (bool is_late = false; !client_.interrupted_;) {
    const size_t newline = received_.find('\n', searched_);
    if (newline != std::string::npos) {
      std::string line = received_.substr(0, newline);
      received_.erase(0, newline + 1);
      searched_ = 0;
      return std::optional<std::string>(std::move(line));
    }
    searched_ = received_.size();
    if (!end_.ok()) return end_;
    if (is_late) return std::optional<std::string>();
    const int64_t left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - Now()).count();
    is_late = left <= 0;
    curl_multi_poll(client_.multi_, nullptr, 0,
                    static_cast<int>(std::clamp<int64_t>(left, 0, 60'000)),
                    nullptr);
    Advance();
  }
  return Error(absl::StatusCode::kCancelled, "the watch has ended");
}

long HttpPost::http_status() const {
  long status = 0;
  curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

std::string Escaped(const std::string& text) {
  constexpr size_t kMostShown = 300;
  return absl::StrReplaceAll(absl::CHexEscape(text.substr(0, kMostShown)),
                             {{"\\'", "'"}});
}

KNOBS_INTERNAL_END
