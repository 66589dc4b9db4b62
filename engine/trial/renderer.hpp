#pragma once

#include <map>
#include <memory>

#include "engine/rig/apparatus.hpp"
#include "engine/rig/rig.hpp"
#include "engine/trial/trial.hpp"

namespace panum {

/// A point in a trial. `setting` matters only in adjustment tasks.
struct Moment {
  std::size_t phase = 0;
  int frame = 0;
  double setting = 0;
};

/// One presentation on one setup. It turns durations into whole frames and layers into pixels, once, for
/// people and models alike.
class Renderer {
 public:
  Renderer(const Presentation& shown, const Apparatus& apparatus);

  [[nodiscard]] const Presentation& shown() const { return shown_; }
  [[nodiscard]] const Apparatus& apparatus() const { return apparatus_; }

  /// 0 for a phase that waits.
  [[nodiscard]] int frames(std::size_t phase) const;
  /// For a model, a phase that waits for a key or shows a setting takes no time until the model adjusts
  /// it, and one that waits for the response takes a second.
  [[nodiscard]] int model_frames(std::size_t phase) const;
  /// The frames before a phase, for a model.
  [[nodiscard]] int model_onset(std::size_t phase) const;
  [[nodiscard]] double time_s(int frame) const { return frame / apparatus_.rig.frame_hz(); }
  [[nodiscard]] bool moves(std::size_t phase) const { return !lifetimes_[phase].empty(); }
  [[nodiscard]] bool starts_picture(const Moment& moment) const;

  /// Calls visit(type, input) for each visible layer, from the back.
  template <class Visit>
  void for_each_layer(const Moment& moment, Visit visit) const {
    const Phase& phase = shown_.phases[moment.phase];
    for (std::size_t i = 0; i < phase.layers.size(); ++i) {
      const Layer& layer = phase.layers[i];
      const std::optional<Parameters> worked_out = values_at(layer, moment);
      const Parameters& values = worked_out ? *worked_out : layer.values;
      if (!values.flag("visible")) continue;
      visit(*layer.type, LayerInput{layer, values, apparatus_.viewing, shown_.background,
                                    derive_seed(shown_.seed, phase.name, i), *apparatus_.assets, moment.frame,
                                    time_s(moment.frame)});
    }
  }

  /// Refuses a stored phase whose pixels came from a fault that has since been mended.
  void require_drawable(std::size_t phase) const;
  /// What each eye should get. Safe to call from several threads.
  void draw(const Moment& moment, StereoImage& images) const;
  /// What each eye does get, with residual crosstalk. Kept for the next observer, within a memory budget.
  std::shared_ptr<const StereoImage> seen(const Moment& moment);

 private:
  /// Nothing if they are the layer's own.
  [[nodiscard]] std::optional<Parameters> values_at(const Layer& layer, const Moment& moment) const;

  const Presentation& shown_;
  const Apparatus& apparatus_;
  std::vector<std::vector<int>> lifetimes_;  // for each phase, the frames per picture of its moving layers
  std::map<std::tuple<std::size_t, int, double>, std::shared_ptr<const StereoImage>> kept_;
  std::size_t kept_pixels_ = 0;
};

/// The phase that best stands for a trial in a picture: the longest that shows anything, other than a
/// fixation mark.
std::size_t main_phase(const Presentation& shown);

}  // namespace panum
