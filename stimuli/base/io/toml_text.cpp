#include "stimuli/base/io/toml_text.hpp"

#include <algorithm>

#include "stimuli/base/text.hpp"

namespace panum {

TomlText::TomlText(std::string text, const std::string& file_name)
    : text_(std::move(text)), root_(parse_toml(text_, file_name)) {
  starts_.push_back(text_.size() - without_byte_order_mark(text_).size());
  for (std::size_t at = 0; at + 1 < text_.size(); ++at) {
    if (text_[at] == '\n') starts_.push_back(at + 1);
  }
  has_value_.resize(starts_.size());
  starts_.push_back(text_.size());
  find_values(root_);
}

std::string_view TomlText::newline() const { return text_.contains("\r\n") ? "\r\n" : "\n"; }

bool TomlText::is_value(const toml::node& node) {
  if (const toml::table* table = node.as_table()) return table->is_inline();
  const toml::array* list = node.as_array();
  return list == nullptr || list->empty() || is_value(list->front());
}

void TomlText::find_values(const toml::node& node) {
  if (is_value(node)) {
    const std::size_t last = std::min<std::size_t>(node.source().end.line, has_value_.size());
    for (std::size_t number = node.source().begin.line; number <= last; ++number) {
      has_value_[number - 1] = true;
    }
  } else if (node.is_table()) {
    for (const auto& entry : *node.as_table()) find_values(entry.second);
  } else {
    for (const toml::node& item : *node.as_array()) find_values(item);
  }
}

// The parser counts characters, from 1.
std::size_t TomlText::offset_of(toml::source_position position) const {
  std::size_t at = starts_[std::clamp<std::size_t>(position.line, 1, starts_.size()) - 1];
  const auto goes_on = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; };
  for (std::size_t column = 1; column < position.column && at < text_.size(); ++column) {
    ++at;
    while (at < text_.size() && goes_on(text_[at])) ++at;
  }
  return at;
}

TextSpan TomlText::span_of(const toml::source_region& region) const {
  return {.begin = offset_of(region.begin), .end = offset_of(region.end)};
}

TextSpan TomlText::lines_of(TextSpan span) const {
  return {.begin = *(std::ranges::upper_bound(starts_, span.begin) - 1),
          .end = *std::ranges::lower_bound(starts_, span.end)};
}

std::string_view TomlText::line(std::size_t index) const {
  return trim(std::string_view(text_).substr(starts_[index], starts_[index + 1] - starts_[index]));
}

std::optional<TextSpan> TomlText::section_of(const toml::table& table) const {
  const auto is_header = [&](std::size_t index) {
    return !has_value_[index] && line(index).starts_with('[');
  };
  const bool is_root = &table == &root_;
  const std::size_t header = is_root ? 0 : table.source().begin.line - 1;
  // In [a.b], the table a seems to begin there too.
  const auto shares_it = [&](const auto& entry) { return entry.second.source().begin.line == header + 1; };
  if (!is_root && (!is_header(header) || std::any_of(table.begin(), table.end(), shares_it))) {
    return std::nullopt;
  }
  std::size_t first = header;
  while (first > 0 && !has_value_[first - 1] && line(first - 1).starts_with('#')) --first;
  // A comment that opens the file is about all of it.
  if (first == 0) first = header;
  std::size_t end = is_root ? 0 : header + 1;
  while (is_root && end < has_value_.size() && line(end).starts_with('#')) ++end;
  for (std::size_t index = end; index < has_value_.size() && !is_header(index); ++index) {
    if (has_value_[index]) end = index + 1;
  }
  return TextSpan{.begin = starts_[first], .end = starts_[end]};
}

std::vector<TextSpan> TomlText::lines_within(const toml::node& node) const {
  std::vector<TextSpan> spans;
  if (is_value(node)) return {lines_of(span_of(node.source()))};
  if (const toml::table* table = node.as_table()) {
    if (const auto section = section_of(*table)) spans.push_back(*section);
    for (const auto& entry : *table) spans.append_range(lines_within(entry.second));
  } else {
    for (const toml::node& item : *node.as_array()) spans.append_range(lines_within(item));
  }
  std::ranges::sort(spans, {}, &TextSpan::begin);
  std::vector<TextSpan> joined;
  for (const TextSpan& span : spans) {
    const bool follows = !joined.empty() && (span.begin <= joined.back().end ||
                                             trim(text_of({joined.back().end, span.begin})).empty());
    if (!follows) joined.push_back(span);
    joined.back().end = std::max(joined.back().end, span.end);
  }
  return joined;
}

}  // namespace panum
