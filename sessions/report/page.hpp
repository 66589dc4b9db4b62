#pragma once

#include <filesystem>

#include "sessions/report/figure.hpp"

namespace panum {

using TextRows = std::vector<std::vector<std::string>>;

/// One offline HTML page. Everything passed in is text, and stays text.
class Page {
 public:
  explicit Page(const std::string& title);

  /// Refuses a path that holds anything but an earlier Panum report.
  static void require_free(const std::filesystem::path& path, bool overwrite = false);

  void heading(const std::string& text);
  void paragraph(const std::string& text);
  void finding(const std::string& text);
  void notice(const std::string& text);
  /// The first row is the header. A long table is folded away.
  void table(const TextRows& rows);
  void picture(std::string_view png, const std::string& caption);
  void figure(Figure figure);
  /// All of another page but its title.
  void append(Page other);

  /// Also writes each figure into `figure_folder` as SVG, PDF and CSV.
  void save(const std::filesystem::path& path, const std::filesystem::path& figure_folder) const;
  /// With the figures in NAME_figures, beside it.
  void save(const std::filesystem::path& path) const;

 private:
  std::vector<std::string> html_;  // what comes before each figure, and after the last
  std::vector<Figure> figures_;
};

/// To three significant figures, without an exponent for everyday sizes.
std::string rounded(double value);
std::string rounded(double value, const std::optional<Range>& interval);
std::string rounded(const Estimate& estimate);

/// Columns padded with spaces, for a terminal.
std::string aligned(const TextRows& rows);

}  // namespace panum
