#include <tiny_obj_loader.h>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <sstream>

#include "stimuli/base/kept.hpp"
#include "stimuli/base/text.hpp"
#include "stimuli/layers/surface_parts.hpp"

namespace panum {
namespace {

constexpr std::size_t max_triangles = 1'000'000;
constexpr double max_cycles = 200;

// A cross-section as (y, z) in mm, from the bottom up. The chords of a curve stray from it by under a 3,000th
// of its depth.
std::vector<glm::dvec2> profile_of(const Parameters& values, double height_mm) {
  const std::string& shape = values.text("shape");
  const double half_mm = height_mm / 2;
  if (shape == "plane") return {{-half_mm, 0}, {half_mm, 0}};
  if (shape == "hinge") {
    const double depth_mm = half_mm / std::tan(radians(values.number("hinge_deg") / 2));
    return {{-half_mm, depth_mm}, {0, 0}, {half_mm, depth_mm}};
  }
  std::vector<glm::dvec2> profile;
  if (shape == "cylinder") {
    constexpr int segments = 256;
    const double depth_mm = 10 * values.number_or("depth_cm", half_mm / 10);
    for (int i = 0; i <= segments; ++i) {
      profile.emplace_back(-half_mm * std::cos(pi * i / segments), -depth_mm * std::sin(pi * i / segments));
    }
    return profile;
  }
  if (!values.has("depth_cm") || !values.has("period_cm")) {
    refuse("a corrugation needs depth_cm and period_cm");
  }
  const double cycles = height_mm / (10 * values.number("period_cm"));
  if (cycles > max_cycles) {
    refuse("this has {:.0f} cycles and the limit is {:.0f}; raise period_cm", cycles, max_cycles);
  }
  const int segments = 2 * static_cast<int>(std::ceil(64 * cycles));
  for (int i = 0; i <= segments; ++i) {
    const double share = static_cast<double>(i) / segments - 0.5;
    const double phase = 2 * pi * cycles * share + radians(values.number("phase_deg"));
    profile.emplace_back(height_mm * share, -10 * values.number("depth_cm") * std::sin(phase));
  }
  return profile;
}

// The texture is laid on without stretching, outwards from the middle.
Sheet extruded(const std::vector<glm::dvec2>& profile, double width_mm) {
  std::vector<double> along_mm{0};
  for (std::size_t i = 1; i < profile.size(); ++i) {
    along_mm.push_back(along_mm.back() + glm::distance(profile[i], profile[i - 1]));
  }
  const double middle_mm = (along_mm[(profile.size() - 1) / 2] + along_mm[profile.size() / 2]) / 2;
  const auto mesh = std::make_shared<Mesh>();
  for (std::uint32_t i = 0; i < profile.size(); ++i) {
    for (const double x_mm : {-width_mm / 2, width_mm / 2}) {
      mesh->vertices.push_back({{x_mm, profile[i]}, {x_mm, along_mm[i] - middle_mm}});
    }
    if (i == 0) continue;
    mesh->triangles.push_back({2 * i - 2, 2 * i - 1, 2 * i});
    mesh->triangles.push_back({2 * i - 1, 2 * i + 1, 2 * i});
  }
  return {mesh, {width_mm, 2 * std::max(middle_mm, along_mm.back() - middle_mm)}};
}

// The library would read "2,5" as 2 and a word as 0, and so bend the mesh without complaint.
void require_numbers(const std::string& text, const std::string& file_name) {
  std::istringstream lines(text);
  std::size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    std::istringstream words(line.substr(0, line.find('#')));
    std::string word;
    words >> word;
    if (word != "v" && word != "vt") continue;
    while (words >> word) {
      if (!parse_number(word)) {
        refuse("{}:{}: \"{}\" is not a number such as 2.5", file_name, number, word);
      }
    }
  }
}

// Each corner has a vertex of its own. On the texture they run from -0.5 to 0.5, or are not numbers if the
// file does not say.
Mesh read_obj(const Asset& file) {
  const std::string text(without_byte_order_mark(file.bytes));
  require_numbers(text, file.name);
  tinyobj::ObjReader reader;
  if (!reader.ParseFromString(text, "")) {
    refuse("{} is not a readable OBJ file: {}", file.name, reader.Error());
  }
  const tinyobj::attrib_t& numbers = reader.GetAttrib();
  Mesh mesh;
  for (const tinyobj::shape_t& shape : reader.GetShapes()) {
    for (const tinyobj::index_t& corner : shape.mesh.indices) {
      const auto place = static_cast<std::size_t>(corner.vertex_index);
      const auto mapped = static_cast<std::size_t>(corner.texcoord_index);
      if (place >= numbers.vertices.size() / 3) {
        refuse("{} has a face with a vertex that is not in the file", file.name);
      }
      const float* at = &numbers.vertices[3 * place];
      Mesh::Vertex& vertex =
          mesh.vertices.emplace_back(Mesh::Vertex{{at[0], at[1], -at[2]}, glm::dvec2(std::nan(""))});
      if (!std::isfinite(at[0] + at[1] + at[2])) {
        refuse("{} has a vertex that is not a finite number", file.name);
      }
      if (mapped < numbers.texcoords.size() / 2) {
        vertex.on_texture_mm =
            glm::dvec2(numbers.texcoords[2 * mapped], numbers.texcoords[2 * mapped + 1]) - 0.5;
      }
    }
  }
  const std::size_t triangles = mesh.vertices.size() / 3;
  if (triangles == 0 || triangles > max_triangles) {
    refuse("{} has {} triangles; a mesh is a Wavefront OBJ file with from 1 to {}", file.name, triangles,
           max_triangles);
  }
  for (std::uint32_t i = 0; i < triangles; ++i) mesh.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
  return mesh;
}

Sheet fitted(Mesh mesh, double width_mm, const std::string& file_name) {
  glm::dvec3 low = mesh.vertices[0].at_mm;
  glm::dvec3 high = low;
  for (const Mesh::Vertex& vertex : mesh.vertices) {
    low = glm::min(low, vertex.at_mm);
    high = glm::max(high, vertex.at_mm);
  }
  if (high.x == low.x || high.y == low.y) {
    refuse("{} has no width or no height; x must be rightwards and y upwards", file_name);
  }
  const double scale = width_mm / (high.x - low.x);
  const glm::dvec2 size_mm = scale * glm::dvec2(high - low);
  for (Mesh::Vertex& vertex : mesh.vertices) {
    vertex.at_mm = scale * (vertex.at_mm - (low + high) / 2.0);
    const bool is_mapped = std::isfinite(vertex.on_texture_mm.x + vertex.on_texture_mm.y);
    vertex.on_texture_mm = is_mapped ? vertex.on_texture_mm * size_mm : glm::dvec2(vertex.at_mm);
  }
  return {std::make_shared<Mesh>(std::move(mesh)), size_mm};
}

}  // namespace

Sheet sheet_of(const LayerInput& input) {
  const Parameters& values = input.values;
  const double width_mm = 10 * values.number("width_cm");
  if ((values.text("shape") == "mesh") != values.has("mesh")) {
    refuse("shape = \"mesh\" and mesh = \"FILE.obj\" go together");
  }
  if (!values.has("mesh")) {
    return extruded(profile_of(values, 10 * values.number_or("height_cm", width_mm / 10)), width_mm);
  }
  if (values.has("height_cm")) refuse("a mesh keeps its proportions, so give only width_cm");
  static Kept<std::pair<Seed, double>, Sheet> kept(100'000'000);
  const AssetPointer file = input.assets.get(values.text("mesh"));
  return kept.get({file->hash, width_mm}, file->bytes.size(),
                  [&] { return fitted(read_obj(*file), width_mm, file->name); });
}

}  // namespace panum
