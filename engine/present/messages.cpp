#include "engine/present/messages.hpp"

#include "stimuli/base/text.hpp"
#include "stimuli/layers/layer_types.hpp"

namespace panum {

Layer text_on(const std::string& text, double background) {
  // Dim on black, to spare dark-adapted eyes.
  return make_layer("text", {{"text", text}, {"luminance", background < 0.1 ? background + 0.2 : 0.0}});
}

Presentation message_screen(const std::string& text, double background, const Apparatus& apparatus,
                            const std::string& font) {
  const Viewing& viewing = apparatus.viewing;
  Layer layer = text_on(text, background);
  if (!font.empty()) layer.values.set("font", font);
  // Lines of about sixty letters, and smaller if the text is long.
  double size_deg = std::min(viewing.width_px / 38.0, viewing.height_px / 24.0) / viewing.px_per_deg();
  for (int tries = 0; tries < 6; ++tries, size_deg *= 0.85) {
    layer.values.set("size_deg", std::clamp(size_deg, 0.05, 30.0));
    if (viewing.screen().contains(
            layer.type->place({layer, layer.values, viewing, background, 0, *apparatus.assets})
                .apertures[left_eye]
                .bounds())) {
      return {background, 0, {{"message", std::nullopt, "space", {layer}}}};
    }
  }
  refuse("this text does not fit the screen; split it into pages: \"{}...\"",
         as_utf8(text.substr(0, std::min<std::size_t>(text.find_first_of(" \n", 40), 90))));
}

}  // namespace panum
