#pragma once

#include <string>
#include <vector>

#include "stimuli/base/assets.hpp"
#include "stimuli/base/parameters.hpp"
#include "stimuli/base/random.hpp"
#include "stimuli/marks.hpp"
#include "stimuli/viewing.hpp"

namespace panum {

/// Everything that a layer's pixels depend on.
struct LayerInput {
  const Parameters& values;
  const Viewing& viewing;
  double background;
  Seed seed;
  const Assets& assets;
  /// Since the onset of its phase.
  int frame = 0;
  double time_s = 0;
};

/// Where a layer falls and what it asks of the display and the eyes. Cheap, so that every trial can be
/// checked.
struct Placement {
  PerEye<Aperture> apertures;
  /// The vergence needed to fuse it, relative to the screen.
  double demand_deg = 0;
  /// Above 1 the display would clip.
  double peak_luminance = 0;
};

/// How far from the screen's own vergence people can be asked to fuse a layer.
struct FusionLimits {
  double warn_deg, refuse_deg;
  double nearest_cm = 0;  // for a layer with a distance_cm
};

struct LayerType {
  std::string name;
  /// Raise it with any change to the pixels or to a default, so that older trials are not replayed
  /// differently.
  int version;
  std::string summary;
  ParameterTable parameters;
  FusionLimits fusion;
  Placement (*place)(const LayerInput&);
  PerEye<Paint> (*paint)(const LayerInput&, const Placement&);
};

const std::vector<LayerType>& layer_types();

/// Whether the layer's `eye` setting includes this eye.
bool is_shown_to(const Parameters& values, Eye eye);
/// For how many frames a layer with these values keeps each picture; 0 if it is still.
int frames_per_picture(const Parameters& values);

}  // namespace panum
