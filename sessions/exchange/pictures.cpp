#include "sessions/exchange/pictures.hpp"

#include "sessions/exchange/film.hpp"
#include "sessions/store/queries.hpp"
#include "sessions/store/stored_studies.hpp"
#include "stimuli/base/io/files.hpp"
#include "stimuli/base/io/png.hpp"
#include "stimuli/base/io/video.hpp"

namespace panum {
namespace {

std::string npy_of(const std::vector<float>& light, const EyeImage& image) {
  constexpr std::size_t header_length = 118;  // the data then start at byte 128
  const std::string header =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}{}), }}", image.height,
                  image.width, light.size() > image.screen().area() ? ", 3" : "");
  return (std::string("\x93NUMPY\1\0\x76\0", 10) + fmt::format("{:{}}\n", header, header_length - 1))
      .append(reinterpret_cast<const char*>(light.data()), light.size() * sizeof(float));
}

void write_film(const Trial& trial, const Apparatus& apparatus, const PreviewRequest& request) {
  const Pairing pairing = request.anaglyph ? Pairing::anaglyph : Pairing::side_by_side;
  Film film(trial, apparatus);
  VideoFile file(request.video, film.size_px(pairing), apparatus.rig.frame_hz(), request.overwrite);
  for (int frame = 0; frame < film.frames(); ++frame) file.add(film.picture(frame, pairing));
  file.finish();
}

Preview write_preview(const ScheduledTrial& scheduled, const Apparatus& apparatus,
                      const PreviewRequest& request) {
  const Presentation& shown = scheduled.trial.shown;
  const std::size_t phase =
      request.phase.empty()
          ? main_phase(shown)
          : static_cast<std::size_t>(&find_named(shown.phases, request.phase, "phase") - shown.phases.data());
  Renderer renderer(shown, apparatus);
  if (request.frame < 0 ||
      (shown.phases[phase].duration_ms && request.frame >= std::max(1, renderer.frames(phase)))) {
    refuse("--frame counts from 0, and phase \"{}\" has {} frames", shown.phases[phase].name,
           renderer.frames(phase));
  }
  const auto channels = renderer.seen_channels({phase, request.frame, scheduled.trial.task.first_setting()});
  if (request.prefix.empty() && request.video.empty()) {
    refuse("give --out for pictures, or --video for a film");
  }
  std::map<std::string, std::string> files;
  for (const Eye eye : both_eyes) {
    if (request.prefix.empty()) break;
    const EyeImage& image = channels->front()[eye];
    const std::vector<float> light = interleaved(*channels, eye, image.screen());
    files[fmt::format("{}_{}.png", request.prefix, eye_name(eye))] =
        encode_png({image.width, image.height}, srgb_levels(light));
    files[fmt::format("{}_{}.npy", request.prefix, eye_name(eye))] = npy_of(light, image);
  }
  const auto is_there = [](const auto& file) {
    return file_starts_with(file.first, file.second) &&
           std::filesystem::file_size(file.first) == file.second.size();
  };
  std::vector<std::string> names = names_of(files);
  std::erase_if(files, is_there);
  for (const auto& [name, bytes] : files) require_new(name, request.overwrite);
  if (!request.video.empty()) {
    write_film(scheduled.trial, apparatus, request);
    names.push_back(request.video);
  }
  for (const auto& [name, bytes] : files) write_file(name, bytes);
  return {scheduled.record, shown.phases[phase].name, names};
}

}  // namespace

std::string stereo_pair_png(const Channels& channels) {
  const StereoImage& images = channels.front();
  const auto depth = std::ssize(channels);
  constexpr int gap = 12;
  const Rect screen = images[left_eye].screen();
  const Rect drawn = images[left_eye].patch.with(images[right_eye].patch);
  const Rect area = drawn.empty() ? screen : drawn.grown(40).within(screen);
  const Rect pair{0, 0, 2 * area.width() + gap, area.height()};
  std::vector<std::uint8_t> levels(pair.area() * channels.size(), 255);
  for (const Eye eye : both_eyes) {
    const std::vector<std::uint8_t> own = srgb_levels(interleaved(channels, eye, area));
    for (int y = 0; y < area.height(); ++y) {
      std::copy_n(own.begin() + depth * area.index(area.x0, area.y0 + y), depth * area.width(),
                  levels.begin() + depth * pair.index(eye == left_eye ? 0 : area.width() + gap, y));
    }
  }
  return encode_png({pair.width(), pair.height()}, levels);
}

ScheduledTrial trial_numbered(const Study& study, Seed seed, std::size_t wanted) {
  Schedule schedule(study.experiment(), Ordering::simulated(seed));
  std::size_t number = 1;
  // An adaptive track stays at its first level.
  for (; const auto scheduled = schedule.next(); schedule.record({.fate = Fate::timeout}), ++number) {
    if (number == wanted) return *scheduled;
  }
  refuse("--trial {} is not among {}'s trials, which count from 1 to {}", wanted, study.experiment().name,
         number - 1);
}

Preview preview_experiment(const Study& study, Seed seed, const PreviewRequest& request) {
  return write_preview(trial_numbered(study, seed, request.trial), study.apparatus(), request);
}

Preview preview_stored(const std::filesystem::path& file, const std::string& observer,
                       const PreviewRequest& request) {
  const Database database(file);
  for (const Session& session : read_sessions(database)) {
    if (!observer.empty() && observer != session.observer && observer != session.id) continue;
    std::optional<ScheduledTrial> scheduled;
    for_each_result(
        database, session.id,
        [&](const Result& result) {
          scheduled = result.scheduled();
          return false;
        },
        request.trial - 1);
    if (!scheduled || request.trial == 0) {
      refuse("--trial {} is not among {}'s attempts, which count from 1 to {}", request.trial,
             session.observer, count_attempts(database, session.id));
    }
    return write_preview(*scheduled, StoredStudies(database).of(session).apparatus(), request);
  }
  refuse("{} has no session or observer \"{}\"", file.string(), observer);
}

Json to_json(const Preview& preview) {
  return {{"trial_id", preview.trial.id},
          {"phase", preview.phase},
          {"factors", Json::parse(preview.trial.factors)},
          {"files", preview.files}};
}

}  // namespace panum
