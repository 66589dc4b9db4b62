#include "engine/rig/photometer_table.hpp"

#include <functional>
#include <set>

#include "stimuli/base/statistics.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

using Columns = std::vector<std::size_t>;

bool is_luminance(const std::string& name) {
  // CIE Y is the luminance, and y is a chromaticity.
  return name == "Y" ||
         has_word(name, {"luminance", "lum", "lv", "cd", "nits", "reading", "mean", "average", "median"});
}

// What photometers and their users record beside a reading.
bool is_incidental(const std::string& name) {
  const bool is_coordinate =
      name != "Y" && std::set<std::string>{"x", "y", "z", "u", "v"}.contains(lower_case(name));
  return is_coordinate ||
         has_word(name,
                  {"time",  "timestamp", "seconds",   "date",  "sd",       "std",         "stdev",     "se",
                   "sem",   "error",     "err",       "var",   "variance", "ci",          "cv",        "n",
                   "count", "index",     "row",       "order", "temp",     "temperature", "cct",       "min",
                   "max",   "expected",  "predicted", "fit",   "fitted",   "normalised",  "normalized"});
}

// "R" is red if there is a "G" too.
std::optional<Eye> eye_named(const std::string& name, bool r_is_red) {
  if (has_word(name, {"left", "lefteye"})) return left_eye;
  if (has_word(name, {"right", "re", "od", "righteye"}) || (!r_is_red && has_word(name, {"r"}))) {
    return right_eye;
  }
  if (has_word(name, {"l", "le", "os"})) return left_eye;
  return std::nullopt;
}

std::optional<std::size_t> gun_named(const std::string& name, bool r_is_red) {
  if (has_word(name, {"red"}) || (r_is_red && has_word(name, {"r"}))) return 0;
  if (has_word(name, {"green"}) || (r_is_red && has_word(name, {"g"}))) return 1;
  if (has_word(name, {"blue"}) || (r_is_red && has_word(name, {"b"}))) return 2;
  return std::nullopt;
}

class ReadingFinder {
 public:
  ReadingFinder(const Table& table, Eye eye) : table_(table), eye_(eye) {
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
      const auto has_number = [&](const Row& row) { return row.cells[column].number.has_value(); };
      const auto names_an_eye = [&](const Row& row) {
        return eye_named(row.cells[column].text, false).has_value();
      };
      if (std::ranges::all_of(table.rows, names_an_eye)) eye_column_ = column;
      if (std::ranges::any_of(table.rows, has_number) && !is_incidental(name(column))) {
        readings_.push_back(column);
      }
    }
    if (readings_.size() < 2) {
      refuse("{} needs a column of levels and one of readings; call them level and luminance",
             table.file_name);
    }
    levels_ = level_column();
    std::erase(readings_, levels_);
    r_is_red_ =
        std::ranges::any_of(readings_, [&](std::size_t column) { return has_word(name(column), {"g"}); });
    const auto eye_of = [&](std::size_t column) { return eye_named(name(column), r_is_red_); };
    // With no right eye beside it, an L is a luminance, or is part of fL.
    const bool names_eyes = std::ranges::any_of(readings_, [&](std::size_t column) {
      return eye_of(column) == right_eye || has_word(name(column), {"left"});
    });
    if (!names_eyes) return;
    std::erase_if(readings_, [&](std::size_t column) { return eye_of(column) == Eye(1 - eye); });
    prefer([&](std::size_t column) { return eye_of(column) == eye; });
  }

  PhotometerReadings find(Guns guns) {
    const auto gun_of = [&](std::size_t column) { return gun_named(name(column), r_is_red_); };
    const bool by_gun = prefer([&](std::size_t column) { return gun_of(column).has_value(); });
    prefer([&](std::size_t column) { return is_luminance(name(column)); });
    if (!by_gun) return {repeats_in(readings_), names(readings_) + " against " + name(levels_)};

    std::vector<std::string> summed;
    std::map<double, std::vector<double>> of_each_gun;
    for (std::size_t gun = 0; gun < guns.size(); ++gun) {
      if (!guns[gun]) continue;
      Columns columns = readings_;
      std::erase_if(columns, [&](std::size_t column) { return gun_of(column) != gun; });
      if (columns.empty()) {
        refuse("{} has no column of {} readings, which the {} eye sees", table_.file_name,
               std::array{"red", "green", "blue"}[gun], eye_name(eye_));
      }
      for (const auto& [level, values] : repeats_in(columns)) of_each_gun[level].push_back(median(values));
      summed.push_back(names(columns));
    }
    PhotometerReadings found{{}, join(summed, " + ") + " against " + name(levels_)};
    for (const auto& [level, parts] : of_each_gun) {
      if (parts.size() == summed.size()) {
        found.by_level[level] = {std::accumulate(parts.begin(), parts.end(), 0.0)};
      }
    }
    return found;
  }

 private:
  [[nodiscard]] const std::string& name(std::size_t column) const { return table_.columns[column]; }

  [[nodiscard]] std::string names(const Columns& columns) const {
    std::vector<std::string> all;
    for (const std::size_t column : columns) all.push_back(name(column));
    return join(all, ", ");
  }

  [[nodiscard]] std::size_t level_column() const {
    for (const char* word : {"level", "input", "intensity", "drive", "dac", "rgb", "grey", "gray"}) {
      for (const std::size_t column : readings_) {
        if (has_word(name(column), {word}) && !is_luminance(name(column))) return column;
      }
    }
    return readings_.front();
  }

  // Keeps only the columns that pass, if any does.
  template <class Test>
  bool prefer(Test passes) {
    if (std::ranges::none_of(readings_, passes)) return false;
    std::erase_if(readings_, std::not_fn(passes));
    return true;
  }

  [[nodiscard]] std::map<double, std::vector<double>> repeats_in(const Columns& columns) const {
    std::map<double, std::vector<double>> by_level;
    for (const Row& row : table_.rows) {
      if (eye_column_ && eye_named(row.cells[*eye_column_].text, false) != eye_) continue;
      for (const std::size_t column : columns) {
        if (row.cells[column].is_missing()) continue;
        by_level[table_.number(row, levels_)].push_back(table_.number(row, column));
      }
    }
    require_agreement(by_level, columns);
    return by_level;
  }

  // In the brighter half, where a photometer is precise. The median lets a few stray readings pass.
  void require_agreement(const std::map<double, std::vector<double>>& by_level,
                         const Columns& columns) const {
    constexpr double tolerable_spread = 0.04;
    std::vector<double> spreads;
    for (auto entry = by_level.rbegin(); spreads.size() < by_level.size() / 2; ++entry) {
      const std::vector<double>& values = entry->second;
      spreads.push_back(standard_deviation(values) / std::max(1e-12, std::abs(mean(values))));
    }
    if (spreads.empty() || median(spreads) <= tolerable_spread) return;
    refuse(
        "{}: the readings in {} differ by {:.0f}% (SD) at one level, so they are not repeats. Name the "
        "columns left "
        "and right, or red, green and blue, or call the one to use luminance",
        table_.file_name, names(columns), 100 * median(spreads));
  }

  const Table& table_;
  Eye eye_;
  Columns readings_;
  std::size_t levels_ = 0;
  std::optional<std::size_t> eye_column_;
  bool r_is_red_ = false;
};

}  // namespace

PhotometerReadings find_readings(const Table& table, Eye eye, Guns guns) {
  return ReadingFinder(table, eye).find(guns);
}

}  // namespace panum
