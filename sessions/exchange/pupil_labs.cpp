#include <algorithm>

#include "sessions/exchange/recordings.hpp"
#include "stimuli/base/io/table.hpp"
#include "stimuli/base/retina.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

namespace fs = std::filesystem;

constexpr double least_confidence = 0.6;    // Pupil Labs' own threshold
constexpr double narrowest_eyelids_mm = 2;  // ours; an open eye has about 10

// Enough of a table to tell how all of it was saved.
Table first_rows_of(const fs::path& file) {
  LineReader lines(file);
  std::string text;
  while (const auto line = lines.number() < 300 ? lines.next() : std::nullopt) {
    if (!lines.may_be_cut() || lines.number() <= 2) text.append(*line).append("\n");
  }
  return read_table(text, lines.name());
}

// Nothing if it has no rows, as when nobody blinked.
std::optional<Table> small_table(const fs::path& file) {
  LineReader lines(file);
  std::string text;
  std::size_t filled = 0;
  while (const auto line = lines.next()) {
    text.append(*line).append("\n");
    filled += trim(*line).empty() ? 0U : 1U;
    if (text.size() > Table::max_bytes) {
      refuse("{} has over {} MB, which is the limit", lines.name(), Table::max_bytes / megabyte);
    }
  }
  return filled > 1 ? std::optional(read_table(text, lines.name())) : std::nullopt;
}

fs::path beside(const fs::path& file, const std::string& name) {
  const fs::path zipped = file.parent_path() / (name + ".gz");
  return fs::exists(zipped) && !fs::exists(file.parent_path() / name) ? zipped : file.parent_path() / name;
}

class PupilReader {
 public:
  explicit PupilReader(const fs::path& file)
      : file_(file),
        top_(first_rows_of(file)),
        is_neon_(top_.find("timestamp [ns]").has_value()),
        time_(top_.column(is_neon_ ? "timestamp [ns]" : "gaze_timestamp")),
        confidence_(top_.find("confidence")) {
    for (const Eye eye : both_eyes) {
      for (std::size_t axis = 0; axis < 3; ++axis) {
        // Pupil Core's eye 0 is the right one.
        axes_[eye][axis] =
            top_.column(is_neon_ ? fmt::format("optical axis {} {}", eye_name(eye), "xyz"[axis])
                                 : fmt::format("gaze_normal{}_{}", 1 - eye, "xyz"[axis]));
      }
      eyelids_[eye] = top_.find(fmt::format("eyelid aperture {} [mm]", eye_name(eye)));
    }
    if (fs::exists(beside(file, "blinks.csv"))) read_blinks(beside(file, "blinks.csv"));
  }

  [[nodiscard]] bool is_neon() const { return is_neon_; }
  /// Neon gives a direction for a closed eye too.
  [[nodiscard]] bool can_tell_blinks() const {
    return !is_neon_ || eyelids_[left_eye] || fs::exists(beside(file_, "blinks.csv"));
  }

  [[nodiscard]] std::vector<Event> messages_in(const fs::path& file) const {
    std::vector<Event> messages;
    const std::optional<Table> table = small_table(file);
    if (!table) return messages;
    const std::size_t when = table->column(is_neon_ ? "timestamp [ns]" : "timestamp");
    const std::size_t what = table->column(is_neon_ ? "name" : "label");
    for (const Row& row : table->rows) {
      messages.push_back({time_us(table->number(row, when)), "message", row.cells[what].text});
    }
    return messages;
  }

  void for_each_sample(const Recording::Visit& visit) {
    LineReader lines(file_);
    std::vector<std::string> header;
    std::vector<std::string> cells;
    read_lines(lines, [&](std::string_view line) {
      if (lines.number() < top_.header_row) return;
      split_line(without_byte_order_mark(line), top_.separator, cells);
      if (header.empty()) find_places(header = cells);
      if (cells == header || std::ranges::all_of(cells, &std::string::empty)) return;
      if (cells.size() > header.size() && !cells[header.size()].empty()) {
        refuse("the line has more cells than the header");
      }
      cells.resize(header.size());
      // A last line with no end may have lost some of its digits.
      if (!lines.may_be_cut()) visit(sample_in(cells));
    });
  }

 private:
  // A table counts only the columns that have names.
  void find_places(const std::vector<std::string>& header) {
    places_.clear();
    for (std::size_t place = 0; place < header.size(); ++place) {
      if (!header[place].empty()) places_.push_back(place);
    }
    if (places_.size() != top_.columns.size()) {
      refuse("this should be the row of column names; remove any title above it");
    }
  }

  [[nodiscard]] Microseconds time_us(double time) const { return to_us(time, is_neon_ ? 1e-3 : 1e6); }

  void read_blinks(const fs::path& file) {
    const std::optional<Table> table = small_table(file);
    if (!table) return;
    const std::size_t start = table->column(is_neon_ ? "start timestamp [ns]" : "start_timestamp");
    const std::size_t end = table->column(is_neon_ ? "end timestamp [ns]" : "end_timestamp");
    for (const Row& row : table->rows) {
      Microseconds& start_us = blinks_.try_emplace(time_us(table->number(row, end)), INT64_MAX).first->second;
      start_us = std::min(start_us, time_us(table->number(row, start)));
    }
  }

  [[nodiscard]] bool is_in_blink(Microseconds at_us) const {
    const auto next_end = blinks_.lower_bound(at_us);
    return next_end != blinks_.end() && next_end->second <= at_us;
  }

  [[nodiscard]] GazeSample sample_in(const std::vector<std::string>& cells) const {
    // NaN where it is missing.
    const auto number = [&](std::size_t column) {
      const std::string& text = cells[places_[column]];
      if (const auto value = number_in(text, top_.decimal_mark)) return *value;
      if (!Cell{text}.is_missing() || column == time_) {
        refuse(R"(column "{}": "{}" is not a number)", top_.columns[column], text);
      }
      return lost_deg;
    };
    GazeSample sample{time_us(number(time_)), {lost_deg, lost_deg}, {lost_deg, lost_deg}};
    if ((confidence_ && !(number(*confidence_) >= least_confidence)) || is_in_blink(sample.time_us)) {
      return sample;
    }
    for (const Eye eye : both_eyes) {
      if (eyelids_[eye] && number(*eyelids_[eye]) < narrowest_eyelids_mm) continue;
      // The scene camera's y points down.
      const glm::dvec3 axis(number(axes_[eye][0]), -number(axes_[eye][1]), number(axes_[eye][2]));
      if (std::isnan(axis.x + axis.y + axis.z) || axis == glm::dvec3(0)) continue;
      const Direction direction = Direction::of(axis);
      sample.horizontal_deg[eye] = direction.azimuth_deg;
      sample.vertical_deg[eye] = direction.elevation_deg;
    }
    return sample;
  }

  fs::path file_;
  Table top_;
  bool is_neon_;
  std::size_t time_;
  std::optional<std::size_t> confidence_;
  PerEye<std::array<std::size_t, 3>> axes_{};
  PerEye<std::optional<std::size_t>> eyelids_;
  std::vector<std::size_t> places_;
  std::map<Microseconds, Microseconds> blinks_;  // each start, by its end
};

}  // namespace

Recording read_pupil(const fs::path& file, fs::path messages) {
  const auto reader = std::make_shared<PupilReader>(file);
  if (messages.empty()) messages = beside(file, reader->is_neon() ? "events.csv" : "annotations.csv");
  Recording recording{
      .messages = reader->messages_in(messages),
      .for_each_sample = [reader](const Recording::Visit& visit) { reader->for_each_sample(visit); },
      .has_stray_rows = !reader->is_neon()};
  if (!reader->can_tell_blinks()) {
    recording.notes.emplace_back(
        "there is no blinks.csv beside the recording and no eyelid aperture in it, so blinks cannot be "
        "found; put "
        "blinks.csv there and import it again");
  }
  return recording;
}

}  // namespace panum
