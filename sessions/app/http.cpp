#include "sessions/app/http.hpp"

#include <atomic>
#include <boost/algorithm/hex.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <thread>
#include <utility>

#include "stimuli/base/error.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using ErrorCode = boost::system::error_code;

constexpr int most_connections = 128;

std::string percent_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '%') {
      plain += boost::algorithm::unhex(std::string(text.substr(at + 1, 2)));
      at += 2;
    } else {
      plain += text[at] == '+' ? ' ' : text[at];
    }
  }
  return plain;
}

HttpRequest request_from(const http::request<http::string_body>& message) {
  HttpRequest request = request_for(std::string(message.target()));
  request.method = std::string(message.method_string());
  request.host = std::string(message[http::field::host]);
  request.origin = std::string(message[http::field::origin]);
  return request;
}

// One request and its reply. Only asynchronous calls can time out, so each is run to its end.
class Connection {
 public:
  asio::ip::tcp::socket& socket() { return stream_.socket(); }

  void serve(const HttpService& service) {
    try {
      if (std::optional<HttpReply> reply = reply_to_request(service)) send(std::move(*reply));
    } catch (const std::exception&) {
      send(refusal(400, "the request cannot be read"));
    }
  }

 private:
  static HttpReply refusal(unsigned status, std::string reason) {
    return {.status = status, .content_type = "text/plain; charset=utf-8", .body = std::move(reason)};
  }

  template <class Start>
  ErrorCode wait_for(Start start) {
    ErrorCode result;
    stream_.expires_after(std::chrono::seconds(20));
    start([&](ErrorCode error, std::size_t /*bytes*/) { result = error; });
    context_.restart();
    context_.run();
    return result;
  }

  std::optional<HttpReply> reply_to_request(const HttpService& service) {
    boost::beast::flat_buffer buffer;
    http::request_parser<http::string_body> parser;
    parser.body_limit(largest_request_bytes);
    ErrorCode error = wait_for([&](auto done) { http::async_read_header(stream_, buffer, parser, done); });
    if (!error) {
      if (std::string reason = service.objection(request_from(parser.get())); !reason.empty()) {
        return refusal(403, reason);
      }
      if (parser.content_length().value_or(0) > largest_request_bytes) error = http::error::body_limit;
    }
    if (!error) error = wait_for([&](auto done) { http::async_read(stream_, buffer, parser, done); });
    if (error == http::error::body_limit) return refusal(413, "the request is too large");
    if (error == http::error::header_limit) return refusal(431, "the request's headers are too large");
    if (error) return std::nullopt;
    HttpRequest request = request_from(parser.get());
    request.body = std::move(parser.get().body());
    return service.answer(request);
  }

  void send(HttpReply reply) {
    http::response<http::string_body> message(static_cast<http::status>(reply.status), 11,
                                              std::move(reply.body));
    message.set(http::field::content_type, reply.content_type);
    for (const auto& [name, value] : reply.headers) message.set(name, value);
    message.keep_alive(false);
    message.prepare_payload();
    // A browser that has gone needs no reply.
    std::ignore = wait_for([&](auto done) { http::async_write(stream_, message, done); });
  }

  asio::io_context context_;
  boost::beast::tcp_stream stream_{context_};
};

}  // namespace

HttpRequest request_for(const std::string& target) {
  HttpRequest request{.path = target.substr(0, target.find('?'))};
  if (!target.contains('?')) return request;
  for (const std::string& pair : split(target.substr(target.find('?') + 1), '&')) {
    const std::size_t equals = pair.find('=');
    if (equals != std::string::npos) {
      request.query[pair.substr(0, equals)] = percent_decoded(pair.substr(equals + 1));
    }
  }
  return request;
}

void serve_http(int port, const HttpService& service) {
  asio::io_context context;
  std::optional<asio::ip::tcp::acceptor> acceptor;
  try {
    acceptor.emplace(
        context, asio::ip::tcp::endpoint(asio::ip::address_v4::loopback(), static_cast<std::uint16_t>(port)));
  } catch (const boost::system::system_error& error) {
    refuse("cannot listen on port {}: {}", port, error.code().message());
  }
  service.on_ready(acceptor->local_endpoint().port());
  std::atomic<int> open = 0;
  while (true) {
    auto connection = std::make_unique<Connection>();
    ErrorCode error;
    std::ignore = acceptor->accept(connection->socket(), error);
    if (error || open >= most_connections) continue;
    ++open;
    std::thread([&, connection = std::move(connection)] {
      connection->serve(service);
      --open;
    }).detach();
  }
}

}  // namespace panum
