// Three lines of text (format, checksum of the rest, settings), then the bias and each input's weights as
// 441 little-endian floats.
#include <algorithm>
#include <bit>
#include <cstring>

#include "models/beast/network.hpp"
#include "stimuli/base/error.hpp"
#include "stimuli/base/random.hpp"

namespace panum {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "panum beast weights, format ";
constexpr std::string_view format_version = "1";
constexpr std::size_t row_bytes = Network::outputs * sizeof(float);

std::string_view take_line(std::string_view& bytes) {
  const std::string_view line = bytes.substr(0, bytes.find('\n'));
  bytes.remove_prefix(std::min(bytes.size(), line.size() + 1));
  return line;
}

}  // namespace

std::string Network::to_bytes() const {
  std::string body = settings + "\n";
  body.reserve(body.size() + (inputs + 1) * row_bytes);
  const auto append = [&](const Row& row) {
    body.append(reinterpret_cast<const char*>(row.data()), row_bytes);
  };
  append(bias);
  std::ranges::for_each(weights, append);
  return fmt::format("{}{}\n{}\n", magic, format_version, hex(hash(body))) + body;
}

Network Network::from_bytes(std::string_view bytes, const std::string& file_name) {
  const std::string_view format = take_line(bytes);
  if (!format.starts_with(magic)) {
    refuse("{} is not a beast weights file; make one with `panum train beast`", file_name);
  }
  if (format.substr(magic.size()) != format_version) {
    refuse("{} is damaged, or comes from a newer Panum than this one", file_name);
  }
  const std::string_view checksum = take_line(bytes);
  bool sound = checksum == hex(hash(bytes));
  Network network;
  network.settings = take_line(bytes);
  sound = sound && bytes.size() == (inputs + 1) * row_bytes;
  for (std::size_t i = 0; sound && i <= inputs; ++i) {
    Row& row = i == 0 ? network.bias : network.weights[i - 1];
    std::memcpy(row.data(), bytes.data() + i * row_bytes, row_bytes);
    sound = std::ranges::all_of(row, [](float weight) { return std::isfinite(weight); });
  }
  if (!sound) refuse("{} is damaged; delete it, or train again with `panum train beast`", file_name);
  return network;
}

}  // namespace panum
