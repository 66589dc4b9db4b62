// Rigs, calibration and gaze.
#include <numeric>

#include "paradigms/checks/audit.hpp"
#include "sessions/exchange/recordings.hpp"
#include "tests/support/testing.hpp"

namespace panum::testing {
namespace {

const std::string plain_rig =
    "resolution_px = [1920, 1080]\nsize_mm = [527, 296]\ndistance_mm = 440\nrefresh_hz = 60\n";

Rig rig_of(const std::string& text, const std::string& readings = "") {
  return parse_rig(*Asset::make("rig.toml", plain_rig + text),
                   Assets([&](const std::string&) { return readings; }));
}

Calibration calibration_of(const std::string& readings, Guns guns = {true, true, true}) {
  return {read_table(readings, "readings.csv"), left_eye, guns};
}

// A first-order response to a 30 arcmin step at time 0, after 180 ms, at 500 Hz.
Outcome tracked(const std::function<void(GazeSample&)>& spoil = [](GazeSample&) {}) {
  Outcome outcome;
  outcome.onsets_us = {0, 0, 0};
  for (Microseconds t = -300'000; t < 1'000'000; t += 2000) {
    const double vergence_deg =
        0.2 + 0.5 * -std::expm1(-std::max(0.0, static_cast<double>(t) - 180e3) / 120e3);
    spoil(outcome.gaze.emplace_back(GazeSample{t, {1 + vergence_deg / 2, 1 - vergence_deg / 2}, {0, 0}}));
  }
  return outcome;
}

}  // namespace

TEST_CASE("a rig file that would give wrong sizes is refused", "[lab]") {
  CHECK_NEAR(rig_of("stereo = 'Side-by-side'").viewing(65).px_per_deg(), 27.98, 0.01);
  CHECK(rig_of("stereo = 'frame-sequential'").frame_hz() == 30);
  CHECK_REFUSED(rig_of("stereo = 'anaglyf'"),
                "rig.toml:5: unknown stereo \"anaglyf\"; did you mean \"anaglyph\"?");
  CHECK_REFUSED(rig_of("stereo = 'side-by-side'\ncrosstalk = 0.1"), "crosstalk applies only");
  CHECK_REFUSED(rig_of("stereo = 'anaglyph'\narm_deg = 3"), "separate image");
  CHECK_REFUSED(parse_rig(*Asset::make("r",
                                       "stereo='crossed'\nresolution_px=[1920,1080]\nsize_mm=[263,296]"
                                       "\ndistance_mm=440\nrefresh_hz=60"),
                          {}),
                "r:3: this makes pixels");
  for (const EmbeddedFile& file : embedded_rigs()) {
    CHECK(parse_rig(*shipped_rig(file.name).file, {}).refresh_hz > 0);
  }
}

TEST_CASE("calibration survives repeats, gaps, an outlier and any order, and both eyes share one range",
          "[lab]") {
  const auto truth = [](double level) {
    return 0.5 + 100 * std::pow(level, 2.4) + 2 * std::sin(pi * level) * level;
  };
  std::vector<std::string> rows;
  for (int level = 0; level <= 255; level += 15) {
    const double left = level == 120 ? 70 : truth(level / 255.0);
    rows.push_back(fmt::format("{};{:.4f};{};{:.4f}\n", level, left,
                               level % 2 == 0 ? "NaN" : fmt::format("{:.4f}", left),
                               1 + 80 * std::pow(level / 255.0, 2)));
  }
  Rng(1).shuffle(rows);
  const Rig rig =
      rig_of("stereo = 'side-by-side'\ncalibration = 'c.csv'",
             std::accumulate(rows.begin(), rows.end(), std::string("Level;left 1;left 2;right\n")));
  CHECK(rig.eyes[left_eye].calibration->outliers() == 1);
  CHECK_NEAR(rig.shared_luminance()->x, 1, 1e-3);
  CHECK_NEAR(rig.shared_luminance()->y, 81, 1e-3);
  for (const double light : {0.0, 0.01, 0.2, 0.5, 1.0}) {
    CHECK_NEAR(truth(rig.drive_level(left_eye, light)), 1 + 80 * light, 0.1);
    CHECK_NEAR(rig.drive_level(right_eye, light), std::sqrt(light), 1e-3);
  }
  CHECK_REFUSED(calibration_of("level,cd\n0,1\n0.1,2\n0.2,3\n0.3,4\n0.4,5\n"), "covers only levels 0 to 0.4");
  CHECK_REFUSED(calibration_of("level,cd\n0,9\n0.2,7\n0.5,5\n0.7,3\n1,1\n"), "do not rise");
}

TEST_CASE("a simulated screen's curve is found from its photometer readings", "[lab]") {
  for (const Json& c : cases_in("photometer.json")) {
    INFO(c["file"].dump() << c["guns"].dump());
    const auto fitted = [&] { return calibration_of(case_file(c["file"]), c["guns"].get<Guns>()); };
    if (c.contains("refusal")) {
      CHECK_REFUSED(fitted(), c["refusal"].get<std::string>());
      continue;
    }
    const Calibration fit = fitted();
    CHECK(fit.outliers() == c["outliers"].get<std::size_t>());
    for (const auto& [level, luminance] : c["luminances"].get<std::vector<std::array<double, 2>>>()) {
      CHECK_NEAR(fit.luminance(level), luminance, c["tolerance"].get<double>() * luminance);
    }
  }
}

TEST_CASE("labs' own photometer files are fitted, or refused with the reason", "[lab]") {
  const auto full = reference_file("gamma/hrl_max7full.csv");
  if (!full) return;
  const Calibration fit = calibration_of(*full);
  CHECK(fit.residual() < 0.005);
  // These two read 74.4 and 507, and the levels just below them 66.2 and 481.3.
  CHECK_NEAR(fit.luminance(0.4677), 66.9, 0.3);
  CHECK_NEAR(fit.white(), 483.7, 1);
  CHECK_REFUSED(calibration_of(*reference_file("gamma/hrl_max7.csv")), "covers only");
  const Calibration red = calibration_of(*reference_file("gamma/ptb3testcal_rgb.csv"), {true, false, false});
  CHECK_NEAR(red.luminance(0.2), 0.0718035, 1e-6);
  CHECK(red.black() < 0.008);
}

TEST_CASE("crosstalk cancels in linear light, and what clips reaches the model as a ghost", "[lab]") {
  const Rig rig = rig_of("stereo = 'anaglyph'\ncrosstalk = 0.1");
  const auto seen = [&](float left, float right) {
    StereoImage images{EyeImage{1, 1, 0.5, {0, 0, 1, 1}, {left}}, EyeImage{1, 1, 0.5, {0, 0, 1, 1}, {right}}};
    const double clipped = rig.apply_crosstalk(images);
    return glm::dvec3(images[left_eye].pixels[0], images[right_eye].pixels[0], clipped);
  };
  CHECK(seen(0.75, 0.25) == glm::dvec3(0.75, 0.25, 0));
  CHECK_NEAR(seen(1, 0).y, 0.1 / 1.1, 1e-6);
  CHECK(seen(1, 0).z == 1);
  const Source leaky{Asset::make("rig.toml", plain_rig + "stereo = 'anaglyph'\ncrosstalk = 0.1")};
  const auto clipping = [](const Study& study) {
    return crosstalk_clipping(study.experiment(), study.apparatus());
  };
  CHECK(clipping({shipped_experiment("convergence-distance"), {}, leaky, 65}) > 0);
  CHECK(clipping({shipped_experiment("v1-open-loop"), {"factors.contrast=[0.5]"}, leaky, 65}) == 0);
}

TEST_CASE("a person's trace gives gain and latency after its baseline, and a blink or a saccade rejects it",
          "[lab]") {
  const Study study = Study::from_files("dead-leaves-tracker");
  const auto measures = [&](const Outcome& outcome) {
    return measure_gaze(study.experiment().measures, {{"step_arcmin", 30.0}}, outcome, false);
  };
  const Values clean = measures(tracked());
  CHECK_NEAR(std::get<double>(clean.at("gain")),
             1 - (std::exp(-220.0 / 120) - std::exp(-300.0 / 120)) * 120 / 80, 0.002);
  CHECK_NEAR(std::get<double>(clean.at("latency_ms")), 180,
             12);  // the rise is curved, and the rule draws a line
  const Values blink = measures(tracked([](GazeSample& s) {
    s.horizontal_deg[right_eye] = s.time_us == 300'000 ? std::nan("") : s.horizontal_deg[right_eye];
  }));
  CHECK(blink.at("gaze_rejected") == Value("blink"));
  CHECK(!blink.contains("gain"));
  CHECK(measures(tracked([](GazeSample& s) {
          s.vertical_deg.fill(s.time_us > 250'000 ? 1.5 : 0);
        })).at("gaze_rejected") == Value("saccade"));
  CHECK(measures(tracked([](GazeSample& s) { s.vertical_deg.fill(s.time_us > 600'000 ? 1.5 : 0); })) ==
        clean);
  Outcome cut = tracked();
  cut.gaze.resize(250);
  CHECK(measures(cut).at("gaze_rejected") == Value("no_samples"));
}

namespace {

std::vector<GazeSample> samples_of(const Recording& recording) {
  std::vector<GazeSample> samples;
  recording.for_each_sample([&](const GazeSample& sample) { samples.push_back(sample); });
  return samples;
}

}  // namespace

TEST_CASE("a photometer's table is read by its columns' names, and what is no repeat is refused", "[lab]") {
  const auto table = [](const std::string& header, const std::function<std::string(int, double)>& row) {
    std::string text = header + "\n";
    for (int level = 0; level <= 255; level += 15) text += row(level, std::pow(level / 255.0, 2.4)) + "\n";
    return read_table(text, "t.csv");
  };
  const auto fit = [](const Table& readings, Eye eye) {
    return Calibration(readings, eye, {true, true, true});
  };
  const auto with_clock = [](int level, double light) {
    return fmt::format("{},{},{}", 3 * level, level, 80 * light);
  };
  const auto with_spread = [](int level, double light) {
    return fmt::format("{},{},{},0.31", level, 80 * light, light);
  };
  for (const Table& one :
       {table("Time (s),Grey level,cd/m2", with_clock), table("elapsed seconds,dac,result", with_clock),
        table("level,mean,SD,x", with_spread), table("input,Y,std_err,z", with_spread)}) {
    CHECK_NEAR(fit(one, right_eye).gamma(), 2.4, 0.001);
    CHECK_NEAR(fit(one, right_eye).white(), 80, 0.01);
  }
  const auto two_eyes = [](int level, double light) {
    return fmt::format("{},{},{}", level, 80 * light, 50 * light);
  };
  const auto a_row_each = [](int level, double light) {
    return fmt::format("Left,{0},{1}\nRight,{0},{2}", level, 80 * light, 50 * light);
  };
  for (const Table& two :
       {table("level,L,R", two_eyes), table("level,LumLeft,LumRight", two_eyes),
        table("level,OS (cd/m2),OD (cd/m2)", two_eyes), table("eye,level,luminance", a_row_each)}) {
    CHECK_NEAR(fit(two, left_eye).white(), 80, 0.01);
    CHECK_NEAR(fit(two, right_eye).white(), 50, 0.01);
  }
  CHECK_NEAR(fit(table("level,cd/m2,fL", two_eyes), left_eye).white(), 80, 0.01);
  CHECK_NEAR(fit(table("level,left fL,right fL", two_eyes), right_eye).white(), 50, 0.01);
  CHECK(fit(table("level,L,R", two_eyes), right_eye).columns() == "R against level");
  const auto guns = [](int level, double light) {
    return fmt::format("{},{},{},{}", level, 20 * light, 70 * light, 8 * light);
  };
  CHECK_NEAR(fit(table("level,R,G,B", guns), left_eye).white(), 98, 0.01);
  CHECK_REFUSED(fit(table("level,links,rechts", two_eyes), left_eye), "not repeats");
}

TEST_CASE("in an ASC file each eye is valid alone, and each block has its own layout", "[lab]") {
  const Recording recording = read_asc(scratch_file(
      "a.asc",
      "** a header\r\nMSG 5 DISPLAY_COORDS 0 0 1023 767\r\nSTART 10 LEFT RIGHT SAMPLES EVENTS\r\nSAMPLES "
      "GAZE LEFT RIGHT RATE 500.00\r\n"
      "10\t 521.5\t 373.5\t 900\t 501.5\t 383.5\t 900\t.....\r\n12\t .\t .\t 0.0\t 501.5\t 383.5\t "
      "900\t.C...\r\nEND 13\r\n"
      "  7554.5 200.42\r\nSTART 20 RIGHT SAMPLES\r\n20 411.5 383.5 900 ...\r\nMSG 21 PANUM s1 1 5\r\n"));
  const std::vector<GazeSample> samples = samples_of(recording);
  REQUIRE(samples.size() == 3);
  CHECK(samples[0].vergence_deg() == 20);
  CHECK(samples[0].vertical_deg[left_eye] == 10);
  CHECK(std::isnan(samples[1].vergence_deg()));
  CHECK(std::isnan(samples[2].vergence_deg()));
  CHECK(samples[2].horizontal_deg[right_eye] == -100);
  CHECK(recording.messages.back().detail == "PANUM s1 1 5");
  CHECK_REFUSED(samples_of(read_asc(scratch_file("a.asc", "START 1 LEFT RIGHT\n10 1 2 3\n"))),
                "a.asc:2: the line is cut short");
}

TEST_CASE("simulated ASC files of one eye or two, remote or not, give back every sample", "[lab]") {
  for (const Json& c : cases_in("eyelink.json")) {
    INFO(c["file"].dump());
    const Recording recording = read_asc(scratch_file("a.asc", case_file(c["file"])));
    CHECK(recording.screen_px ==
          glm::dvec2(c["screen_px"][0].get<double>(), c["screen_px"][1].get<double>()));
    REQUIRE(!recording.messages.empty());
    CHECK(recording.messages.back().time_us == c["marker_us"].get<Microseconds>());
    // The file has tenths of a pixel.
    const auto written = [](double px) { return std::isnan(px) ? Json() : Json(std::round(10 * px) / 10); };
    Json samples;
    for (const GazeSample& s : samples_of(recording)) {
      samples.push_back({s.time_us, written(s.horizontal_deg[left_eye]), written(s.vertical_deg[left_eye]),
                         written(s.horizontal_deg[right_eye]), written(s.vertical_deg[right_eye])});
    }
    CHECK(Json::diff(samples, c["samples"]).dump() == "[]");
  }
}

TEST_CASE("real ASC files parse, with their lost eyes counted", "[lab]") {
  const auto remote = reference_file("eyetracking/binoRemote500.asc");
  if (!remote) return;
  const auto eyes_lost = [](const std::string& text) {
    std::array<int, 3> counts{};
    for (const GazeSample& s : samples_of(read_asc(scratch_file("a.asc", text)))) {
      ++counts[static_cast<std::size_t>(
          std::ranges::count_if(s.horizontal_deg, [](double x) { return std::isnan(x); }))];
    }
    return counts;
  };
  CHECK(eyes_lost(*remote) == std::array{12366 - 9 - 29, 9, 29});
  CHECK(eyes_lost(*reference_file("eyetracking/mono500.asc"))[0] == 0);
  CHECK(eyes_lost(*reference_file("eyetracking/bino1000.asc"))[0] > 3000);
}

TEST_CASE("Pupil Labs vergence comes from the two eyes' directions, not from the tracker's depth", "[lab]") {
  const Recording core = read_pupil(
      scratch_file("g.csv",
                   "gaze_timestamp,confidence,gaze_point_3d_z,gaze_normal0_x,gaze_normal0_y,gaze_normal0_z,"
                   "gaze_normal1_x,gaze_normal1_y,gaze_normal1_z\n"
                   "1.5,0.9,99999,-0.05,0,1,0.05,-0.1,1\n1.6,0.9,1,,,,0.05,0,1\n1.7,0.1,1,0,0,1,0,0,1\n"),
      scratch_file("a.csv", "index,timestamp,label\n0,1.55,PANUM s1 1 5\n"));
  CHECK_NEAR(samples_of(core)[0].vergence_deg(), 2 * degrees(std::atan(0.05)), 1e-9);
  CHECK(samples_of(core)[0].vertical_deg[left_eye] > 5);
  CHECK(std::isnan(samples_of(core)[1].vergence_deg()));
  CHECK(std::isnan(samples_of(core)[2].vergence_deg()));
  CHECK(core.messages[0].time_us == 1'550'000);
  const Recording neon =
      read_pupil(scratch_file("g.csv",
                              "timestamp [ns],optical axis left x,optical axis left y,optical axis left "
                              "z,optical axis right x,optical axis right y,optical axis right z\n"
                              "1700000000005000000,0.05,0,1,-0.05,0,1\n"),
                 scratch_file("e.csv", "timestamp [ns],name\n1700000000000000000,start\n"));
  CHECK(samples_of(neon)[0].time_us - neon.messages[0].time_us == 5000);
  CHECK(samples_of(neon)[0].vergence_deg() == samples_of(core)[0].vergence_deg());
}

}  // namespace panum::testing
