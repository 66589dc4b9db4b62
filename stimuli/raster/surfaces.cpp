#include "stimuli/raster/surfaces.hpp"

#include <tbb/parallel_for.h>

#include <bit>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <span>

namespace panum {
namespace {

constexpr int band_rows = 16, edge_samples = 16, most_anisotropy = 16;
constexpr double half_diagonal_px = 0.71;
constexpr unsigned all_samples = 0xffff;
// A pixel's footprint changes little from one to the next, so it is worked out for every eighth.
constexpr int footprint_run = 8;

// One in each of 16 rows and columns of a pixel, so that an upright edge is placed to a 32nd of it.
glm::dvec2 sample_offset(int i) {
  return glm::dvec2(i + 0.5, (i * 7 + 4) % edge_samples + 0.5) / double{edge_samples} - 0.5;
}

// Each member is a linear function of (column, row, 1).
struct Triangle {
  /// Distances in pixels, positive inside.
  std::array<glm::dvec3, 3> edges;
  /// The last is 1 / depth, and dividing by it gives the first two in texels.
  glm::dvec3 across, down, nearness;
  Rect bounds;
};

std::vector<Triangle> triangles_of(const Surface& surface, const Rect& area) {
  const EyeImage& texels = surface.texture->levels[0];
  const glm::dvec2 middle = glm::dvec2(texels.width, texels.height) / 2.0;
  std::vector<Triangle> triangles;
  for (const auto& corners : surface.mesh->triangles) {
    glm::dmat3 image;
    glm::dvec3 across;
    glm::dvec3 down;
    Rect bounds;
    for (int i = 0; i < 3; ++i) {
      const Mesh::Vertex& vertex = surface.mesh->vertices[corners[static_cast<std::size_t>(i)]];
      image[i] = surface.camera * glm::dvec4(vertex.at_mm, 1);
      across[i] = middle.x + vertex.on_texture_mm.x / surface.texture->texel_mm.x;
      down[i] = middle.y - vertex.on_texture_mm.y / surface.texture->texel_mm.y;
      const glm::ivec2 px(glm::clamp(glm::floor(glm::dvec2(image[i]) / image[i].z), -1e6, 1e6));
      bounds = bounds.with({px.x, px.y, px.x + 2, px.y + 2});
    }
    const double twice_area_px = glm::determinant(image) / (image[0].z * image[1].z * image[2].z);
    if (std::abs(twice_area_px) < 1e-7 || bounds.within(area).empty()) continue;
    // Its columns give each corner's weight.
    const glm::dmat3 weights = glm::transpose(glm::inverse(image));
    const auto distance = [&](int i) { return weights[i] / glm::length(glm::dvec2(weights[i])); };
    triangles.push_back({{distance(0), distance(1), distance(2)},
                         weights * across,
                         weights * down,
                         weights * glm::dvec3(1),
                         bounds.within(area)});
  }
  return triangles;
}

double inside_px(const Triangle& triangle, glm::dvec2 at) {
  const glm::dvec3 point(at, 1);
  return std::min({glm::dot(triangle.edges[0], point), glm::dot(triangle.edges[1], point),
                   glm::dot(triangle.edges[2], point)});
}

// What one pixel sees.
struct Hit {
  const Triangle* triangle = nullptr;
  /// Where its texture is read: the pixel's centre, unless that misses the surface.
  glm::vec2 offset{};
  /// Negative if so.
  float nearness = -2;
  unsigned covered_samples = 0;
};

void hit_pixel(const Triangle& triangle, glm::dvec2 centre, Hit& hit) {
  constexpr double seam_px = -1e-7;
  unsigned samples = 0;
  glm::dvec2 offset(0);
  for (int i = 0; i < edge_samples; ++i) {
    if (inside_px(triangle, centre + sample_offset(i)) < seam_px) continue;
    samples |= 1U << i;
    offset += sample_offset(i);
  }
  hit.covered_samples |= samples;
  const bool has_centre = inside_px(triangle, centre) >= seam_px;
  if (!has_centre && samples == 0) return;
  const double count = std::popcount(samples);
  const auto nearness =
      static_cast<float>(has_centre ? glm::dot(triangle.nearness, glm::dvec3(centre, 1)) : -1 / count);
  if (nearness > hit.nearness) {
    hit = {&triangle, has_centre ? glm::dvec2(0) : offset / count, nearness, hit.covered_samples};
  }
}

// The columns of this row whose centres are at least `margin_px` inside. The second is one past the last.
std::pair<int, int> columns_inside(const Triangle& triangle, int y, double margin_px) {
  double first = triangle.bounds.x0;
  double last = triangle.bounds.x1 - 1;
  for (const glm::dvec3& edge : triangle.edges) {
    const double spare_px = edge.y * y + edge.z - margin_px;
    if (edge.x > 0) first = std::max(first, std::ceil(-spare_px / edge.x));
    if (edge.x < 0) last = std::min(last, -spare_px / edge.x);
    if (edge.x == 0 && spare_px < 0) return {};
  }
  return first > last ? std::pair(0, 0) : std::pair(static_cast<int>(first), static_cast<int>(last) + 1);
}

void hit_row(const Triangle& triangle, int y, const Rect& band, std::vector<Hit>& hits) {
  const auto [first, end] = columns_inside(triangle, y, -half_diagonal_px);
  const auto [first_whole, end_whole] = columns_inside(triangle, y, half_diagonal_px);
  const double row_nearness = triangle.nearness.y * y + triangle.nearness.z;
  for (int x = first; x < end; ++x) {
    Hit& hit = *(hits.begin() + band.index(x, y));
    if (x < first_whole || x >= end_whole) {
      hit_pixel(triangle, {x, y}, hit);
      continue;
    }
    hit.covered_samples = all_samples;
    const auto nearness = static_cast<float>(triangle.nearness.x * x + row_nearness);
    if (nearness > hit.nearness) hit = {&triangle, {}, nearness, all_samples};
  }
}

// `at` counts from the first texel's corner.
float bilinear(const EyeImage& image, glm::vec2 at) {
  at = glm::clamp(at - 0.5F, glm::vec2(0), glm::vec2(image.width - 1, image.height - 1));
  const glm::ivec2 first(at);
  const glm::vec2 past = at - glm::vec2(first);
  const float* above = image.pixels.data() + image.patch.index(first.x, first.y);
  const float* below = first.y + 1 < image.height ? above + image.width : above;
  const int next = first.x + 1 < image.width ? 1 : 0;
  const float upper = above[0] + past.x * (above[next] - above[0]);
  return upper + past.y * (below[0] + past.x * (below[next] - below[0]) - upper);
}

// In texels, and the depth there.
glm::dvec3 place_on_texture(const Triangle& triangle, glm::dvec2 px) {
  const glm::dvec3 point(px, 1);
  const double depth = 1 / glm::dot(triangle.nearness, point);
  return depth * glm::dvec3(glm::dot(triangle.across, point), glm::dot(triangle.down, point), 1);
}

// A pixel covers an ellipse of the texture. Its short axis chooses two neighbouring levels, and a tent of
// samples along its long axis makes up the rest.
class Footprint {
 public:
  Footprint() = default;
  Footprint(const Texture& texture, const Triangle& triangle, glm::dvec2 px) {
    // One sample already reaches a texel either way, which serves a pixel a third larger than a texel.
    constexpr double share_needed = 0.75;
    const glm::dvec3 at = place_on_texture(triangle, px);
    const glm::vec2 across(share_needed * at.z * glm::dvec2(triangle.across - at.x * triangle.nearness));
    const glm::vec2 down(share_needed * at.z * glm::dvec2(triangle.down - at.y * triangle.nearness));
    const float mean = (glm::dot(across, across) + glm::dot(down, down)) / 2;
    const glm::vec2 skew(glm::dot(across, across) - mean, glm::dot(across, down));
    const float spread = glm::length(skew);
    const float major = std::sqrt(mean + spread);
    const float width = std::max({std::sqrt(std::max(0.0F, mean - spread)), major / most_anisotropy, 1.0F});
    if (major > 1.001F * width) {
      reach_ = major / width;
      step_ = width * glm::normalize(skew.x > 0 ? glm::vec2(skew.x + spread, skew.y)
                                                : glm::vec2(skew.y, spread - skew.x));
    }
    finer_ = texture.levels.data();
    for (; width * scale_ >= 2 && finer_ != &texture.levels.back(); ++finer_) scale_ /= 2;
    coarser_share_ = finer_ == &texture.levels.back() ? 0 : width * scale_ - 1;
  }

  [[nodiscard]] float average(glm::vec2 at) const {
    if (reach_ == 1) return sample(at);
    float sum = reach_ * sample(at);
    float total = reach_;
    for (int steps = 1; static_cast<float>(steps) < reach_; ++steps) {
      const float weight = reach_ - static_cast<float>(steps);
      const glm::vec2 shift = step_ * static_cast<float>(steps);
      sum += weight * (sample(at + shift) + sample(at - shift));
      total += 2 * weight;
    }
    return sum / total;
  }

 private:
  [[nodiscard]] float sample(glm::vec2 at) const {
    const float fine = bilinear(*finer_, at * scale_);
    return coarser_share_ == 0 ? fine
                               : fine + coarser_share_ * (bilinear(finer_[1], at * (scale_ / 2)) - fine);
  }

  const EyeImage* finer_ = nullptr;
  float scale_ = 1, coarser_share_ = 0;
  /// Half the tent, in steps.
  float reach_ = 1;
  glm::vec2 step_{};
};

void shade_row(const Surface& surface, std::span<const Hit> hits, glm::ivec2 first_px, float* luminances,
               float* opacities) {
  Footprint footprint;
  for (std::size_t i = 0; i < hits.size(); ++i) {
    const Hit& hit = hits[i];
    if (hit.triangle == nullptr) continue;
    const glm::dvec2 px = glm::dvec2(first_px) + glm::dvec2(i, 0) + glm::dvec2(hit.offset);
    if (i % footprint_run == 0 || hit.triangle != hits[i - 1].triangle) {
      footprint = {*surface.texture, *hit.triangle, px};
    }
    const float ink = footprint.average(glm::dvec2(place_on_texture(*hit.triangle, px)));
    luminances[i] = surface.ground + ink * (surface.ink - surface.ground);
    opacities[i] = hit.covered_samples == all_samples
                       ? 1
                       : static_cast<float>(std::popcount(hit.covered_samples)) / edge_samples;
  }
}

// Halves each row with the weights 1, 3, 3, 1, which keep every feature's centroid, and transposes.
EyeImage halved_and_turned(const EyeImage& image) {
  EyeImage half{.width = image.height, .height = (image.width + 1) / 2};
  half.patch = half.screen();
  half.pixels.resize(half.patch.area());
  tbb::parallel_for(0, image.height, [&](int y) {
    const float* row = image.pixels.data() + image.patch.index(0, y);
    const auto at = [&](int x) { return row[std::clamp(x, 0, image.width - 1)]; };
    for (int x = 0; x < half.height; ++x) {
      *(half.pixels.begin() + half.patch.index(y, x)) =
          (at(2 * x - 1) + 3 * (at(2 * x) + at(2 * x + 1)) + at(2 * x + 2)) / 8;
    }
  });
  return half;
}

}  // namespace

void add_levels(Texture& texture) {
  while (texture.levels.back().patch.area() > 1) {
    texture.levels.push_back(halved_and_turned(halved_and_turned(texture.levels.back())));
  }
}

Bitmap project(const Surface& surface, const Rect& area) {
  const std::vector<Triangle> triangles = triangles_of(surface, area);
  std::vector<std::vector<const Triangle*>> bands(
      static_cast<std::size_t>((area.height() + band_rows - 1) / band_rows));
  for (const Triangle& triangle : triangles) {
    for (int band = (triangle.bounds.y0 - area.y0) / band_rows;
         band <= (triangle.bounds.y1 - 1 - area.y0) / band_rows; ++band) {
      bands[static_cast<std::size_t>(band)].push_back(&triangle);
    }
  }
  const auto luminances = std::make_shared<std::vector<float>>(area.area());
  const auto opacities = std::make_shared<std::vector<float>>(area.area());
  tbb::parallel_for(std::size_t{0}, bands.size(), [&](std::size_t number) {
    const int top = area.y0 + static_cast<int>(number) * band_rows;
    const Rect band = Rect{area.x0, top, area.x1, top + band_rows}.within(area);
    std::vector<Hit> hits(band.area());
    for (const Triangle* triangle : bands[number]) {
      const Rect rows = triangle->bounds.within(band);
      for (int y = rows.y0; y < rows.y1; ++y) hit_row(*triangle, y, band, hits);
    }
    for (int y = band.y0; y < band.y1; ++y) {
      const std::span row(hits.begin() + band.index(band.x0, y), static_cast<std::size_t>(band.width()));
      shade_row(surface, row, {band.x0, y}, luminances->data() + area.index(area.x0, y),
                opacities->data() + area.index(area.x0, y));
    }
  });
  return {.area = area, .luminances = luminances, .opacities = opacities};
}

}  // namespace panum
