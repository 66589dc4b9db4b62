#include "engine/display/compositor.hpp"

#include <glm/common.hpp>
#include <glm/matrix.hpp>

namespace panum {
namespace {

constexpr int table_size = 2048;

// Only the vertex shader reads uniforms. Mesa's software renderer gathers each one afresh for every few
// pixels, which took half of a frame. Interpolation errs by far less than the half pixel that would matter.
constexpr const char* passed_on = R"(
PASSED Passed {
  noperspective vec2 window_px, own_px, other_px;  // from the top left; centres are at halves
  flat vec2 own_size, other_size, cancel;
  flat float background, inverse_gamma, flat_level;
  flat int place;
  flat uint noise_seed;
} it;
)";

constexpr const char* vertex_shader = R"(
uniform vec2 window_size, cancel;
uniform ivec4 image_from_window;  // scale, then offset
uniform ivec4 own_patch, other_patch;
uniform float background, inverse_gamma, flat_level;
uniform int place;
uniform uint noise_seed;

void main() {
  vec2 corner = vec2(gl_VertexID % 2, gl_VertexID / 2);
  gl_Position = vec4(2 * corner.x - 1, 1 - 2 * corner.y, 0, 1);
  it.window_px = corner * window_size;
  vec2 image_px = (it.window_px - 0.5) * image_from_window.xy + image_from_window.zw + 0.5;
  it.own_px = image_px - own_patch.xy;
  it.other_px = image_px - other_patch.xy;
  it.own_size = own_patch.zw - own_patch.xy;
  it.other_size = other_patch.zw - other_patch.xy;
  it.cancel = cancel;
  it.background = background;
  it.inverse_gamma = inverse_gamma;
  it.flat_level = flat_level;
  it.place = place;
  it.noise_seed = noise_seed;
})";

constexpr const char* fragment_shader = R"(
uniform sampler2DRect image, other_image, level_table;
out vec4 colour;

float light_in(sampler2DRect picture, vec2 at, vec2 size) {
  return all(greaterThan(at, vec2(0))) && all(lessThan(at, size)) ? texture(picture, at).r : it.background;
}

void main() {
  ivec2 pixel = ivec2(it.window_px);
#ifdef INTERLEAVED
  if ((pixel.INTERLEAVED & 1) != it.place) discard;
#endif
#if TEXTURED
#if CROSSTALK
  float light = dot(it.cancel, vec2(light_in(image, it.own_px, it.own_size),
                                    light_in(other_image, it.other_px, it.other_size)));
#else
  float light = texture(image, it.own_px).r;
#endif
  float level = light > 0 ? pow(min(light, 1), it.inverse_gamma) : 0;
#if CALIBRATED
  level = texture(level_table, vec2(level * (textureSize(level_table).x - 1) + 0.5, 0.5)).r;
#endif
#else
  float level = it.flat_level;
#endif
#if DITHER
  // White noise, new for each eye and frame, so that it holds no disparity of its own.
  uint bits = (uint(pixel.x) + (uint(pixel.y) << 14)) ^ it.noise_seed;
  bits = (bits ^ (bits >> 15)) * 0x2c1b3c6du;
  bits = (bits ^ (bits >> 13)) * 0x297a2d39u;
  float threshold = (float(int(bits >> 22)) + 0.5) / 1024;
#else
  float threshold = 0.5;
#endif
  colour = vec4(vec3(floor(level * TOP_LEVEL + threshold) * (1.0 / TOP_LEVEL)), 1);
})";

GLuint new_texture(GLint filter) {
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_RECTANGLE, texture);
  glTexParameteri(GL_TEXTURE_RECTANGLE, GL_TEXTURE_MIN_FILTER, filter);
  glTexParameteri(GL_TEXTURE_RECTANGLE, GL_TEXTURE_MAG_FILTER, filter);
  glTexParameteri(GL_TEXTURE_RECTANGLE, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_RECTANGLE, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  return texture;
}

void bind(GLenum unit, GLuint texture) {
  glActiveTexture(unit);
  glBindTexture(GL_TEXTURE_RECTANGLE, texture);
}

// The top left of an eye's image in its window.
glm::ivec2 corner_of(const Rig& rig, Eye place, glm::ivec2 eye_px) {
  if (rig.stereo == Stereo::top_bottom) return {0, place == right_eye ? rig.resolution_px.y - eye_px.y : 0};
  const bool on_right = (rig.stereo == Stereo::side_by_side && place == right_eye) ||
                        (rig.stereo == Stereo::crossed && place == left_eye);
  return {on_right ? rig.resolution_px.x - eye_px.x : 0, 0};
}

}  // namespace

Compositor::Compositor(const Rig& rig, int bits)
    : rig_(rig),
      bits_(bits),
      eye_px_(rig.viewing(0).width_px, rig.viewing(0).height_px),
      flat_(build(false)),
      textured_(build(true)) {
  GLuint no_vertices = 0;
  glGenVertexArrays(1, &no_vertices);
  glBindVertexArray(no_vertices);
  glDisable(GL_DITHER);
  glEnable(GL_SCISSOR_TEST);
  for (const Eye eye : both_eyes) {
    if (!rig.eyes[eye].calibration) continue;
    // Indexed by light^(1/gamma), which spreads the entries evenly over the levels.
    std::vector<float> levels;
    levels.reserve(table_size);
    for (int i = 0; i < table_size; ++i) {
      levels.push_back(
          static_cast<float>(rig.drive_level(eye, std::pow(i / (table_size - 1.0), rig.eyes[eye].gamma))));
    }
    level_tables_[eye] = new_texture(GL_LINEAR);
    glTexImage2D(GL_TEXTURE_RECTANGLE, 0, GL_R32F, table_size, 1, 0, GL_RED, GL_FLOAT, levels.data());
  }
}

Compositor::Program Compositor::build(bool textured) const {
  std::string source = fmt::format(
      "#version 330 core\n#define TEXTURED {:d}\n#define CROSSTALK {:d}\n#define CALIBRATED {:d}\n#define "
      "DITHER {:d}\n"
      "#define TOP_LEVEL {}.0\n",
      textured, rig_.has_crosstalk(), rig_.shared_luminance().has_value(), rig_.dither, (1 << bits_) - 1);
  if (rig_.stereo == Stereo::row_interleaved) source += "#define INTERLEAVED y\n";
  if (rig_.stereo == Stereo::column_interleaved) source += "#define INTERLEAVED x\n";

  const GLuint id = glCreateProgram();
  std::array<char, 2000> log{};
  for (const bool vertex : {true, false}) {
    const std::array parts{source.c_str(), vertex ? "#define PASSED out\n" : "#define PASSED in\n", passed_on,
                           vertex ? vertex_shader : fragment_shader};
    const GLuint shader = glCreateShader(vertex ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER);
    glShaderSource(shader, parts.size(), parts.data(), nullptr);
    glCompileShader(shader);
    glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    glAttachShader(id, shader);
  }
  glLinkProgram(id);
  GLint linked = 0;
  glGetProgramiv(id, GL_LINK_STATUS, &linked);
  if (linked == 0) fail("the graphics driver rejected Panum's shader: {}", log.data());
  const auto at = [&](const char* name) { return glGetUniformLocation(id, name); };
  glUseProgram(id);
  glUniform2f(at("window_size"), static_cast<float>(rig_.resolution_px.x),
              static_cast<float>(rig_.resolution_px.y));
  glUniform1i(at("other_image"), 1);
  glUniform1i(at("level_table"), 2);
  return {id,
          at("place"),
          at("image_from_window"),
          at("own_patch"),
          at("other_patch"),
          at("background"),
          at("cancel"),
          at("inverse_gamma"),
          at("flat_level"),
          at("noise_seed")};
}

PerEye<Compositor::Picture>& Compositor::pictures(std::size_t slot) {
  if (slot >= slots_.size()) slots_.resize(slot + 1);
  return slots_[slot];
}

void Compositor::grow(Picture& picture, glm::ivec2 size) {
  glActiveTexture(GL_TEXTURE0);
  if (picture.texture == 0) picture.texture = new_texture(GL_NEAREST);
  glBindTexture(GL_TEXTURE_RECTANGLE, picture.texture);
  size = glm::max(size, glm::max(picture.capacity, 1));
  if (size == picture.capacity) return;
  glTexImage2D(GL_TEXTURE_RECTANGLE, 0, GL_R32F, size.x, size.y, 0, GL_RED, GL_FLOAT, nullptr);
  if (glGetError() != GL_NO_ERROR) {
    fail("the graphics driver has no room for an image of {} x {} pixels", size.x, size.y);
  }
  picture.capacity = size;
}

void Compositor::reserve(std::size_t slot) {
  for (Picture& picture : pictures(slot)) grow(picture, eye_px_);
}

void Compositor::load(std::size_t slot, const StereoImage& images) {
  for (const Eye eye : both_eyes) {
    Picture& picture = pictures(slot)[eye];
    const EyeImage& image = images[eye];
    picture.patch = image.patch;
    picture.background = image.background;
    grow(picture, {image.patch.width(), image.patch.height()});
    if (image.patch.empty()) continue;
    glTexSubImage2D(GL_TEXTURE_RECTANGLE, 0, 0, 0, image.patch.width(), image.patch.height(), GL_RED,
                    GL_FLOAT, image.pixels.data());
  }
}

void Compositor::fill(const Rect& window_area, const Program& program) const {
  if (window_area.empty()) return;
  glUseProgram(program.id);
  glScissor(window_area.x0, rig_.resolution_px.y - window_area.y1, window_area.width(), window_area.height());
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

void Compositor::draw(std::size_t slot, Eye place, bool photodiode_lit) {
  const Eye eye = rig_.swap_eyes ? Eye(1 - place) : place;
  const RigEye& optics = rig_.eyes[eye];
  const Picture& own = pictures(slot)[eye];
  const Picture& other = pictures(slot)[1 - eye];
  const glm::ivec2 corner = corner_of(rig_, place, eye_px_);
  const Rect area{corner.x, corner.y, corner.x + eye_px_.x, corner.y + eye_px_.y};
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

  glViewport(0, 0, rig_.resolution_px.x, rig_.resolution_px.y);
  glColorMask(optics.guns[0], optics.guns[1], optics.guns[2], GL_TRUE);
  bind(GL_TEXTURE2, level_tables_[eye]);
  bind(GL_TEXTURE1, other.texture);
  bind(GL_TEXTURE0, own.texture);
  const glm::mat2 driven_from_wanted = glm::inverse(rig_.seen_from_driven());
  const auto e = static_cast<int>(eye);
  ++draws_;
  for (const Program& program : {textured_, flat_}) {
    glUseProgram(program.id);
    glUniform1i(program.place, static_cast<int>(place));
    glUniform1ui(program.noise_seed, draws_ * 0x9e3779b9U);
    glUniform4i(program.image_from_window, scale.x, scale.y, offset.x, offset.y);
    glUniform4i(program.patch, own.patch.x0, own.patch.y0, own.patch.x1, own.patch.y1);
    glUniform4i(program.other_patch, other.patch.x0, other.patch.y0, other.patch.x1, other.patch.y1);
    glUniform1f(program.background, own.background);
    glUniform2f(program.cancel, driven_from_wanted[e][e], driven_from_wanted[1 - e][e]);
    glUniform1f(program.inverse_gamma, static_cast<float>(1 / optics.gamma));
    glUniform1f(program.flat_level, static_cast<float>(rig_.drive_level(eye, own.background)));
  }
  fill(patch, textured_);
  for (const Rect& surround :
       {Rect{area.x0, area.y0, area.x1, patch.y0}, Rect{area.x0, patch.y1, area.x1, area.y1},
        Rect{area.x0, patch.y0, patch.x0, patch.y1}, Rect{patch.x1, patch.y0, area.x1, patch.y1}}) {
    fill(surround, flat_);
  }

  const auto mark = [&](const Rect& where, float level) {
    glUseProgram(flat_.id);
    glUniform1f(flat_.flat_level, level);
    fill(where, flat_);
  };
  // In opposite corners, so that the two patches cannot be fused.
  const int size = rig_.photodiode_px;
  const int x = eye == left_eye ? area.x0 : area.x1 - size;
  mark({x, area.y0, x + size, area.y0 + size}, photodiode_lit ? 1 : 0);
  if (rig_.stereo == Stereo::frame_sequential) {
    // The blue-line code that tells shutter glasses whose frame this is, so a dropped one cannot swap the
    // eyes.
    mark({0, area.y1 - 1, area.x1, area.y1}, 0);
    glColorMask(GL_FALSE, GL_FALSE, GL_TRUE, GL_TRUE);
    mark({0, area.y1 - 1, area.x1 * (place == left_eye ? 1 : 3) / 4, area.y1}, 1);
  }
}

void Compositor::draw_both(std::size_t slot, bool photodiode_lit) {
  // A gun that neither filter passes, or the spare line of an odd-sized screen.
  if (rig_.stereo == Stereo::anaglyph || rig_.resolution_px % eye_px_ != glm::ivec2(0)) {
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    glScissor(0, 0, rig_.resolution_px.x, rig_.resolution_px.y);
    glClear(GL_COLOR_BUFFER_BIT);
  }
  for (const Eye place : both_eyes) {
    if (rig_.stereo == Stereo::quad_buffered) glDrawBuffer(place == left_eye ? GL_BACK_LEFT : GL_BACK_RIGHT);
    draw(slot, place, photodiode_lit);
  }
}

}  // namespace panum
