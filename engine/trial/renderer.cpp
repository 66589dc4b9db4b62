#include "engine/trial/renderer.hpp"

#include <tbb/parallel_invoke.h>

#include "stimuli/raster/rasteriser.hpp"

namespace panum {

Renderer::Renderer(const Presentation& shown, const Apparatus& apparatus)
    : shown_(shown), apparatus_(apparatus), lifetimes_(shown.phases.size()) {
  for (std::size_t phase = 0; phase < lifetimes_.size(); ++phase) {
    for (const Layer& layer : shown.phases[phase].layers) {
      const int lifetime = layer.frames_per_picture();
      if (lifetime > 0) lifetimes_[phase].push_back(lifetime);
    }
  }
}

int Renderer::frames(std::size_t phase) const {
  return static_cast<int>(
      std::lround(shown_.phases[phase].duration_ms.value_or(0) * apparatus_.rig.frame_hz() / 1000));
}

int Renderer::model_frames(std::size_t phase) const {
  const Phase& it = shown_.phases[phase];
  if (it.duration_ms || !it.until_key.empty() || it.uses(setting_name)) return frames(phase);
  return static_cast<int>(std::lround(apparatus_.rig.frame_hz()));
}

int Renderer::model_onset(std::size_t phase) const {
  int onset = 0;
  for (std::size_t earlier = 0; earlier < phase; ++earlier) onset += model_frames(earlier);
  return onset;
}

bool Renderer::starts_picture(const Moment& moment) const {
  return moment.frame == 0 || std::ranges::any_of(lifetimes_[moment.phase],
                                                  [&](int lifetime) { return moment.frame % lifetime == 0; });
}

std::optional<Parameters> Renderer::values_at(const Layer& layer, const Moment& moment) const {
  const bool needs_settings =
      layer.is_outdated(*apparatus_.assets) && layer.type->revision->earlier_settings != nullptr;
  if (layer.live.empty() && !needs_settings) return std::nullopt;
  Parameters values = layer.at(time_s(moment.frame), moment.setting);
  if (!needs_settings) return values;
  const LayerInput input{layer, values, apparatus_.viewing, shown_.background, 0, *apparatus_.assets};
  for (const auto& [name, value] : layer.type->revision->earlier_settings(input)) values.set(name, value);
  return values;
}

void Renderer::require_drawable(std::size_t phase) const {
  for (const Layer& layer : shown_.phases[phase].layers) {
    if (!layer.is_outdated(*apparatus_.assets) || layer.type->revision->earlier_settings != nullptr) continue;
    refuse("the {} layer cannot be drawn again as it was shown, because its version {} had a fault: {}",
           layer.type->name, layer.version, layer.type->revision->fault);
  }
}

void Renderer::draw(const Moment& moment, StereoImage& images) const {
  require_drawable(moment.phase);
  PerEye<std::vector<Mark>> marks;
  for_each_layer(moment, [&](const LayerType& type, const LayerInput& input) {
    const Placement placement = type.place(input);
    PerEye<Paint> paint = type.paint(input, placement);
    for (const Eye eye : both_eyes) {
      if (is_shown_to(input.values, eye)) {
        marks[eye].push_back({placement.apertures[eye], std::move(paint[eye])});
      }
    }
  });
  const auto draw_eye = [&](Eye eye) {
    images[eye].width = apparatus_.viewing.width_px;
    images[eye].height = apparatus_.viewing.height_px;
    images[eye].background = static_cast<float>(shown_.background);
    rasterise(marks[eye], images[eye]);
  };
  tbb::parallel_invoke([&] { draw_eye(left_eye); }, [&] { draw_eye(right_eye); });
}

std::shared_ptr<const StereoImage> Renderer::seen(const Moment& moment) {
  constexpr std::size_t budget_pixels = 50'000'000;
  const std::tuple key(moment.phase, moment.frame, moment.setting);
  if (const auto found = kept_.find(key); found != kept_.end()) return found->second;
  auto images = std::make_shared<StereoImage>();
  draw(moment, *images);
  apparatus_.rig.apply_crosstalk(*images);
  kept_pixels_ += (*images)[left_eye].pixels.size() + (*images)[right_eye].pixels.size();
  if (kept_pixels_ < budget_pixels) kept_.emplace(key, images);
  return images;
}

std::size_t main_phase(const Presentation& shown) {
  const auto interest = [](const Phase& phase) {
    const bool stimulus = std::ranges::any_of(
        phase.layers, [](const Layer& layer) { return layer.type->kind != LayerKind::fixation_mark; });
    return std::tuple(phase.until_key.empty() && stimulus, !phase.layers.empty(),
                      phase.duration_ms.value_or(0));
  };
  return static_cast<std::size_t>(std::ranges::max_element(shown.phases, {}, interest) -
                                  shown.phases.begin());
}

}  // namespace panum
