#include <boost/polygon/voronoi.hpp>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "stimuli/base/kept.hpp"
#include "stimuli/layers/common.hpp"
#include "stimuli/layers/picture.hpp"
#include "stimuli/layers/scatter.hpp"
#include "stimuli/layers/surface_parts.hpp"
#include "stimuli/raster/rasteriser.hpp"
#include "stimuli/raster/surfaces.hpp"

namespace panum {
namespace {

constexpr double max_texels = 8192, max_elements = 1e6;

// Patterns are laid out in elements from the texture's centre, and have no end, so a change of size or shape
// moves none of them.
struct Pattern {
  glm::dvec2 centre_px, half_size;
  double px_per_element, half_mark_px;
  Rng rng;

  [[nodiscard]] glm::vec2 px(glm::dvec2 at) const {
    return centre_px + at * glm::dvec2(px_per_element, -px_per_element);
  }
  [[nodiscard]] Box line(glm::dvec2 from, glm::dvec2 to) const {
    const glm::vec2 middle = px((from + to) / 2.0);
    const glm::vec2 along = px(to) - px(from);
    const float length = std::max(glm::length(along), 1e-6F);
    return {{middle.x, middle.y, length / 2, static_cast<float>(half_mark_px), along.x / length,
             along.y / length, 1}};
  }
};

Paint dots(const Pattern& pattern) {
  const glm::dvec2 reach = pattern.half_size + pattern.half_mark_px / pattern.px_per_element;
  const auto points =
      scatter_endlessly({.low_deg = -reach, .high_deg = reach, .per_deg2 = 1, .shared = 1}, pattern.rng);
  // A soft edge adds a sixth of a square pixel to r^2, which would brighten a fine texture.
  const double wanted_px2 = square(pattern.half_mark_px);
  const double radius_px2 = std::max(1.0, wanted_px2 - 1.0 / 6);
  const auto ink = static_cast<float>(wanted_px2 / (radius_px2 + 1.0 / 6));
  std::vector<Disc> discs;
  for (const ScatteredPoint& point : points[left_eye]) {
    const glm::vec2 at = pattern.px(point.at_deg);
    discs.push_back({at.x, at.y, static_cast<float>(std::sqrt(radius_px2)), ink});
  }
  return discs;
}

Paint grid(const Pattern& pattern) {
  const glm::dvec2 reach = glm::ceil(pattern.half_size) + 1.0;
  std::vector<Box> lines;
  for (auto x = static_cast<int>(-reach.x); x <= reach.x; ++x) {
    lines.push_back(pattern.line({x, -reach.y}, {x, reach.y}));
  }
  for (auto y = static_cast<int>(-reach.y); y <= reach.y; ++y) {
    lines.push_back(pattern.line({-reach.x, y}, {reach.x, y}));
  }
  return lines;
}

// The cells about points that each stray from a square lattice.
Paint voronoi(const Pattern& pattern) {
  constexpr double stray = 0.4, steps_per_element = 4096;  // the diagram is built from whole numbers
  const glm::ivec2 reach(pattern.half_size + 3.0);
  std::vector<boost::polygon::point_data<int>> sites;
  for (int y = -reach.y; y <= reach.y; ++y) {
    for (int x = -reach.x; x <= reach.x; ++x) {
      Rng::Block bits{};
      pattern.rng.blocks(std::uint64_t{static_cast<std::uint32_t>(x)} << 32 | static_cast<std::uint32_t>(y),
                         {&bits, 1});
      const glm::dvec2 at =
          glm::dvec2(x, y) + stray * (2.0 * glm::dvec2(Rng::unit(bits[0]), Rng::unit(bits[1])) - 1.0);
      sites.emplace_back(static_cast<int>(at.x * steps_per_element),
                         static_cast<int>(at.y * steps_per_element));
    }
  }
  boost::polygon::voronoi_diagram<double> diagram;
  boost::polygon::construct_voronoi(sites.begin(), sites.end(), &diagram);
  const auto place = [&](const auto* vertex) {
    return glm::dvec2(vertex->x(), vertex->y()) / steps_per_element;
  };
  std::vector<Box> lines;
  for (const auto& edge : diagram.edges()) {
    if (edge.is_infinite() || &edge > edge.twin()) continue;
    // Those at the lattice's rim can be very long.
    if (glm::distance(place(edge.vertex0()), place(edge.vertex1())) > 3) continue;
    Box& line = lines.emplace_back(pattern.line(place(edge.vertex0()), place(edge.vertex1())));
    line.half_length += line.half_width / 2;  // fills the joints
  }
  return lines;
}

glm::ivec2 size_in_texels(const Sheet& sheet, double texel_mm) {
  return glm::max(glm::ceil(sheet.size_mm / texel_mm), 1.0);
}

Paint paint_of(const LayerInput& input, const Sheet& sheet, double texel_mm) {
  const Parameters& values = input.values;
  const glm::ivec2 size = size_in_texels(sheet, texel_mm);
  const std::string& texture = values.text("texture");
  if (texture == "picture") {
    return picture_of(*input.assets.get(values.text("file")), size, input.channel).bitmap;
  }
  const double element_mm = 10 * values.number("element_cm");
  const double mark_mm = 10 * values.number_or("mark_cm", element_mm / (texture == "dots" ? 30 : 100));
  const Pattern pattern{glm::dvec2(size - 1) / 2.0, sheet.size_mm / element_mm / 2.0, element_mm / texel_mm,
                        mark_mm / texel_mm / 2, pattern_rng(input)};
  return texture == "dots" ? dots(pattern) : (texture == "grid" ? grid(pattern) : voronoi(pattern));
}

}  // namespace

double texel_mm_for(const LayerInput& input, const Sheet& sheet) {
  const Parameters& values = input.values;
  if ((values.text("texture") == "picture") != values.has("file")) {
    refuse("texture = \"picture\" and file go together");
  }
  const double pixel_mm =
      input.viewing.pitch_mm.x * 10 * values.number("distance_cm") / input.viewing.distance_mm;
  // In steps, so that a surface that moves in depth seldom needs another.
  const double texel_mm = std::exp2(std::floor(4 * std::log2(pixel_mm)) / 4);
  if (const double texels = std::max(sheet.size_mm.x, sheet.size_mm.y) / texel_mm; texels > max_texels) {
    refuse("laid flat, the surface would be {:.0f} pixels across and the limit is {:.0f}; make it smaller",
           texels, max_texels);
  }
  const glm::dvec2 elements = sheet.size_mm / (10 * values.number("element_cm")) + 6.0;
  if (elements.x * elements.y > max_elements) {
    refuse("this needs {:.0f} elements and the limit is {:.0f}; raise element_cm", elements.x * elements.y,
           max_elements);
  }
  return texel_mm;
}

std::shared_ptr<const Texture> texture_of(const LayerInput& input, const Sheet& sheet) {
  const Parameters& values = input.values;
  const double texel_mm = texel_mm_for(input, sheet);
  const glm::ivec2 size = size_in_texels(sheet, texel_mm);
  // A picture is stretched over a whole number of texels.
  const glm::dvec2 true_texel_mm =
      values.has("file") ? sheet.size_mm / glm::dvec2(size) : glm::dvec2(texel_mm);
  const auto draw = [&] {
    auto texture = std::make_shared<Texture>(Texture{true_texel_mm, {{.width = size.x, .height = size.y}}});
    const Aperture all{glm::dvec2(size) / 2.0, glm::dvec2(size)};
    rasterise(std::array{Mark{all, paint_of(input, sheet, texel_mm)}}, texture->levels[0]);
    add_levels(*texture);
    return texture;
  };
  const std::string content =
      values.has("file")
          ? fmt::format("{} {}", input.assets.get(values.text("file"))->hash, input.channel.value_or(-1))
          : fmt::format("{} {} {} {}", values.text("texture"), values.number("element_cm"),
                        values.number_or("mark_cm", 0), pattern_rng(input).seed());
  static Kept<std::tuple<std::string, double, double, int, int>, std::shared_ptr<const Texture>> kept(
      30'000'000);
  return kept.get({content, true_texel_mm.x, true_texel_mm.y, size.x, size.y},
                  Rect{0, 0, size.x, size.y}.area(), draw);
}

}  // namespace panum
