#include "sessions/showcase/arena_film.hpp"

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "engine/display/display.hpp"
#include "engine/present/messages.hpp"
#include "models/beast/arena.hpp"
#include "stimuli/base/io/files.hpp"
#include "stimuli/base/io/png.hpp"
#include "stimuli/base/io/video.hpp"
#include "stimuli/raster/rasteriser.hpp"

namespace panum {
namespace {

constexpr int width_px = 960, height_px = 540, frame_hz = 30;
constexpr float paper = 0.98F;
constexpr double map_px = 204;
using Colour = glm::vec3;  // as display levels
const Colour ink(0.15F), faint(0.75F), blue(0, 0.45F, 0.7F), orange(0.84F, 0.37F, 0);
const std::array<glm::dvec2, 3> map_centres{{{636, 150}, {848, 150}, {742, 410}}};

// Draws each colour channel with the stimulus rasteriser.
class Film {
 public:
  Film() {
    const Viewing page{width_px, height_px, glm::dvec2(radians(1)), 20, 0, {}};  // 20 px for each "degree"
    for (const auto& [label, at] : {std::pair("left retina", map_centres[0]),
                                    {"right retina", map_centres[1]},
                                    {"output map", map_centres[2]},
                                    {"blue: the gaze     orange: the nearest sphere in view", {266, 136}}}) {
      Layer text = text_on(label, 1);
      text.values.set("x_deg", (at.x - page.centre_px().x) / 20);
      text.values.set("y_deg", (page.centre_px().y - at.y + 118) / 20);
      const Assets none;
      const LayerInput input{text, text.values, page, paper, 0, none};
      const Placement placement = text.type->place(input);
      labels_.push_back({placement.apertures[left_eye], text.type->paint(input, placement)[left_eye]});
    }
  }

  std::span<const std::uint8_t> draw(const Arena& arena) {
    // The head jumps; only the drawing is smoothed.
    gaze_ = glm::normalize(gaze_ * 0.55 + arena.gaze.unit() * 0.45);
    for (int channel = 0; channel < 3; ++channel) {
      std::vector<Mark> marks = labels_;
      add_scene(arena, channel, marks);
      const std::span retinas(arena.retinas);
      for (const Eye eye : both_eyes) {
        add_map(RetinaGrid::standard(), retinas.subspan(eye * retinas.size() / 2, retinas.size() / 2), -0.3F,
                1.2F, map_centres[eye], 1, marks);
      }
      const float most = arena.activity[Network::winner(arena.activity)];
      add_map(Network::output_grid(), arena.activity, most - 12, most, map_centres[2], 0.3F + orange[channel],
              marks);
      rasterise(marks, image_);
      image_.read(image_.screen(), plane_);
      for (std::size_t i = 0; i < plane_.size(); ++i) {
        rgb_[3 * i + static_cast<std::size_t>(channel)] =
            static_cast<std::uint8_t>(255 * std::clamp(plane_[i], 0.0F, 1.0F));
      }
    }
    return rgb_;
  }

 private:
  // x and y in pixels, and pixels for each unit at that depth.
  static glm::vec3 project(glm::dvec3 point) {
    const glm::dvec3 seen =
        glm::transpose(Direction{25, -18}.world_from_head()) * point + glm::dvec3(0, 0, 45);
    const double scale = 900 / seen.z;
    return {266 + scale * seen.x, 272 - scale * seen.y, scale};
  }

  static Box line(glm::dvec3 from, glm::dvec3 to, float half_width, float level) {
    const glm::vec2 a(project(from));
    const glm::vec2 b(project(to));
    const glm::vec2 along = glm::normalize(b - a + 1e-3F);
    return {{(a.x + b.x) / 2, (a.y + b.y) / 2, glm::length(b - a) / 2, half_width, along.x, along.y, level}};
  }

  void add_scene(const Arena& arena, int channel, std::vector<Mark>& marks) const {
    std::vector<Box> lines{line({}, gaze_ * 7.0, 1.5F, blue[channel])};
    for (int axis = 0; axis < 3; ++axis) {
      for (int corner = 0; corner < 4; ++corner) {
        glm::dvec3 from(-Arena::wall);
        from[(axis + 1) % 3] *= corner % 2 == 0 ? 1 : -1;
        from[(axis + 2) % 3] *= corner < 2 ? 1 : -1;
        glm::dvec3 to = from;
        to[axis] *= -1;
        lines.push_back(line(from, to, 0.6F, faint[channel]));
      }
    }
    std::vector<Disc> discs;
    const auto add = [&](const Sphere& sphere, const Colour& colour) {
      const glm::vec3 at = project(sphere.centre);
      discs.push_back({at.x, at.y, at.z * static_cast<float>(sphere.radius), colour[channel]});
      lines.push_back(
          line(sphere.centre, {sphere.centre.x, -Arena::wall, sphere.centre.z}, 0.3F, faint[channel]));
    };
    for (std::size_t i = 0; i < arena.spheres.size(); ++i) {
      add(arena.spheres[i], i == arena.nearest ? orange : ink);
    }
    add({{}, 0.55}, blue);
    std::ranges::sort(discs, std::greater(), &Disc::radius);  // all are one size, so the largest is in front
    const Aperture view{{266, 270}, {266, 270}};
    marks.push_back({view, std::move(lines)});
    marks.push_back({view, std::move(discs)});
  }

  static void add_map(const RetinaGrid& grid, std::span<const float> values, float low, float high,
                      glm::dvec2 centre, float tint, std::vector<Mark>& marks) {
    const auto pitch = static_cast<float>(std::floor(map_px / grid.side()));
    std::vector<Box> cells;
    for (std::size_t cell = 0; cell < grid.size(); ++cell) {
      const glm::vec2 at = glm::vec2(centre) + glm::vec2(grid.position(cell)) * glm::vec2(pitch, -pitch);
      cells.push_back({{at.x, at.y, pitch / 2 + 0.6F, pitch / 2 + 0.6F, 1, 0,
                        tint * std::clamp((values[cell] - low) / (high - low), 0.0F, 1.0F)}});
    }
    marks.push_back({{centre, glm::dvec2(map_px / 2 + 2)}, std::move(cells)});
  }

  std::vector<Mark> labels_;
  glm::dvec3 gaze_{0, 0, 1};
  EyeImage image_{width_px, height_px, paper, {}, {}};
  std::vector<float> plane_ = std::vector<float>(image_.screen().area());
  std::vector<std::uint8_t> rgb_ = std::vector<std::uint8_t>(3 * plane_.size());
};

}  // namespace

double film_arena(const Network& network, const ArenaRequest& request, const Progress& progress) {
  const bool live = request.video.empty() && request.frames.empty();
  const auto total =
      static_cast<std::size_t>(std::ceil((request.seconds == 0 && !live ? 20 : request.seconds) * frame_hz));
  Arena arena(network, request.seed);
  Film film;
  std::size_t done = 0;
  const auto next_frame = [&]() -> std::span<const std::uint8_t> {
    if (!live) progress("filming", done, total);
    if (total > 0 && done++ == total) return {};
    for (int step = 0; step < Arena::steps_per_second / frame_hz; ++step) arena.step();
    return film.draw(arena);
  };
  if (live) {
    play_in_window(frame_hz, [&](std::span<const std::string> /*keys*/) {
      return WindowFrame{"Panum arena", {width_px, height_px}, next_frame()};
    });
    return arena.hit_rate();
  }
  const auto frame_file = [&](std::size_t number) {
    return request.frames / fmt::format("frame{:05}.png", number);
  };
  for (std::size_t number = 1; !request.frames.empty() && number <= total; ++number) {
    require_new(frame_file(number), request.overwrite);
  }
  std::optional<VideoFile> encoder;
  if (!request.video.empty()) {
    encoder.emplace(request.video, glm::ivec2(width_px, height_px), frame_hz, request.overwrite);
  }
  for (auto rgb = next_frame(); !rgb.empty(); rgb = next_frame()) {
    if (encoder) encoder->add(rgb);
    if (!request.frames.empty()) write_file(frame_file(done), encode_png({width_px, height_px}, rgb));
  }
  if (encoder) encoder->finish();
  return arena.hit_rate();
}

}  // namespace panum
