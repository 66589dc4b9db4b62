#include <hwy/targets.h>
#include <tbb/global_control.h>

#include <complex>
#include <glm/geometric.hpp>

#include "stimuli/base/io/png.hpp"
#include "stimuli/base/retina.hpp"
#include "stimuli/base/statistics.hpp"
#include "stimuli/layers/layer_types.hpp"
#include "tests/support/testing.hpp"

namespace panum::testing {
namespace {

// Light above the background, and its centre from the image's centre, with y up.
glm::dvec3 centroid(const EyeImage& image) {
  glm::dvec3 sum{};
  for (int y = image.patch.y0; y < image.patch.y1; ++y) {
    for (int x = image.patch.x0; x < image.patch.x1; ++x) {
      sum += glm::dvec3(x - (image.width - 1) / 2.0, (image.height - 1) / 2.0 - y, 1) *
             double{*(image.pixels.begin() + image.patch.index(x, y)) - image.background};
    }
  }
  return {sum.x / sum.z, sum.y / sum.z, sum.z};
}

std::vector<double> middle(const EyeImage& image, int half_px, int shift_px = 0) {
  const std::vector<float> light = image.read(Rect{480 + shift_px, 540, 480 + shift_px, 540}.grown(half_px));
  return {light.begin(), light.end()};
}

double correlation(const std::vector<double>& a, const std::vector<double>& b) {
  return fit_line(a, b).slope * standard_deviation(a) / standard_deviation(b);
}

}  // namespace

TEST_CASE("a mark's disparity is in its pixels to a hundredth of one, and near moves the left image right",
          "[stimuli]") {
  Rng rng(1);
  for (int i = 0; i < 60; ++i) {
    const glm::dvec2 arcmin(rng.uniform(-30, 30), rng.uniform(-10, 10));
    const StereoImage images =
        draw({make_layer(i % 2 == 0 ? "bar" : "cross", {{"disparity_arcmin", arcmin.x},
                                                        {"vertical_disparity_arcmin", arcmin.y},
                                                        {"x_deg", rng.uniform()}})},
             0);
    const glm::dvec3 measured = centroid(images[left_eye]) - centroid(images[right_eye]);
    CHECK_NEAR(measured.x, arcmin.x * 28 / 60, i % 2 == 0 ? 0.01 : 0.02);  // the cross's lines overlap
    CHECK_NEAR(measured.y, arcmin.y * 28 / 60, i % 2 == 0 ? 0.01 : 0.02);
  }
}

TEST_CASE("a disc lies on each eye's line of sight", "[stimuli]") {
  for (const double distance_cm : {25.0, 44.0, 61.3, 100.0}) {
    const StereoImage images = draw({make_layer("disc", {{"distance_cm", distance_cm}})}, 0);
    const double expected_px = 32.5 * (44 / distance_cm - 1) / reference_apparatus().viewing.pitch_mm.x;
    CHECK_NEAR(centroid(images[left_eye]).x, expected_px, 0.01);
    CHECK_NEAR(centroid(images[right_eye]).x, -expected_px, 0.01);
  }
}

TEST_CASE("the upper nonius line goes to the left eye, to the right by half the offset", "[stimuli]") {
  const StereoImage images = draw({make_layer("nonius", {{"offset_arcmin", 6.0}})});
  CHECK(glm::distance(centroid(images[left_eye]), glm::dvec3(1.4, 28.0 / 3, 0.5 * 1.4 * 14)) < 0.01);
  CHECK(glm::distance(centroid(images[right_eye]), glm::dvec3(-1.4, -28.0 / 3, 0.5 * 1.4 * 14)) < 0.01);
}

TEST_CASE("a sphere covers the pixels whose rays meet it", "[stimuli]") {
  const Sphere sphere = Sphere::subtending({7, -9}, 6, 9);
  const StereoImage images =
      draw({make_layer(
               "sphere",
               {{"azimuth_deg", 7.0}, {"elevation_deg", -9.0}, {"distance_iu", 6.0}, {"diameter_deg", 9.0}})},
           0);
  const Viewing& viewing = reference_apparatus().viewing;
  for (const Eye eye : both_eyes) {
    const glm::dvec3 to_centre = sphere.centre - eye_position(eye);
    const double radius_deg = degrees(std::asin(sphere.radius / glm::length(to_centre)));
    const Rect area = images[eye].patch.grown(3);
    const std::vector<float> light = images[eye].read(area);
    int wrong = 0;
    for (int i = 0; i < std::ssize(light); ++i) {
      const int row = i / area.width();
      const glm::dvec2 mm =
          (glm::dvec2(area.x0 + i % area.width(), area.y0 + row) - viewing.centre_px()) * viewing.pitch_mm;
      const double inside_px =
          28 * (radius_deg -
                angle_between_deg(glm::dvec3(mm.x, -mm.y, 440) - eye_position(eye) * 65.0, to_centre));
      wrong += std::abs(inside_px) > 0.02 && (inside_px > 0) != (*(light.begin() + i) > 0.5F) ? 1 : 0;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("dead leaves have the stated contrast and pixel correlation", "[stimuli]") {
  for (const auto& [asked, expected] :
       {std::pair(0.0, 0.0), {0.25, 0.27}, {0.5, 0.53}, {0.75, 0.76}, {1, 1}, {-0.5, -0.53}, {-1, -1}}) {
    std::vector<double> correlations;
    std::vector<double> contrasts;
    for (Seed seed = 0; seed < 64; ++seed) {
      const StereoImage images =
          draw({make_layer("dead_leaves",
                           {{"correlation", asked}, {"contrast_ratio", 0.5}, {"weaker_eye", "left"}})},
               0.5, seed);
      correlations.push_back(correlation(middle(images[left_eye], 125), middle(images[right_eye], 125)));
      contrasts.push_back(standard_deviation(middle(images[right_eye], 125)) +
                          2 * standard_deviation(middle(images[left_eye], 125)));
    }
    CHECK_NEAR(mean(correlations), expected, 0.03);
    CHECK_NEAR(mean(contrasts), 0.41, 0.01);
  }
}

TEST_CASE("a half-pixel disparity blurs neither eye", "[stimuli]") {
  for (const char* type : {"dead_leaves", "noise", "random_dots"}) {
    // The left eye's image moves by half a pixel, and the right eye's by none.
    const StereoImage images =
        draw({make_layer(type, {{"disparity_arcmin", 30.0 / 28}, {"x_deg", 0.25 / 28}})});
    PerEye<double> energy{};
    for (const Eye eye : both_eyes) {
      const std::vector<double> light = middle(images[eye], 120);
      for (std::size_t i = 1; i < light.size(); ++i) energy[eye] += square(light[i] - light[i - 1]);
    }
    CHECK_NEAR(energy[left_eye] / energy[right_eye], 1, 0.02);  // shifting a finished image loses a third
  }
}

TEST_CASE("every layer has the same pixels on every SIMD target and any number of threads", "[stimuli]") {
  const std::vector<Layer> layers{
      make_layer("dead_leaves", {{"field_deg", 21.3},
                                 {"correlation", 0.4},
                                 {"disparity_arcmin", 7.7},
                                 {"aperture", "circle"},
                                 {"edge_deg", 1.0}}),
      make_layer("dead_leaves",
                 {{"field_deg", 4.0}, {"aspect_ratio", 3.0}, {"depth_range_arcmin", 9.0}, {"x_deg", -7.0}}),
      make_layer("random_dots", {{"field_deg", 3.0}, {"target_deg", 1.0}, {"x_deg", 7.0}}),
      make_layer("noise", {{"field_deg", 3.1}, {"y_deg", 7.0}}),
      make_layer("grating", {{"field_deg", 3.0}, {"y_deg", -7.0}, {"sigma_deg", 0.5}}),
      make_layer("sphere", {{"distance_iu", 7.0}, {"diameter_deg", 3.0}, {"azimuth_deg", 3.0}}),
      make_layer("bar", {{"orientation_deg", 33.0}}),
      make_layer("text", {{"text", "Zwei Augen"}})};
  const StereoImage expected = draw(layers);
  const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const StereoImage images = draw(layers);
    INFO(hwy::TargetName(target));
    CHECK(bool(images[left_eye].pixels == expected[left_eye].pixels &&
               images[right_eye].pixels == expected[right_eye].pixels));
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("a target in random dots matches at its own disparity, and its surround at none", "[stimuli]") {
  const StereoImage images =
      draw({make_layer("random_dots", {{"target_deg", 3.0}, {"target_disparity_arcmin", 6 * 60.0 / 28}})});
  CHECK(correlation(middle(images[left_eye], 35, 3), middle(images[right_eye], 35, -3)) > 0.999);
  CHECK(correlation(middle(images[left_eye], 30, 90), middle(images[right_eye], 30, 90)) > 0.999);
  CHECK(correlation(middle(images[left_eye], 35), middle(images[right_eye], 35)) < 0.15);
  const StereoImage reversed = draw({make_layer("random_dots", {{"correlation", -1.0}})});
  CHECK(correlation(middle(reversed[left_eye], 100), middle(reversed[right_eye], 100)) < -0.999);
}

TEST_CASE("a slant or a corrugation leaves the dots as dense in one eye as in the other", "[stimuli]") {
  for (const Values& shape :
       {Values{{"slant_x_arcmin_per_deg", 25.0}},
        Values{
            {"corrugation_arcmin", 25.0}, {"corrugation_cpd", 0.2}, {"corrugation_orientation_deg", 0.0}}}) {
    Layer dots = make_layer("random_dots", shape);
    dots.values.set("polarity", "bright");
    PerEye<double> light{};
    for (Seed seed = 0; seed < 200; ++seed) {
      const StereoImage images = draw({dots}, 0.5, seed);
      for (const Eye eye : both_eyes) light[eye] += mean(middle(images[eye], 20)) - 0.5;
    }
    CHECK_NEAR(light[left_eye] / light[right_eye], 1, 0.04);  // unthinned, the ratio would be below 0.7
  }
}

TEST_CASE("gratings drift, and differ between the eyes as asked", "[stimuli]") {
  const auto phase_deg = [](const EyeImage& image) {
    const std::vector<float> row = image.read({424, 540, 536, 541});
    std::complex<double> sum;
    for (std::size_t i = 0; i < row.size(); ++i) {
      sum += std::polar(1.0, -2 * pi * 2 * (static_cast<double>(i) - 55.5) / 28) * (row[i] - 0.5);
    }
    return std::pair(degrees(std::arg(sum)), std::abs(sum) / 56 / 0.5);
  };
  const Layer grating =
      make_layer("grating", {{"phase_difference_deg", 40.0}, {"drift_hz", 1.0}, {"contrast_ratio", 0.2}});
  const StereoImage later = draw({grating}, 0.5, 1, 15);
  CHECK_NEAR(phase_deg(later[left_eye]).first, 20 - 90, 0.01);
  CHECK_NEAR(phase_deg(later[right_eye]).first, -20 - 90, 0.01);
  CHECK_NEAR(phase_deg(later[left_eye]).second, 0.5, 1e-4);
  CHECK_NEAR(phase_deg(later[right_eye]).second, 0.1, 1e-4);
}

TEST_CASE("noise has its stated contrast, band, correlation and disparity", "[stimuli]") {
  const StereoImage images = draw({make_layer(
      "noise", {{"field_deg", 20.0}, {"correlation", 0.6}, {"disparity_arcmin", 10 * 60.0 / 28}})});
  const std::vector<double> left = middle(images[left_eye], 250, 5);
  CHECK_NEAR(standard_deviation(left) / 0.5, 0.2, 0.01);
  CHECK_NEAR(correlation(left, middle(images[right_eye], 250, -5)), 0.6, 0.04);
  CHECK(correlation(left, middle(images[left_eye], 250, 5 + 8)) <
        -0.15);  // the first trough for 2 cycles a degree
}

TEST_CASE("a pattern is fresh every N frames, or shared by number, and may go to one eye", "[stimuli]") {
  const auto picture = [](const Values& values, Seed seed, int frame) {
    return draw({make_layer("dead_leaves", values)}, 0.5, seed, frame)[left_eye].pixels;
  };
  CHECK(bool(picture({{"refresh_frames", 3.0}}, 1, 3) == picture({{"refresh_frames", 3.0}}, 1, 5)));
  CHECK(bool(picture({{"refresh_frames", 3.0}}, 1, 5) != picture({{"refresh_frames", 3.0}}, 1, 6)));
  CHECK(bool(picture({{"pattern", 4.0}}, 1, 0) == picture({{"pattern", 4.0}}, 2, 0)));
  CHECK(picture({{"eye", "right"}}, 1, 0).empty());
}

TEST_CASE("a user's pictures are shown pixel for pixel in linear light", "[stimuli]") {
  const auto files = std::make_shared<Assets>([](const std::string& name) {
    return name == "bad.png"
               ? "not a picture"
               : encode_png({3, 2},
                            std::vector<std::uint8_t>{
                                0, 188, 255, name == "l.png" ? std::uint8_t{0} : std::uint8_t{255}, 0, 0});
  });
  const Apparatus apparatus(reference_apparatus().rig, 65, files);
  const auto shown = [&](const Values& values) {
    return Renderer({0.25, 0, {{"p", 10, "", {make_layer("image", values)}}}}, apparatus).seen({});
  };
  const auto images = shown({{"file", "l.png"}, {"right_file", "r.png"}});
  const std::vector<float> left = (*images)[left_eye].read({478, 539, 483, 541});
  CHECK(left[0] == 0.25F);
  CHECK(left[1] == 0);
  CHECK_NEAR(left[2], 0.503, 0.01);
  CHECK(left[3] == 1);
  CHECK((*images)[right_eye].read({479, 540, 480, 541})[0] == 1);
  CHECK_NEAR((*shown({{"file", "l.png"}, {"width_deg", 3.0}}))[left_eye].patch.width(), 84, 2);
  CHECK_REFUSED(shown({{"file", "bad.png"}}), "bad.png is not a readable PNG");
}

}  // namespace panum::testing
