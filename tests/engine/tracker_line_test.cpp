#include "engine/devices/tracker_line.hpp"

#include "tests/support/testing.hpp"

namespace panum::testing {

TEST_CASE("a tracker's code for a lost eye is never taken as gaze", "[readers]") {
  const TrackerSettings in_pixels{.centre = {960, 540}, .deg_per_unit = {0.02, -0.02}};
  for (const char* code : {"nan", "-NaN", "inf", "-Infinity", "1e8", "-32768", "3.4028235e+38"}) {
    const auto sample =
        std::get<GazeSample>(read_tracker_line(fmt::format("sample 12 {0} {0} 1010 440", code), in_pixels));
    CHECK(std::isnan(sample.vergence_deg()));
    CHECK_NEAR(sample.horizontal_deg[right_eye], 1, 1e-12);
    CHECK_NEAR(sample.vertical_deg[right_eye], 2, 1e-12);
  }
}

TEST_CASE("a tracker's fields are parted by any blanks, and its times are numbers", "[readers]") {
  CHECK(std::get<Microseconds>(read_tracker_line("time \t 1500", {})) == 1500);
  CHECK(std::get<GazeSample>(read_tracker_line("sample\t7  3 0\t1 0", {})).vergence_deg() == 2);
  for (const char* line : {"", "time nan", "time 1e300", "sample 1 2 3", "sample 1 a 0 0 0"}) {
    CHECK_THROWS_AS(read_tracker_line(line, {}), std::runtime_error);
  }
}

}  // namespace panum::testing
