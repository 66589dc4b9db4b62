#pragma once

#include <filesystem>

#include "paradigms/procedures/schedule.hpp"
#include "sessions/core/study.hpp"

namespace panum {

/// Both eyes side by side, the left first, cropped to what is drawn.
std::string stereo_pair_png(const Channels& channels);

struct PreviewRequest {
  /// From 1.
  std::size_t trial = 1;
  /// By default the main one.
  std::string phase;
  int frame = 0;
  std::string prefix;
  bool overwrite = false;
  /// A film of the whole trial, in place of the four files or as well.
  std::string video;
  bool anaglyph = false;
};

struct Preview {
  TrialRecord trial;
  std::string phase;
  std::vector<std::string> files;
};

/// From 1, in the order of `simulate` with this seed.
ScheduledTrial trial_numbered(const Study& study, Seed seed, std::size_t wanted);

/// Writes PREFIX_left and PREFIX_right, each as an sRGB PNG and as float32 linear light in a NumPy file: the
/// very pixels that a model is given. The order is that of `simulate` with this seed.
Preview preview_experiment(const Study& study, Seed seed, const PreviewRequest& request);
/// `observer` is a session's id or its observer; by default the first session.
Preview preview_stored(const std::filesystem::path& file, const std::string& observer,
                       const PreviewRequest& request);

Json to_json(const Preview& preview);

}  // namespace panum
