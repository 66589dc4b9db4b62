#include "sessions/exchange/import_gaze.hpp"

#include <fstream>

#include "sessions/dataset.hpp"
#include "sessions/exchange/recordings.hpp"
#include "sessions/lab/person.hpp"
#include "sessions/store/queries.hpp"
#include "sessions/store/store.hpp"
#include "stimuli/base/files.hpp"
#include "stimuli/base/json.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

namespace fs = std::filesystem;

bool is_asc(const fs::path& file) {
  return lower_case(file.extension().string()) == ".asc" || lower_case(file.extension().string()) == ".edf";
}

Recording read_recording(const fs::path& file, fs::path messages) {
  constexpr std::size_t limit = 2000 * megabyte;
  if (is_asc(file)) return read_asc(read_file(file, limit), file.string());
  const Table gaze = read_table(read_file(file, limit), file.string());
  if (messages.empty()) {
    messages = file.parent_path() / (gaze.find("gaze_timestamp") ? "annotations.csv" : "events.csv");
  }
  return read_pupil(gaze, read_table(read_file(messages, limit), messages.string()));
}

// A tracker's pixels are the screen's own, so they are mirrored wherever the image is.
GazeSample in_degrees(GazeSample sample, const Setup& setup) {
  const glm::dvec2 deg_per_px = 1.0 / (setup.viewing.px_from_deg({1, -1}) - setup.viewing.centre_px());
  for (const Eye eye : both_eyes) {
    sample.horizontal_deg[eye] *= setup.rig.eyes[eye].flip_horizontal ? -deg_per_px.x : deg_per_px.x;
    sample.vertical_deg[eye] *= setup.rig.eyes[eye].flip_vertical ? -deg_per_px.y : deg_per_px.y;
  }
  return sample;
}

void check_screen(const Recording& recording, const Setup& setup, const fs::path& file) {
  const glm::dvec2 size = recording.screen_px.value_or(glm::dvec2(0));
  const auto matches = [&](int width, int height) {
    return std::abs(size.x - width) <= 1 && std::abs(size.y - height) <= 1;
  };
  if (size == glm::dvec2(0) || matches(setup.rig.resolution_px.x, setup.rig.resolution_px.y) ||
      matches(setup.viewing.width_px, setup.viewing.height_px)) {
    return;
  }
  refuse(
      "{} gives gaze on a screen of {} x {} pixels, and the session's rig has {} x {}, so the angles would "
      "be wrong; convert it with HREF samples",
      file.string(), size.x, size.y, setup.rig.resolution_px.x, setup.rig.resolution_px.y);
}

}  // namespace

bool is_recording(const fs::path& file) {
  std::string start(4000, '\0');
  std::ifstream(file).read(start.data(), std::ssize(start));
  start = column_key(start);
  return is_asc(file) || start.find("gaze_timestamp") != std::string::npos ||
         start.find("optical_axis_left") != std::string::npos;
}

Imported import_gaze(const fs::path& file, const fs::path& messages, const fs::path& database) {
  const Recording recording = read_recording(file, messages);
  // For each sitting, the tracker's time at each marked moment of ours.
  std::map<std::pair<std::string, std::size_t>, std::map<Microseconds, Microseconds>> clocks;
  for (const Event& message : recording.messages) {
    if (const auto marker = Marker::find_in(message.detail)) {
      clocks[{marker->session, marker->sitting}][marker->time_us] = message.time_us;
    }
  }
  const auto is_binocular = [](const GazeSample& sample) { return !std::isnan(sample.vergence_deg()); };
  const std::string summary =
      fmt::format("{} has {} samples, {} of them with both eyes", file.string(), recording.samples.size(),
                  std::ranges::count_if(recording.samples, is_binocular));
  if (std::ranges::none_of(recording.samples, is_binocular)) refuse("{}, so it holds no vergence", summary);
  if (clocks.empty()) {
    refuse("{}, but no PANUM marker to tie it to trials; the rig's [tracker] program must write them",
           summary);
  }

  std::ignore = Database(database);  // refuses a missing file, which a Store would make
  Store store(database, Store::Commits::at_the_end);
  Imported imported;
  for (const Session& session : read_sessions(store)) {
    const auto first = clocks.lower_bound({session.id, 0});
    if (first == clocks.end() || first->first.first != session.id) continue;
    ++imported.sessions;
    const Study study = StoredStudies(store).of(session);
    check_screen(recording, study.setup(), file);
    std::vector<Result> results;
    for_each_result(store, session.id,
                    [&](Result& result) { return results.push_back(std::move(result)), true; });
    for (const Result& result : results) {
      Outcome timeline = read_timeline(store, session.id, result.seq, phase_names(study.experiment()));
      const auto clock = clocks.find({session.id, result.sitting});
      if (clock == clocks.end() || timeline.frames.empty()) continue;
      if (!timeline.gaze.empty()) {
        ++imported.skipped;
        continue;
      }
      // The markers just before and after the trial take out any drift between the clocks.
      const auto after = clock->second.upper_bound(timeline.frames.front().shown_us);
      if (after == clock->second.begin() || after == clock->second.end()) {
        ++imported.uncovered;
        continue;
      }
      const auto [ours_from, its_from] = *std::prev(after);
      const auto [ours_to, its_to] = *after;
      const double rate = static_cast<double>(ours_to - ours_from) / static_cast<double>(its_to - its_from);
      if (std::abs(ours_to - ours_from - (its_to - its_from)) > 50'000 + (ours_to - ours_from) / 100 ||
          !(rate > 0) || std::isinf(rate)) {
        refuse("{}: the markers round attempt {} are {} ms apart, and were sent {} ms apart", file.string(),
               result.seq, (its_to - its_from) / 1000, (ours_to - ours_from) / 1000);
      }
      for (auto at =
               std::ranges::lower_bound(recording.samples, its_from - gaze_lead_us, {}, &GazeSample::time_us);
           at != recording.samples.end() && at->time_us <= its_to; ++at) {
        GazeSample sample = recording.screen_px ? in_degrees(*at, study.setup()) : *at;
        sample.time_us = ours_from + std::llround(static_cast<double>(at->time_us - its_from) * rate);
        if (timeline.gaze.empty() || sample.time_us > timeline.gaze.back().time_us) {
          timeline.gaze.push_back(sample);
        }
      }
      if (timeline.gaze.empty()) {
        ++imported.uncovered;
        continue;
      }
      store.attach_gaze(session.id, result.seq, timeline.gaze,
                        measure_gaze(study.experiment().measures,
                                     values_of(Json::parse(result.trial.factors)), timeline, false));
      ++imported.trials;
    }
  }
  if (imported.sessions == 0) {
    refuse("the markers in {} are from session {}, which is not in {}", file.string(),
           clocks.begin()->first.first, database.string());
  }
  store.commit();
  return imported;
}

}  // namespace panum
