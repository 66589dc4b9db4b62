// Experiments that would run, and not as they were meant to.
#include <set>

#include "paradigms/checks/survey.hpp"
#include "stimuli/base/text.hpp"
#include "tests/support/testing.hpp"

namespace panum::testing {
namespace {

constexpr const char* masking = R"toml(
  factors = { masked_eye = ["left", "right"], size = [1, 2], cued = ["yes", "no"] }
  draws = { side = "= choice(-1, 1)", word = "= choice('Near', 'Far')" }
  phase = [{ name = "p", duration_ms = 50, layer = [{ type = "grating", field_deg = "= size", eye = "= masked_eye" }] }]
  task = { type = "choice", keys = { near = "Down", far = "Up" }, answer = { near = "= side > 0", far = "= side < 0" } })toml";

Study with_contrast(const std::string& formula, std::vector<std::string> overrides = {}) {
  overrides.push_back("phase.p.layer[0].contrast=\"= " + formula + "\"");
  return study_of(masking, overrides);
}

std::string obstacles(const std::vector<std::string>& overrides) {
  const Study study = study_of(masking, overrides);
  return join(survey(study.experiment(), study.apparatus(), {}).impossible(), "\n");
}

std::vector<Trial> trials_of(const Study& study, const Ordering& ordering) {
  std::vector<Trial> trials;
  for (Schedule schedule(study.experiment(), ordering); const auto trial = schedule.next_trial();) {
    trials.push_back(*trial);
    schedule.record({.response = Response::from_text(trial->answer_key.answer, false)});
  }
  return trials;
}

// A random formula of && and || over fractions and names, and its truth.
std::pair<std::string, bool> random_logic(Rng& rng, int depth) {
  if (depth == 0 || rng.chance(0.2)) {
    return std::array<std::pair<std::string, bool>, 6>{{{"0.5", true},
                                                        {"(1/4)", true},
                                                        {"0", false},
                                                        {"half", true},
                                                        {"none", false},
                                                        {"-0.1", true}}}[rng.below(6)];
  }
  const auto [left, left_holds] = random_logic(rng, depth - 1);
  const auto [right, right_holds] = random_logic(rng, depth - 1);
  if (rng.chance(0.5)) return {"(" + left + " && " + right + ")", left_holds && right_holds};
  return {"(" + left + " || " + right + ")", left_holds || right_holds};
}

}  // namespace

TEST_CASE("any number but zero is true, in constants as in names", "[slips]") {
  Rng rng(1);
  for (int i = 0; i < 300; ++i) {
    const auto [formula, holds] = random_logic(rng, 3);
    INFO(formula);
    CHECK(Expression(formula + " ? 1 : 0").evaluate({{"half", 0.5}, {"none", 0.0}}) ==
          Value(holds ? 1.0 : 0.0));
  }
  CHECK(Expression("1 || 0 && 0").evaluate({}) == Value(1.0));
}

TEST_CASE("a test that cannot come out as it was meant to is refused", "[slips]") {
  CHECK_REFUSED(with_contrast("masked_eye == 'Left' ? 0.1 : 0.2"), "letter case");
  CHECK_REFUSED(with_contrast("'near' != (word) ? 0.1 : 0.2"), "its value is 'Near'");
  CHECK_REFUSED(with_contrast("previous_masked_eye == 'L' ? 0.1 : 0.2"), "never equals");
  CHECK_REFUSED(with_contrast("masked_eye == 'left' ? 0.1 : masked_eye == 'rihgt' ? 0.2 : 0.3"),
                "never equals");
  CHECK_REFUSED(with_contrast("size == '1' ? 0.1 : 0.2"), "its value is 1");
  CHECK_REFUSED(with_contrast("cued == 1 ? 0.1 : 0.2"), "never equals");
  CHECK_REFUSED(with_contrast("cued ? 0.1 : 0.2"), "always passes");
  CHECK_REFUSED(with_contrast("0 < size <= 1 ? 0.1 : 0.2"), "a < x && x < b");
  CHECK_REFUSED(with_contrast("0.1 < min(t, 1) < 0.2 ? 0.1 : 0.2"), "a < x && x < b");
  CHECK_REFUSED(with_contrast("size == 3 || 2 ? 0.1 : 0.2"), "x == 1 || x == 2");
  CHECK_REFUSED(with_contrast("cued == 'yes' ? 0.1 : 0.2", {"factors.cued=['yes.', 'no']"}),
                "its value is 'yes.'");
  CHECK(with_contrast("cued == 'high' ? 0.1 : 0.2", {"factors.cued=['high', 'hihg', 'low']"})
            .experiment()
            .notes.size() == 1);
  CHECK_REFUSED(with_contrast("cued == 'yes' ? 0.1 : 0.2", {"catch={one_in=2, set={cued='Yes'}}"}),
                "its value is 'Yes'");
  for (const char* levels : {"['left', 'Left', 'right']", "['left', 'lfet', 'right']"}) {
    CHECK(with_contrast("cued == 'left' ? 0.1 : 0.2", {std::string("factors.cued=") + levels})
              .experiment()
              .notes.size() == 1);
  }
  for (const char* pasted : {"<b>yes</b>&nbsp;", "yes\\nsee note", "\\u001b[32myes\\u001b[0m"}) {
    CHECK_REFUSED(with_contrast("cued == 'yes' ? 0.1 : 0.2",
                                {fmt::format("catch={{one_in=2, set={{cued=\"{}\"}}}}", pasted)}),
                  "write both alike");
  }
  CHECK_REFUSED(with_contrast("rnd()"), "rnd");
  for (const char* sound :
       {"(size > 1) == (side > 0) ? 0.1 : 0.2", "size > 0 && size < 2 ? 0.1 : size >= 2 ? 0.2 : 0.3",
        "masked_eye == 'left' ? 0.1 : masked_eye == 'both' ? 0.2 : 0.3", "size == 7 ? 0.1 : 0.2",
        "max(size < 2, side < 0) / 2"}) {
    CHECK(refusal([&] { with_contrast(sound); }).empty());
  }
  CHECK(refusal([] {
          with_contrast("masked_eye == 'left' ? 0.1 : 0.2", {"factors.masked_eye=['right']"});
        }).empty());
}

TEST_CASE("--set refuses a new name that is likely a slip, and adds one that is not", "[slips]") {
  CHECK_REFUSED(study_of(masking, {"factors.masked=['left']"}), "\"masked_eye\"");
  CHECK_REFUSED(study_of(masking, {"factors.sise=[3]"}), "\"size\"");
  CHECK_REFUSED(study_of(masking, {"draws.sid=1"}), "\"side\"");
  CHECK_REFUSED(study_of(masking, {"factors.contrast=[0.1]"}), "nothing uses");
  CHECK_REFUSED(study_of(masking, {"task.keys.naer='N'"}), "\"near\"");
  CHECK(with_contrast("sizes", {"factors.sizes=[0.1, 0.2]"}).experiment().conditions.size() == 16);
  CHECK(study_of(masking, {"factors.visit=[2]"}).experiment().conditions.at(0).contains("visit"));
}

TEST_CASE("a layer that is hidden in every trial is refused, and one that is ever seen is not", "[slips]") {
  const auto of_layers = [](const std::string& layers) {
    return obstacles({"phase.p.layer=[" + layers + "]"});
  };
  for (const char* hidden :
       {"{type='grating', contrast=0.3}, {type='grating', contrast=0.01}",
        "{type='grating', sigma_deg=1}, {type='grating', sigma_deg=1, contrast=0.01}",
        "{type='noise', aperture='circle', edge_deg=1}, {type='grating', aperture='circle', edge_deg=1}",
        "{type='nonius'}, {type='dead_leaves'}",
        "{type='cross', eye='left'}, {type='disc', distance_cm=44, diameter_deg=2}"}) {
    INFO(hidden);
    CHECK(of_layers(hidden).find("layer[0]") != std::string::npos);
  }
  for (const char* seen :
       {"{type='noise'}, {type='grating', sigma_deg=1}",
        "{type='grating', eye='left'}, {type='noise', eye='right'}",
        "{type='cross'}, {type='random_dots', dots_per_deg2=3}", "{type='cross'}, {type='frame'}",
        "{type='cross'}, {type='noise', visible='= size > 1'}",
        "{type='cross'}, {type='noise', field_deg=3, x_deg='= 100 * t'}",
        ("{type='disc', distance_cm=44, diameter_deg=2}, {type='disc', distance_cm=44, diameter_deg=1.8, "
         "luminance=0.5}")}) {
    INFO(seen);
    CHECK(of_layers(seen).empty());
  }
}

TEST_CASE("whatever would stop a session partway is found before it starts", "[slips]") {
  const auto staircase = [](const std::string& keys, const std::string& use) {
    return obstacles({"procedure={type='staircase', vary='level', " + keys + "}",
                      "phase.p.layer[0].type='noise'", "phase.p.layer[0]." + use});
  };
  CHECK(staircase("start=0.5, min=0, step_sizes=[0.2]", "contrast='= level'").find("level = 1.1") !=
        std::string::npos);
  CHECK(staircase("start=2, max=4, step_type='db', step_sizes=[6]", "field_deg='= level'")
            .find("give it a higher min") != std::string::npos);
  CHECK(staircase("start=4, min=1, max=8, step_sizes=[1, 0.5]", "refresh_frames='= level'").find("whole") !=
        std::string::npos);
  CHECK(staircase("start=0.5, max=1, step_type='log', step_sizes=[0.1]", "contrast='= level'").empty());

  // Neither end is at fault in these.
  CHECK(staircase("start=0.5, min=-1, max=1, step_sizes=[0.1]", "contrast='= 0.01 / abs(level)'")
            .find("level = 0,") != std::string::npos);
  CHECK(obstacles(
            {"procedure={type='staircase', vary='level', start=900, min=0, max=1000, step_sizes=[20, 10, 5]}",
             "phase.p.duration_ms='= level'"})
            .find("level = 5,") != std::string::npos);

  const std::string ramp = "phase=[{layer=[{type='grating', contrast='= t / 3000'}]}]";
  CHECK(obstacles({ramp}).find("after a wait of") != std::string::npos);
  CHECK(obstacles({ramp, "task.timeout_ms=90000"}).empty());
  CHECK(obstacles({replace_all(ramp, "t / 3000", "min(t / 3000, 1)")}).empty());
  CHECK(obstacles({"task={type='adjust', min=-1, max=1, start=0.5, step=0.25}",
                   "phase=[{layer=[{type='bar', length_deg='= abs(setting)'}]}]"})
            .find("length_deg") != std::string::npos);
}

TEST_CASE("a track may not reach a level at which no answer is right", "[slips]") {
  const auto track = [](const std::string& bounds, const std::string& signed_by) {
    return study_of(masking,
                    {"procedure={type='staircase', vary='level', start=4, step_sizes=[1], " + bounds + "}",
                     fmt::format("task.answer={{near='= {0} > 0', far='= {0} < 0'}}", signed_by)});
  };
  CHECK_REFUSED(track("min=0", "side * level"), "level = 0");
  CHECK_REFUSED(track("min=-3", "side * level"), "level = 0");
  CHECK_REFUSED(track("min=1", "side * (size - 2)"), "size = 2");
  CHECK(refusal([&] { track("min=0.5", "side * level"); }).empty());
  CHECK(refusal([&] { track("min=0", "side"); }).empty());
}

TEST_CASE("a comparison that rounding error would decide is refused", "[slips]") {
  for (const char* test : {"size / 10 + 0.1 == 0.3", "0.3 != (size / 10 + 0.1)",
                           "side > 0 && max(0, size * 0.1 + 0.1) > 0.3", "cos(radians(90 * size)) > 0"}) {
    INFO(test);
    CHECK_REFUSED(with_contrast(fmt::format("{} ? 0.1 : 0.2", test)), "rounding error");
  }
  for (const char* test :
       {"size / 10 + 0.1 >= 0.3", "round(1e6 * (size/10+0.1)) == round(1e6 * (0.3))", "size / 4 == 0.5"}) {
    CHECK(refusal([&] { with_contrast(fmt::format("{} ? 0.1 : 0.2", test)); }).empty());
  }
}

TEST_CASE("the key for seeing double has no other meaning", "[slips]") {
  for (const char* task :
       {"type='rating', unfused_key='1'", "type='magnitude', min=-1, max=1, unfused_key='-'",
        "type='adjust', min=0, max=1, start=0, step=1, unfused_key='PadUp'"}) {
    CHECK_REFUSED(study_of(masking, {fmt::format("task={{{}}}", task)}), "two meanings");
  }
  CHECK(refusal([] { study_of(masking, {"task={type='rating', unfused_key='0'}"}); }).empty());
}

TEST_CASE("a level that is listed twice gets fresh trials", "[slips]") {
  std::set<Seed> seeds;
  for (const Trial& trial : trials_of(study_of(masking, {"factors.size=[1, 1, 1, 2]", "repeats=3"}), {})) {
    seeds.insert(trial.shown.seed);
  }
  CHECK(seeds.size() == 48);
}

TEST_CASE("each session's track has its own run of right answers, unless it is to be shared", "[slips]") {
  const auto runs = [](const std::vector<std::string>& overrides) {
    const Study study = Study::from_files("stereoacuity", overrides);
    std::set<std::string> distinct;
    for (std::size_t observer = 0; observer < 5; ++observer) {
      std::string run;
      // Catch trials fall at other places in each order.
      for (const Trial& trial : trials_of(study, Ordering::simulated(1, observer))) {
        run += *trial.answer_key.answer;
      }
      distinct.insert(run);
    }
    return distinct.size();
  };
  CHECK(runs({"catch.one_in=10000"}) == 5);
  CHECK(runs({"catch.one_in=10000", "track_draws='shared'"}) == 1);
}

}  // namespace panum::testing
