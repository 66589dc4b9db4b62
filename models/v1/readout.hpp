// Complex cells, their normalisation, and the weights that turn them into vergence commands.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "models/v1/gabor.hpp"

namespace panum {

struct Normalisation {
  bool monocular = true;
  bool binocular = true;
  double semisaturation = 1e-4;  // in units of contrast
  double other_eye_weight = 0;
};

/// Mirror-image orientations share a weight, which leaves four free ones for each axis.
struct Tied {
  std::array<double, 4> horizontal{}, vertical{};
};

/// The sine-weighted sums of the 8 x 7 complex cells, combined over mirror orientations.
Tied odd_responses(const Moments& moments, const Normalisation& normalisation);

struct ScaleWeights {
  int scale = 1;
  Tied weights;

  [[nodiscard]] Vergence command(const Tied& responses) const;
};
using Readout = std::vector<ScaleWeights>;

/// `scale` is "1", "2", "4", "8" or "multi".
Readout default_readout(const std::string& scale);

struct TrainingSample {
  Vergence disparity;
  std::vector<Tied> responses;  // one for each scale
};

/// Ridge regression on to the disparity clipped to `clip`, rescaled so that `probes`, which each hold a small
/// disparity on one axis, command that disparity on average.
Readout learn_readout(std::span<const int> scales, std::span<const TrainingSample> samples,
                      std::span<const TrainingSample> probes, Vergence clip, double penalty);

std::string readout_to_toml(const Readout& readout);
Readout readout_from_toml(std::string_view text, const std::string& file_name);

}  // namespace panum
