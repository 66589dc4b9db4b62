#include "sessions/exchange/recordings.hpp"

#include <algorithm>

#include "stimuli/base/retina.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

constexpr double lost = std::numeric_limits<double>::quiet_NaN();

void split_words(std::string_view line, std::vector<std::string_view>& words) {
  words.clear();
  for (line = trim(line); !line.empty(); line = trim(line.substr(words.back().size()))) {
    words.push_back(line.substr(0, line.find_first_of(" \t")));
  }
}

Microseconds to_us(double time, double us_per_unit) {
  if (std::abs(time * us_per_unit) > 4e18) refuse("{} is not a time", time);
  return std::llround(time * us_per_unit);
}

class AscReader {
 public:
  void read(std::string_view line) {
    split_words(line, words_);
    if (words_.empty()) return;
    if (words_[0] == "START" || words_[0] == "SAMPLES") read_layout();
    if (words_[0] == "END") eyes_ = {};
    if (words_[0] == "MSG" && words_.size() > 2) read_message(line);
    if (line[0] >= '0' && line[0] <= '9' && (eyes_[left_eye] || eyes_[right_eye])) read_sample();
  }

  Recording recording;

 private:
  [[nodiscard]] bool has(std::string_view word) const { return std::ranges::count(words_, word) > 0; }

  [[nodiscard]] double number(std::size_t i) const {
    if (i >= words_.size()) refuse("the line is cut short");
    const auto value = parse_number(words_[i]);
    if (!value) refuse("\"{}\" is not a number", words_[i].substr(0, 40));
    return *value;
  }

  void read_layout() {
    eyes_ = {has("LEFT"), has("RIGHT")};
    if (words_[0] != "SAMPLES") return;
    if (!has("GAZE") && !has("HREF")) {
      refuse("the samples are neither GAZE nor HREF; convert the EDF file again with gaze positions");
    }
    if (!recording.samples.empty() && href_ != has("HREF")) refuse("the file mixes GAZE and HREF samples");
    href_ = has("HREF");
    if (const auto rate = std::ranges::find(words_, "RATE"); rate != words_.end()) {
      fast_ = number(static_cast<std::size_t>(rate - words_.begin()) + 1) > 1000;
    }
  }

  void read_message(std::string_view line) {
    recording.messages.push_back(
        {to_us(number(1), 1000), "message",
         std::string(trim(line.substr(static_cast<std::size_t>(words_[2].data() - line.data()))))});
    if ((has("GAZE_COORDS") || has("DISPLAY_COORDS")) && words_.size() >= 7) {
      const std::size_t left = words_.size() - 4;
      screen_px_ = {number(left + 2) - number(left) + 1, number(left + 3) - number(left + 1) + 1};
      centre_px_ = {(number(left + 2) + number(left)) / 2, (number(left + 3) + number(left + 1)) / 2};
    }
  }

  void read_sample() {
    GazeSample sample{to_us(number(0), 1000), {lost, lost}, {lost, lost}};
    // At 2000 Hz, two samples share each whole millisecond.
    if (fast_ && !recording.samples.empty() && recording.samples.back().time_us == sample.time_us) {
      sample.time_us += 500;
    }
    std::size_t at = 1;
    for (const Eye eye : both_eyes) {
      if (!eyes_[eye]) continue;
      if (at + 1 >= words_.size() || (words_[at] != "." && words_[at + 1] != ".")) {
        const glm::dvec2 position(number(at), number(at + 1));
        constexpr double href_distance = 15000;
        sample.horizontal_deg[eye] =
            href_ ? degrees(std::atan(position.x / href_distance)) : position.x - centre_px_.x;
        sample.vertical_deg[eye] =
            href_ ? -degrees(std::atan(position.y / href_distance)) : centre_px_.y - position.y;
      }
      at += 3;  // x, y and pupil size
    }
    if (!href_) recording.screen_px = screen_px_;
    recording.samples.push_back(sample);
  }

  std::vector<std::string_view> words_;
  PerEye<bool> eyes_{};
  bool href_ = false, fast_ = false;
  glm::dvec2 screen_px_{}, centre_px_{};
};

Recording in_order(Recording recording, const std::string& file_name) {
  if (recording.samples.empty()) refuse("{} has no gaze samples", file_name);
  std::ranges::stable_sort(recording.samples, {}, &GazeSample::time_us);
  const auto same_time = [](const GazeSample& a, const GazeSample& b) { return a.time_us == b.time_us; };
  recording.samples.erase(std::unique(recording.samples.begin(), recording.samples.end(), same_time),
                          recording.samples.end());
  return recording;
}

}  // namespace

Recording read_asc(std::string_view text, const std::string& file_name) {
  if (text.find('\0') != std::string_view::npos) {
    refuse("{} is not plain text; convert an EDF file with edf2asc, and keep its encoding", file_name);
  }
  AscReader reader;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(
        0, static_cast<std::size_t>(
               std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin()));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    try {
      reader.read(line);
    } catch (const InputError& error) {
      refuse("{}:{}: {}", file_name, number, error.what());
    }
  }
  return in_order(std::move(reader.recording), file_name);
}

Recording read_pupil(const Table& gaze, const Table& messages) {
  const bool neon = gaze.find("timestamp [ns]").has_value();
  const double us_per_unit = neon ? 1e-3 : 1e6;
  const std::size_t time = gaze.column(neon ? "timestamp [ns]" : "gaze_timestamp");
  const auto confidence = gaze.find("confidence");
  PerEye<std::array<std::size_t, 3>> axes{};
  for (const Eye eye : both_eyes) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      // Pupil Core's eye 0 is the right one.
      axes[eye][axis] = gaze.column(neon ? fmt::format("optical axis {} {}", eye_name(eye), "xyz"[axis])
                                         : fmt::format("gaze_normal{}_{}", 1 - eye, "xyz"[axis]));
    }
  }
  Recording recording;
  for (const Row& row : gaze.rows) {
    GazeSample& sample = recording.samples.emplace_back(
        GazeSample{to_us(gaze.number(row, time), us_per_unit), {lost, lost}, {lost, lost}});
    if (confidence && gaze.number(row, *confidence) < 0.6) continue;  // Pupil Labs' own threshold
    for (const Eye eye : both_eyes) {
      if (std::ranges::any_of(axes[eye],
                              [&](std::size_t column) { return row.cells[column].is_missing(); })) {
        continue;
      }
      // The scene camera's y points down.
      const Direction direction = Direction::of(
          {gaze.number(row, axes[eye][0]), -gaze.number(row, axes[eye][1]), gaze.number(row, axes[eye][2])});
      sample.horizontal_deg[eye] = direction.azimuth_deg;
      sample.vertical_deg[eye] = direction.elevation_deg;
    }
  }
  const std::size_t when = messages.column(neon ? "timestamp [ns]" : "timestamp");
  const std::size_t what = messages.column(neon ? "name" : "label");
  for (const Row& row : messages.rows) {
    recording.messages.push_back(
        {to_us(messages.number(row, when), us_per_unit), "message", row.cells[what].text});
  }
  return in_order(std::move(recording), gaze.file_name);
}

}  // namespace panum
