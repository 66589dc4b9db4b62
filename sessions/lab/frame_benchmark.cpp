#include <chrono>

#include "sessions/lab/rig_tools.hpp"
#include "sessions/study.hpp"
#include "stimuli/base/statistics.hpp"

namespace panum {

FrameBenchmark benchmark_frame(int frames) {
  const Setup& setup = reference_setup();
  const double px = 1 / setup.viewing.px_per_deg();
  const Layer leaves = Layer::named("dead_leaves", {{"field_deg", 960 * px},
                                                    {"field_height_deg", 1080 * px},
                                                    {"margin_deg", 40 * px},
                                                    {"count", 5000.0},
                                                    {"min_radius_deg", 10 * px},
                                                    {"max_radius_deg", 120 * px},
                                                    {"depth_range_arcmin", 8 * px * arcmin_per_deg},
                                                    {"contrast", 1.0},
                                                    {"refresh_frames", 1.0}});
  const Presentation shown{0.5, 1, {{"leaves", 0, "", {leaves}}}};
  const Stage stage(shown, setup);
  FrameBenchmark result;
  Controls controls;
  with_display(setup.rig, controls, [&](Screen& screen, const DisplayFacts& facts) {
    constexpr int warm_up = 3;
    StereoImage images;
    std::vector<double> wall_ms;
    std::vector<double> draw_ms;
    for (int frame = 0; frame < warm_up + frames; ++frame) {
      const Microseconds start_us = now_us();
      stage.draw({0, frame}, images);
      const Microseconds drawn_us = now_us();
      screen.load(0, images);
      screen.flip(0, false, 0);
      if (frame == 0) {
        result.first_frame_unix_s =
            std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
      }
      if (frame < warm_up) continue;
      wall_ms.push_back(static_cast<double>(now_us() - start_us) / 1000);
      draw_ms.push_back(static_cast<double>(drawn_us - start_us) / 1000);
    }
    result = {median(wall_ms), median(draw_ms), result.first_frame_unix_s, facts.gl_renderer};
  });
  return result;
}

}  // namespace panum
