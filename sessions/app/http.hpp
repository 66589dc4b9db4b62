#pragma once

#include <functional>
#include <map>
#include <string>

namespace panum {

struct HttpRequest {
  std::string method, path, host, body;
  /// Empty if the browser sent none.
  std::string origin;
  std::map<std::string, std::string> query;
};

/// The path and the query of `path?name=value&...`. Throws if a % has no two hexadecimal digits after it.
HttpRequest request_for(const std::string& target);

struct HttpReply {
  unsigned status = 200;
  std::string content_type = "application/json";
  std::string body;
  std::map<std::string, std::string> headers;
};

struct HttpService {
  /// Told the port, once it listens.
  std::function<void(int port)> on_ready;
  /// Sees a request before its body is read. Returns why it is refused, or nothing.
  std::function<std::string(const HttpRequest&)> objection;
  /// Each request has a thread of its own.
  std::function<HttpReply(const HttpRequest&)> answer;
};

inline constexpr std::size_t largest_request_bytes = 12'000'000;

/// On the loopback address alone, until the program ends. Port 0 takes any that is free.
[[noreturn]] void serve_http(int port, const HttpService& service);

}  // namespace panum
