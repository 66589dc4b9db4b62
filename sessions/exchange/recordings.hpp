// Eye trackers' own files.
#pragma once

#include <glm/vec2.hpp>

#include "engine/outcome.hpp"
#include "stimuli/base/table.hpp"

namespace panum {

struct Recording {
  /// On the tracker's clock, in order.
  std::vector<GazeSample> samples;
  std::vector<Event> messages;
  /// If set, the samples are pixels right and up from the centre of a screen of this size, and not yet
  /// degrees. Zero if the file does not give the size.
  std::optional<glm::dvec2> screen_px;
};

/// An EyeLink ASC file with GAZE or HREF samples. Each block may have its own eyes.
Recording read_asc(std::string_view text, const std::string& file_name);

/// Pupil Core's gaze_positions.csv and annotations.csv, or Neon's 3d_eye_states.csv and events.csv. Vergence
/// comes from each eye's own direction, never from the tracker's estimate of depth.
Recording read_pupil(const Table& gaze, const Table& messages);

}  // namespace panum
