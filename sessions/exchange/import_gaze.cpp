#include "sessions/exchange/import_gaze.hpp"

#include "engine/devices/marker.hpp"
#include "sessions/exchange/recordings.hpp"
#include "sessions/store/queries.hpp"
#include "sessions/store/store.hpp"
#include "sessions/store/stored_studies.hpp"
#include "stimuli/base/io/files.hpp"
#include "stimuli/base/json.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

namespace fs = std::filesystem;

bool is_asc(const fs::path& file) {
  const std::string name = lower_case(file.filename().string());
  return name.ends_with(".asc") || name.ends_with(".asc.gz") || name.ends_with(".edf") ||
         file_starts_with(file, "** CONVERTED FROM");
}

// As the participant saw it.
GazeSample in_degrees(GazeSample sample, const Recording& recording, const Apparatus& apparatus) {
  const glm::dvec2 deg_per_unit =
      recording.screen_px ? 1.0 / (apparatus.viewing.px_from_deg({1, -1}) - apparatus.viewing.centre_px())
                          : glm::dvec2(1);
  for (const Eye eye : both_eyes) {
    const RigEye& optics = apparatus.rig.eyes[eye];
    sample.horizontal_deg[eye] *=
        recording.follows_screen && optics.flip_horizontal ? -deg_per_unit.x : deg_per_unit.x;
    sample.vertical_deg[eye] *=
        recording.follows_screen && optics.flip_vertical ? -deg_per_unit.y : deg_per_unit.y;
  }
  sample.lose_impossible_angles();
  return sample;
}

void check_screen(const Recording& recording, const Apparatus& apparatus, const fs::path& file) {
  const glm::dvec2 size = recording.screen_px.value_or(glm::dvec2(0));
  const auto matches = [&](int width, int height) {
    return std::abs(size.x - width) <= 1 && std::abs(size.y - height) <= 1;
  };
  if (size == glm::dvec2(0) || matches(apparatus.rig.resolution_px.x, apparatus.rig.resolution_px.y) ||
      matches(apparatus.viewing.width_px, apparatus.viewing.height_px)) {
    return;
  }
  refuse(
      "{} gives gaze on a screen of {} x {} pixels, and the session's rig has {} x {}, so the angles would "
      "be wrong; convert it with HREF samples",
      file.string(), size.x, size.y, apparatus.rig.resolution_px.x, apparatus.rig.resolution_px.y);
}

bool is_binocular(const GazeSample& sample) { return !std::isnan(sample.vergence_deg()); }

// Drops the samples with a lost eye that lie in too short a gap between good ones to be a blink.
void drop_stray_rows(std::vector<GazeSample>& samples) {
  std::vector<GazeSample> kept;
  for (auto first = samples.begin(); first != samples.end();) {
    const auto next_good = std::find_if(first, samples.end(), is_binocular);
    const Microseconds from_us = kept.empty() ? first->time_us : kept.back().time_us;
    const Microseconds to_us = next_good == samples.end() ? samples.back().time_us : next_good->time_us;
    if (static_cast<double>(to_us - from_us) > 1000 * longest_gap_ms) {
      kept.insert(kept.end(), first, next_good);
    }
    if (next_good == samples.end()) break;
    kept.push_back(*next_good);
    first = next_good + 1;
  }
  samples = std::move(kept);
}

bool is_same_sample(const GazeSample& a, const GazeSample& b) {
  const auto same = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  return a.time_us == b.time_us && std::ranges::equal(a.horizontal_deg, b.horizontal_deg, same) &&
         std::ranges::equal(a.vertical_deg, b.vertical_deg, same);
}

// For each sitting, the tracker's time at each marked moment of ours.
using Clocks = std::map<std::pair<std::string, std::size_t>, std::map<Microseconds, Microseconds>>;

Clocks clocks_in(const Recording& recording) {
  Clocks clocks;
  for (const Event& message : recording.messages) {
    const auto marker = Marker::find_in(message.detail);
    if (!marker) continue;
    auto& clock = clocks[{marker->session, marker->sitting}];
    // A last line that lost its last digits seems to come from far earlier.
    const bool is_cut = &message == &recording.messages.back() && !clock.empty() &&
                        marker->time_us < clock.rbegin()->first && message.time_us > clock.rbegin()->second;
    if (!is_cut) clock[marker->time_us] = message.time_us;
  }
  return clocks;
}

// One trial's stretch of the recording. The markers just before and after it take out any drift between the
// clocks.
struct Stretch {
  std::string session;
  const Study* study;
  std::size_t seq;
  std::string factors;
  Microseconds ours_from_us, ours_to_us, its_from_us, its_to_us;
  std::vector<GazeSample> samples;
  bool is_done = false;
};

class GazeImport {
 public:
  GazeImport(const Recording& recording, fs::path file, const fs::path& database, bool supersede_live)
      : recording_(recording),
        file_(std::move(file)),
        store_(database, Store::Commits::at_the_end),
        supersede_live_(supersede_live) {}

  void find_trials(const Clocks& clocks) {
    for (const Session& session : read_sessions(store_)) {
      const auto first = clocks.lower_bound({session.id, 0});
      if (first == clocks.end() || first->first.first != session.id) continue;
      ++done_.sessions;
      const Study& study = studies_.emplace_back(StoredStudies(store_).of(session));
      check_screen(recording_, study.apparatus(), file_);
      for_each_result(store_, session.id, [&](const Result& result) {
        const auto clock = clocks.find({session.id, result.sitting});
        if (clock != clocks.end()) add_stretch(session, study, result, clock->second);
        return true;
      });
    }
    if (done_.sessions == 0) {
      refuse("the markers in {} are from session {}, which is not in {}", file_.string(),
             clocks.begin()->first.first, store_.path().string());
    }
    std::ranges::sort(stretches_, {}, &Stretch::its_to_us);
  }

  void take(const GazeSample& sample) {
    // Long enough for any tracker's two eyes to be written out of turn.
    constexpr Microseconds disorder_us = 10'000'000;
    auto stretch = std::ranges::lower_bound(stretches_, sample.time_us, {}, &Stretch::its_to_us);
    for (; stretch != stretches_.end() && stretch->its_from_us - gaze_lead_us <= sample.time_us; ++stretch) {
      if (stretch->is_done) refuse("the samples are not in order of time; sort them, or split the file");
      if (stretch->samples.empty()) filling_.push_back(&*stretch);
      stretch->samples.push_back(sample);
    }
    while (!filling_.empty() && filling_.front()->its_to_us + disorder_us < sample.time_us) {
      attach(*filling_.front());
      filling_.pop_front();
    }
  }

  Imported finish() {
    for (Stretch& stretch : stretches_) {
      if (!stretch.is_done) attach(stretch);
    }
    store_.commit();
    done_.notes = recording_.notes;
    if (kept_live_) done_.notes.emplace_back("live gaze is left as it is, unless you add --supersede");
    return done_;
  }

 private:
  void add_stretch(const Session& session, const Study& study, const Result& result,
                   const std::map<Microseconds, Microseconds>& clock) {
    auto first_flip = store_.query("SELECT shown_us FROM frame WHERE session = ? AND seq = ? AND n = 0",
                                   session.id, result.seq);
    if (!first_flip.executeStep()) return;
    const auto after = clock.upper_bound(first_flip.getColumn(0).getInt64());
    if (after == clock.begin() || after == clock.end()) {
      ++done_.uncovered;
      return;
    }
    const auto [ours_from, its_from] = *std::prev(after);
    const auto [ours_to, its_to] = *after;
    if (its_to <= its_from ||
        std::abs(ours_to - ours_from - (its_to - its_from)) > 50'000 + (ours_to - ours_from) / 100) {
      refuse("{}: the markers round attempt {} are {} ms apart, and were sent {} ms apart", file_.string(),
             result.seq, (its_to - its_from) / 1000, (ours_to - ours_from) / 1000);
    }
    stretches_.push_back(
        {session.id, &study, result.seq, result.trial.factors, ours_from, ours_to, its_from, its_to});
  }

  // On the sitting's clock, in order, and with one sample for each time.
  [[nodiscard]] std::vector<GazeSample> take_gaze(Stretch& stretch) const {
    const double rate = static_cast<double>(stretch.ours_to_us - stretch.ours_from_us) /
                        static_cast<double>(stretch.its_to_us - stretch.its_from_us);
    std::vector<GazeSample> gaze = std::exchange(stretch.samples, {});
    for (GazeSample& sample : gaze) {
      sample = in_degrees(sample, recording_, stretch.study->apparatus());
      sample.time_us = stretch.ours_from_us +
                       std::llround(static_cast<double>(sample.time_us - stretch.its_from_us) * rate);
    }
    std::ranges::stable_sort(gaze, {},
                             [](const GazeSample& s) { return std::pair(s.time_us, !is_binocular(s)); });
    const auto coincide = [](const GazeSample& a, const GazeSample& b) { return a.time_us == b.time_us; };
    gaze.erase(std::unique(gaze.begin(), gaze.end(), coincide), gaze.end());
    if (recording_.has_stray_rows) drop_stray_rows(gaze);
    return gaze;
  }

  void attach(Stretch& stretch) {
    stretch.is_done = true;
    const Experiment& experiment = stretch.study->experiment();
    Outcome timeline = read_timeline(store_, stretch.session, stretch.seq, experiment.phase_names());
    const std::vector<GazeSample> earlier = std::exchange(timeline.gaze, take_gaze(stretch));
    const bool was_imported =
        store_.count("SELECT count(*) FROM amendment WHERE session = ? AND seq = ? AND kind LIKE 'gaze%'",
                     stretch.session, stretch.seq) > 0;
    const bool keeps_live = !earlier.empty() && !was_imported && !supersede_live_;
    kept_live_ = kept_live_ || keeps_live;
    if (timeline.gaze.empty() && earlier.empty()) {
      ++done_.uncovered;
    } else if (timeline.gaze.empty() || keeps_live ||
               std::ranges::equal(earlier, timeline.gaze, is_same_sample)) {
      ++done_.skipped;
    } else {
      const Values measures =
          measure_gaze(experiment.measures, values_of(Json::parse(stretch.factors)), timeline, false);
      store_.attach_gaze(
          stretch.session, stretch.seq, timeline.gaze, measures,
          earlier.empty() ? std::vector<std::string>() : gaze_measure_names(experiment.measures));
      ++done_.trials;
      done_.superseded += earlier.empty() ? 0U : 1U;
    }
  }

  const Recording& recording_;
  fs::path file_;
  Store store_;
  bool supersede_live_, kept_live_ = false;
  std::deque<Study> studies_;
  std::vector<Stretch> stretches_;
  std::deque<Stretch*> filling_;
  Imported done_;
};

}  // namespace

bool is_recording(const fs::path& file) {
  if (is_asc(file)) return true;
  try {
    LineReader lines(file);
    while (const auto line = lines.number() < 30 ? lines.next() : std::nullopt) {
      const std::string names = column_key(*line);
      if (names.find("gaze_timestamp") != std::string::npos ||
          names.find("optical_axis_left") != std::string::npos) {
        return true;
      }
    }
  } catch (const InputError&) {
    return false;  // a workbook, or something that the reader of tables will explain
  }
  return false;
}

Imported import_gaze(const fs::path& file, const fs::path& messages, const fs::path& database,
                     bool supersede_live) {
  const Recording recording = is_asc(file) ? read_asc(file) : read_pupil(file, messages);
  const Clocks clocks = clocks_in(recording);
  std::optional<GazeImport> import;
  if (!clocks.empty()) {
    std::ignore = Database(database);  // refuses a missing file, which a Store would make
    import.emplace(recording, file, database, supersede_live).find_trials(clocks);
  }
  std::size_t samples = 0;
  std::size_t binocular = 0;
  recording.for_each_sample([&](const GazeSample& sample) {
    ++samples;
    binocular += is_binocular(sample) ? 1U : 0U;
    if (import) import->take(sample);
  });
  const std::string summary =
      fmt::format("{} has {} samples, {} of them with both eyes", file.string(), samples, binocular);
  if (binocular == 0) refuse("{}, so it holds no vergence", summary);
  if (!import) {
    refuse(
        "{}, but no PANUM marker to tie it to trials; the rig's [tracker] program must write them. For an "
        "EyeLink file from another program, give --onset and --window-ms",
        summary);
  }
  return import->finish();
}

}  // namespace panum
