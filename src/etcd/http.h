// HTTP requests whose replies are read as they arrive, on libcurl.

#pragma once

#include <curl/curl.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "knobs/etcd.h"

KNOBS_INTERNAL_BEGIN

using Deadline = std::chrono::steady_clock::time_point;

inline Deadline Now() { return std::chrono::steady_clock::now(); }

// Makes text that came from outside short, and safe to print.
std::string Escaped(const std::string& text);

// Keeps connections open between requests. One thread uses a client and its
// requests at a time.
class HttpClient {
 public:
  HttpClient();
  HttpClient(const HttpClient&) = delete;
  ~HttpClient();

  // Makes every wait end with an error, now and later. Any thread may call
  // this.
  void Interrupt();

 private:
  friend class HttpPost;

  CURLM* multi_;
  std::atomic<bool> interrupted_{false};
};

class HttpPost {
 public:
  static constexpr size_t kMaxLineBytes = size_t{16} << 20U;

  // Only the TLS files of `options` are used.
  HttpPost(HttpClient& client, const EtcdOptions& options,
           const std::string& url, const std::string& body,
           const std::vector<std::string>& headers);
  HttpPost(const HttpPost&) = delete;
  ~HttpPost();

  // Returns the reply's next line, or nothing at the deadline. The end of the
  // reply is an error, and a line past the limit is ResourceExhausted.
  absl::StatusOr<std::optional<std::string>> NextLine(Deadline deadline);

  long http_status() const;

 private:
  static size_t Receive(char* bytes, size_t one, size_t size, void* self);
  void Advance();

  HttpClient& client_;
  CURL* easy_;
  curl_slist* headers_ = nullptr;
  std::array<char, CURL_ERROR_SIZE> curl_error_{};

  std::string received_;
  size_t searched_ = 0;  // No byte before this offset is a newline.
  absl::Status end_;     // This is OK until the reply has ended.
};

KNOBS_INTERNAL_END
