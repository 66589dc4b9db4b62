// Text goes through the rasteriser like any other layer, so it has the same pixels with or without a display.
#include <glm/common.hpp>
#include <memory>

#include "stimuli/layers/common.hpp"
#include "stimuli/layers/typesetting.hpp"

namespace panum {
namespace {

constexpr double line_spacing = 1.35;  // in ems, as are all lengths in Layout

struct Layout {
  /// From the centre of the text.
  std::vector<Glyph> glyphs;
  glm::dvec2 size{};
};

Layout lay_out(const LayerInput& input) {
  const Parameters& values = input.values;
  const double screen_deg = input.viewing.width_px / input.viewing.px_per_deg();
  const double room = values.number_or("wrap_deg", 0.85 * screen_deg) / values.number("size_deg");
  const AssetPointer font = values.has("font") ? input.assets.get(values.text("font")) : nullptr;
  const std::vector<TextLine> lines = typeset(values.text("text"), font, room);
  Layout layout;
  layout.size.y = line_spacing * static_cast<double>(lines.size());
  double baseline = 1 - layout.size.y / 2;
  for (const TextLine& line : lines) {
    layout.size.x = std::max(layout.size.x, line.width);
    for (Glyph glyph : line.glyphs) {
      glyph.at += glm::dvec2(-line.width / 2, baseline);
      layout.glyphs.push_back(glyph);
    }
    baseline += line_spacing;
  }
  if (!font && !needs_shaping(values.text("text"))) return layout;
  // Stacked marks and other fonts' flourishes may reach outside their lines.
  for (const Glyph& glyph : layout.glyphs) {
    for (const glm::dvec2& corner : glyph.font->ink_box(glyph)) {
      layout.size = glm::max(layout.size, 2.0 * glm::abs(corner));
    }
  }
  return layout;
}

Placement place_text(const LayerInput& input) {
  return place_flat_shapes(input, lay_out(input).size * input.values.number("size_deg"));
}

PerEye<Paint> paint_text(const LayerInput& input, const Placement& placement) {
  const Layout layout = lay_out(input);
  const double em_px = input.values.number("size_deg") * input.viewing.px_per_deg();
  const auto inked = [&](const Aperture& aperture) {
    EyeImage ink{.patch = aperture.bounds().within(input.viewing.screen())};
    ink.pixels.resize(ink.patch.area());
    for (const Glyph& glyph : layout.glyphs) {
      // FreeType counts from pixel corners, half a pixel before our centres.
      glyph.font->draw(glyph.id, aperture.centre_px + 0.5 + glyph.at * em_px, em_px, ink);
    }
    return Bitmap{.area = ink.patch,
                  .opacities = std::make_shared<std::vector<float>>(std::move(ink.pixels)),
                  .luminance = static_cast<float>(input.values.number("luminance"))};
  };
  return {inked(placement.apertures[left_eye]), inked(placement.apertures[right_eye])};
}

bool is_shaped(const Layer& layer, const Assets& /*assets*/) {
  if (layer.has("font")) return true;
  const auto live = layer.live.find("text");
  return needs_shaping(live == layer.live.end() ? layer.values.text("text")
                                                : live->second.formula() + to_text(layer.constants));
}

}  // namespace

LayerType text_layer() {
  using P = Parameter;
  return {.name = "text",
          .version = 2,
          .summary = "Centred lines of text, in any script and direction.",
          .parameters =
              ParameterTable{
                  P::text("text", P::required, "what to show"),
                  P::file("font", P::unset,
                          "a TrueType or OpenType file; by default the experiment's, or DejaVu Sans")
                      .as_font(),
                  P::number("size_deg", 0.7, 0.05, 30, "height of the type"),
                  P::number("wrap_deg", P::unset, 0.1, 180, "longest line; by default 85% of the screen"),
              } +
              shape_parameters() + flat_parameters(),
          .fusion = flat_fusion,
          .place = place_text,
          .paint = paint_text,
          .facts = flat_facts,
          .revision = Revision{.affects = is_shaped,
                               .fault = "it drew every script from left to right, with no letters joined"},
          .example = [](double deg) { return Values{{"text", "Press Space"}, {"size_deg", deg / 7}}; }};
}

}  // namespace panum
