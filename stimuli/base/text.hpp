#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace panum {

bool is_ascii(std::string_view text);
std::string lower_case(std::string_view text);
/// The form in which two people's spellings of one word are compared, in any script: without letter case, and
/// with accents composed. "ZOË " and "Zoë" give the same.
std::string folded(std::string_view text);
std::string_view trim(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);
std::string replace_all(std::string text, std::string_view from, std::string_view to);

/// A finite decimal number with nothing after it, whatever the locale.
std::optional<double> parse_number(std::string_view text);

/// For file names and messages, which the system does not promise to be UTF-8.
std::string as_utf8(std::string_view bytes);
/// The runs of letters and the runs of digits in a name, in lower case: "Lum_left2" gives lum, left and 2.
std::vector<std::string> words_in(std::string_view name);
/// Whether one of `words_in(name)` is among `words`.
bool has_word(std::string_view name, std::initializer_list<std::string_view> words);

/// Refuses bytes that are not UTF-8, naming `what` they are.
void require_utf8(std::string_view text, std::string_view what);

/// "1 trial", "2 trials".
std::string count_of(std::size_t count, std::string_view noun);

}  // namespace panum
