#include "engine/display/shaders.hpp"

namespace panum {
namespace {

// Only the vertex shader reads uniforms. Mesa's software renderer gathers each one afresh for every few
// pixels, which took half of a frame. Interpolation errs by far less than the half pixel that would matter.
constexpr const char* passed_on = R"(
PASSED Passed {
  noperspective vec2 window_px, own_px, other_px;  // from the top left; centres are at halves
  flat vec2 own_size, other_size, cancel, backgrounds;
  flat float inverse_gamma, flat_level;
  flat int place;
  flat uint noise_seed;
} it;
)";

constexpr const char* vertex_shader = R"(
uniform vec2 window_size, cancel, backgrounds;
uniform ivec4 image_from_window;  // scale, then offset
uniform ivec4 own_patch, other_patch;
uniform float inverse_gamma, flat_level;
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
  it.backgrounds = backgrounds;
  it.inverse_gamma = inverse_gamma;
  it.flat_level = flat_level;
  it.place = place;
  it.noise_seed = noise_seed;
})";

constexpr const char* fragment_shader = R"(
uniform sampler2DRect image, other_image, level_table;
out vec4 colour;

float light_in(sampler2DRect picture, vec2 at, vec2 size, float background) {
  return all(greaterThan(at, vec2(0))) && all(lessThan(at, size)) ? texture(picture, at).r : background;
}

void main() {
  ivec2 pixel = ivec2(it.window_px);
#ifdef INTERLEAVED
  if ((pixel.INTERLEAVED & 1) != it.place) discard;
#endif
#if TEXTURED
#if CROSSTALK
  float light = dot(it.cancel, vec2(light_in(image, it.own_px, it.own_size, it.backgrounds.x),
                                    light_in(other_image, it.other_px, it.other_size, it.backgrounds.y)));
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

using Log = std::array<char, 2000>;

GLuint compile(GLenum stage, const std::string& definitions) {
  const bool vertex = stage == GL_VERTEX_SHADER;
  const std::array parts{definitions.c_str(), vertex ? "#define PASSED out\n" : "#define PASSED in\n",
                         passed_on, vertex ? vertex_shader : fragment_shader};
  const GLuint shader = glCreateShader(stage);
  glShaderSource(shader, parts.size(), parts.data(), nullptr);
  glCompileShader(shader);
  GLint compiled = 0;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  if (compiled == 0) {
    Log log{};
    glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    fail("the graphics driver rejected Panum's {} shader: {}", vertex ? "vertex" : "fragment", log.data());
  }
  return shader;
}

}  // namespace

Program build_program(const Rig& rig, glm::ivec2 window_px, int bits, bool textured) {
  std::string definitions = "#version 330 core\n";
  definitions += fmt::format("#define TEXTURED {:d}\n", textured);
  definitions += fmt::format("#define CROSSTALK {:d}\n", rig.has_crosstalk());
  definitions += fmt::format("#define CALIBRATED {:d}\n", rig.shared_luminance().has_value());
  definitions += fmt::format("#define DITHER {:d}\n", rig.dither);
  definitions += fmt::format("#define TOP_LEVEL {}.0\n", (1 << bits) - 1);
  if (rig.stereo.separation == Separation::rows) definitions += "#define INTERLEAVED y\n";
  if (rig.stereo.separation == Separation::columns) definitions += "#define INTERLEAVED x\n";

  const GLuint id = glCreateProgram();
  glAttachShader(id, compile(GL_VERTEX_SHADER, definitions));
  glAttachShader(id, compile(GL_FRAGMENT_SHADER, definitions));
  glLinkProgram(id);
  GLint linked = 0;
  glGetProgramiv(id, GL_LINK_STATUS, &linked);
  if (linked == 0) {
    Log log{};
    glGetProgramInfoLog(id, log.size(), nullptr, log.data());
    fail("the graphics driver could not link Panum's shaders: {}", log.data());
  }
  const auto at = [&](const char* name) { return glGetUniformLocation(id, name); };
  glUseProgram(id);
  glUniform2f(at("window_size"), static_cast<float>(window_px.x), static_cast<float>(window_px.y));
  glUniform1i(at("other_image"), 1);
  glUniform1i(at("level_table"), 2);
  return {.id = id,
          .place = at("place"),
          .image_from_window = at("image_from_window"),
          .patch = at("own_patch"),
          .other_patch = at("other_patch"),
          .backgrounds = at("backgrounds"),
          .cancel = at("cancel"),
          .inverse_gamma = at("inverse_gamma"),
          .flat_level = at("flat_level"),
          .noise_seed = at("noise_seed")};
}

}  // namespace panum
