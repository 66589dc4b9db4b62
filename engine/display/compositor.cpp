#include "engine/display/compositor.hpp"

#include <glm/matrix.hpp>

namespace panum {
namespace {

constexpr int table_size = 2048;
constexpr std::size_t grey = 3;

void bind(GLenum unit, GLuint texture) {
  glActiveTexture(unit);
  glBindTexture(GL_TEXTURE_RECTANGLE, texture);
}

void let_through(const Guns& guns) { glColorMask(guns[0], guns[1], guns[2], GL_TRUE); }

// Indexed by light^(1/gamma), which spreads the entries evenly over the levels.
GLuint new_level_table(const Rig& rig, Eye eye, std::optional<std::size_t> gun) {
  std::vector<float> levels;
  levels.reserve(table_size);
  for (int i = 0; i < table_size; ++i) {
    levels.push_back(
        static_cast<float>(rig.drive_level(eye, std::pow(i / (table_size - 1.0), rig.eyes[eye].gamma), gun)));
  }
  const GLuint table = new_texture(GL_LINEAR);
  glTexImage2D(GL_TEXTURE_RECTANGLE, 0, GL_R32F, table_size, 1, 0, GL_RED, GL_FLOAT, levels.data());
  return table;
}

}  // namespace

Compositor::Compositor(const Rig& rig, glm::ivec2 window_px, int bits)
    : rig_(rig),
      window_px_(window_px),
      eye_px_(rig.eye_px()),
      flat_(build_program(rig, window_px, bits, false)),
      textured_(build_program(rig, window_px, bits, true)) {
  GLuint no_vertices = 0;
  glGenVertexArrays(1, &no_vertices);
  glBindVertexArray(no_vertices);
  glDisable(GL_DITHER);
  glEnable(GL_SCISSOR_TEST);
  for (const Eye eye : both_eyes) {
    if (!rig.eyes[eye].calibration) continue;
    for (std::size_t gun = 0; gun < grey; ++gun) level_tables_[eye][gun] = new_level_table(rig, eye, gun);
    level_tables_[eye][grey] = new_level_table(rig, eye, std::nullopt);
  }
}

void Compositor::clear_the_rest() const {
  // A gun that neither filter passes, or the spare line of an odd-sized screen.
  if (rig_.stereo.separation != Separation::colour && window_px_ % eye_px_ == glm::ivec2(0)) return;
  glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
  glScissor(0, 0, window_px_.x, window_px_.y);
  glClear(GL_COLOR_BUFFER_BIT);
}

void Compositor::fill(const Rect& window_area, const Program& program) const {
  if (window_area.empty()) return;
  glUseProgram(program.id);
  glScissor(window_area.x0, window_px_.y - window_area.y1, window_area.width(), window_area.height());
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

void Compositor::fill_with_level(const Rect& window_area, float level) const {
  glUseProgram(flat_.id);
  glUniform1f(flat_.flat_level, level);
  fill(window_area, flat_);
}

void Compositor::draw(const Textures::Slot& slot, Eye place, glm::ivec2 corner, bool photodiode_lit) {
  if (rig_.stereo.separation == Separation::buffer) {
    glDrawBuffer(place == left_eye ? GL_BACK_LEFT : GL_BACK_RIGHT);
  }
  const Rect area{corner.x, corner.y, corner.x + eye_px_.x, corner.y + eye_px_.y};
  for (std::size_t channel = 0; channel < slot.channels; ++channel) {
    const auto gun = slot.channels == 1 ? std::nullopt : std::optional(channel);
    draw_channel(slot.by_channel[channel], place, area, gun);
  }
  let_through(rig_.eyes[rig_.eye_in(place)].guns);
  draw_codes(area, place, photodiode_lit);
}

void Compositor::draw_channel(const PerEye<Textures::Picture>& pictures, Eye place, const Rect& area,
                              std::optional<std::size_t> gun) {
  const Eye eye = rig_.eye_in(place);
  const RigEye& optics = rig_.eyes[eye];
  const Textures::Picture& own = pictures[eye];
  const Textures::Picture& other = pictures[1 - eye];
  const glm::ivec2 corner(area.x0, area.y0);
  const glm::ivec2 flipped(optics.flip_horizontal, optics.flip_vertical);
  const glm::ivec2 scale = 1 - 2 * flipped;
  const glm::ivec2 offset = flipped * (eye_px_ - 1) - scale * corner - optics.offset_px * glm::ivec2(1, -1);

  const Rect drawn = rig_.has_crosstalk() ? own.patch.with(other.patch) : own.patch;
  const glm::ivec2 first = (glm::ivec2(drawn.x0, drawn.y0) - offset) * scale;
  const glm::ivec2 last = (glm::ivec2(drawn.x1, drawn.y1) - 1 - offset) * scale;
  Rect patch = Rect{std::min(first.x, last.x), std::min(first.y, last.y), std::max(first.x, last.x) + 1,
                    std::max(first.y, last.y) + 1}
                   .within(area);
  if (drawn.empty() || patch.empty()) patch = {area.x0, area.y0, area.x0, area.y0};

  glViewport(0, 0, window_px_.x, window_px_.y);
  let_through(gun ? Guns{gun == 0U, gun == 1U, gun == 2U} : optics.guns);
  bind(GL_TEXTURE2, level_tables_[eye][gun.value_or(grey)]);
  bind(GL_TEXTURE1, other.texture);
  bind(GL_TEXTURE0, own.texture);
  const glm::mat2 driven_from_wanted = glm::inverse(rig_.seen_from_driven());
  const auto e = static_cast<int>(eye);
  const glm::vec2 cancel(driven_from_wanted[e][e], driven_from_wanted[1 - e][e]);
  const bool has_ghost = rig_.has_crosstalk() && own.background != other.background;
  const float surround_light =
      has_ghost ? std::clamp(cancel.x * own.background + cancel.y * other.background, 0.0F, 1.0F)
                : own.background;
  ++draws_;
  for (const Program& program : {textured_, flat_}) {
    glUseProgram(program.id);
    glUniform1i(program.place, static_cast<int>(place));
    glUniform1ui(program.noise_seed, draws_ * 0x9e3779b9U);
    glUniform4i(program.image_from_window, scale.x, scale.y, offset.x, offset.y);
    glUniform4i(program.patch, own.patch.x0, own.patch.y0, own.patch.x1, own.patch.y1);
    glUniform4i(program.other_patch, other.patch.x0, other.patch.y0, other.patch.x1, other.patch.y1);
    glUniform2f(program.backgrounds, own.background, other.background);
    glUniform2f(program.cancel, cancel.x, cancel.y);
    glUniform1f(program.inverse_gamma, static_cast<float>(1 / optics.gamma));
    glUniform1f(program.flat_level, static_cast<float>(rig_.drive_level(eye, surround_light, gun)));
  }
  fill(patch, textured_);
  for (const Rect& surround :
       {Rect{area.x0, area.y0, area.x1, patch.y0}, Rect{area.x0, patch.y1, area.x1, area.y1},
        Rect{area.x0, patch.y0, patch.x0, patch.y1}, Rect{patch.x1, patch.y0, area.x1, patch.y1}}) {
    fill(surround, flat_);
  }
}

void Compositor::draw_codes(const Rect& area, Eye place, bool photodiode_lit) const {
  // In opposite corners, so that the two patches cannot be fused.
  const int size = rig_.photodiode_px;
  const int x = rig_.eye_in(place) == left_eye ? area.x0 : area.x1 - size;
  fill_with_level({x, area.y0, x + size, area.y0 + size}, photodiode_lit ? 1 : 0);
  if (!rig_.stereo.alternates()) return;
  // The blue-line code, which tells shutter glasses whose frame this is.
  fill_with_level({0, area.y1 - 1, area.x1, area.y1}, 0);
  glColorMask(GL_FALSE, GL_FALSE, GL_TRUE, GL_TRUE);
  fill_with_level({0, area.y1 - 1, area.x1 * (place == left_eye ? 1 : 3) / 4, area.y1}, 1);
}

}  // namespace panum
