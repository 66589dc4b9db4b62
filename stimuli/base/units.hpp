// Signs and axes, defined once. Seen from above:
//
//              far: disparity < 0, the eyes diverge
//     -----------------+-----------------  screen: disparity 0
//             near: disparity > 0, the eyes converge
//                    /   \                                z ahead
//                   /     \                               |
//             left eye   right eye                        +-- x right   (y up)
//
// A disparity d moves the left eye's image by +d/2 and the right eye's by -d/2, in x and in y alike.
// Vergence is left minus right gaze angle, so it equals the disparity that it has nulled.
// Only pixel rows run downwards; `Viewing` makes that change.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <string_view>

namespace panum {

enum Eye : std::size_t { left_eye = 0, right_eye = 1 };
inline constexpr std::array<Eye, 2> both_eyes{left_eye, right_eye};

template <class T>
using PerEye = std::array<T, 2>;

/// The share of a disparity, or of a vergence angle, that falls to one eye.
constexpr double eye_share(Eye eye) { return eye == left_eye ? 0.5 : -0.5; }
constexpr std::string_view eye_name(Eye eye) { return eye == left_eye ? "left" : "right"; }

inline constexpr double pi = std::numbers::pi;
inline constexpr double arcmin_per_deg = 60;
constexpr double radians(double angle_deg) { return angle_deg * pi / 180; }
constexpr double degrees(double angle_rad) { return angle_rad * 180 / pi; }
constexpr double square(double x) { return x * x; }

/// Half the vergence angle of a point straight ahead. Both lengths are in the same unit.
inline double half_vergence_rad(double eye_separation, double distance) {
  return std::atan(eye_separation / 2 / distance);
}

/// Relative to the screen: zero when the eyes look at the centres of their images.
struct Vergence {
  double horizontal_deg = 0;
  double vertical_deg = 0;
};

}  // namespace panum
