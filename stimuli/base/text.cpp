#include "stimuli/base/text.hpp"

#include <fmt/ranges.h>

#include <utf8.h>
#include <utf8proc.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <memory>

#include "stimuli/base/error.hpp"

namespace panum {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 128; });
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string folded(std::string_view text) {
  const std::string valid = as_utf8(trim(text));
  const std::unique_ptr<void, void (*)(void*)> result(
      utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(valid.c_str())), std::free);
  return result ? static_cast<const char*>(result.get()) : valid;
}

std::string as_utf8(std::string_view bytes) { return utf8::replace_invalid(std::string(bytes)); }

std::vector<std::string> words_in(std::string_view name) {
  std::vector<std::string> words;
  unsigned char last = ' ';
  const auto is_letter = [](unsigned char c) { return c > 127 || std::isalpha(c) != 0; };
  for (const char byte : name) {
    const auto c = static_cast<unsigned char>(byte);
    const bool starts_camel_word = std::isupper(c) != 0 && std::islower(last) != 0;
    const bool goes_on = is_letter(c) ? is_letter(last) && !starts_camel_word : std::isdigit(last) != 0;
    last = c;
    if (!is_letter(c) && std::isdigit(c) == 0) continue;
    if (!goes_on) words.emplace_back();
    words.back() += static_cast<char>(std::tolower(c));
  }
  return words;
}

bool has_word(std::string_view name, std::initializer_list<std::string_view> words) {
  const std::vector<std::string> own = words_in(name);
  return std::ranges::find_first_of(own, words) != own.end();
}

std::string_view trim(std::string_view text) {
  const auto first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\ufeff";
  return text.starts_with(mark) ? text.substr(mark.size()) : text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  std::size_t at = text.find(from);
  if (at == std::string::npos) return text;
  std::string replaced;
  std::size_t start = 0;
  for (; at != std::string::npos; at = text.find(from, start)) {
    replaced.append(text, start, at - start).append(to);
    start = at + from.size();
  }
  return replaced.append(text, start);
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

void require_utf8(std::string_view text, std::string_view what) {
  const auto* bad = std::min(utf8::find_invalid(text.begin(), text.end()), std::ranges::find(text, '\0'));
  if (bad != text.end()) {
    refuse("{}:{}: this is not UTF-8 text; save it again with the encoding set to UTF-8", what,
           1 + std::count(text.begin(), bad, '\n'));
  }
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace panum
