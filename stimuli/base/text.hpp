#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace panum {

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);
std::string replace_all(std::string text, std::string_view from, std::string_view to);

/// A finite decimal number with nothing after it, whatever the locale.
std::optional<double> parse_number(std::string_view text);

/// Refuses bytes that are not UTF-8, naming `what` they are.
void require_utf8(std::string_view text, std::string_view what);

/// "1 trial", "2 trials".
std::string count_of(std::size_t count, std::string_view noun);

}  // namespace panum
