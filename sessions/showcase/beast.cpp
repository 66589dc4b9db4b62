#include "models/beast/beast.hpp"
#include "models/beast/training.hpp"
#include "sessions/analysis/dataset.hpp"
#include "sessions/showcase/beast_trials.hpp"
#include "sessions/showcase/histogram.hpp"
#include "sessions/showcase/reproduce.hpp"
#include "stimuli/base/statistics.hpp"

namespace panum {
namespace {

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

template <class ValueOf>
Panel retina_map(const std::string& title, ValueOf value_of) {
  const RetinaGrid& grid = RetinaGrid::standard();
  const int half = grid.side() / 2;
  const double pitch_deg = RetinaGrid::edge_deg / half;
  Panel panel{title, "degrees right", "degrees up"};
  for (int j = -half; j <= half; ++j) {
    for (int i = -half; i <= half; ++i) panel.map.push_back({i * pitch_deg, j * pitch_deg, 0});
  }
  for (std::size_t cell = 0; cell < grid.size(); ++cell) {
    const glm::ivec2 at = grid.position(cell) + half;
    (*(panel.map.begin() + std::ptrdiff_t{at.y} * grid.side() + at.x))[2] = value_of(cell);
  }
  return panel;
}

std::vector<Panel> retina_pair(const std::vector<Sphere>& spheres) {
  const Retinas retinas = cast_retinas({spheres, spheres});
  return {retina_map("left eye", [&](std::size_t cell) { return retinas[cell]; }),
          retina_map("right eye", [&](std::size_t cell) { return retinas[retinas.size() / 2 + cell]; })};
}

class Beasts {
 public:
  Beasts(const ReproduceOptions& options, Page& page, const Progress& progress)
      : files_(model_files(standard_models(), {}, progress)),
        weights_(options.weights.empty() ? std::string(default_beast_weights) : options.weights),
        network_(Network::from_bytes(files_->get(weights_)->bytes, weights_)),
        page_(page),
        progress_(progress) {}

  void main_test() {
    Figure figure{"choices",
                  "Where the beast turns in 500 noisy trials, with spheres at 4 and 10 cm. The near one is "
                  "drawn at +15 degrees and the far one at -15.",
                  3,
                  {}};
    for (const auto& [name, near_deg, far_deg, needed] : {std::tuple("A: both 1.1 cm across", 0.0, 0.0, 0.99),
                                                          {"B: both 15 deg", 15, 15, 0.99},
                                                          {"C: near 10 deg, far 15 deg", 10, 15, 0.97}}) {
      const Observations trials = pairs({{"near_deg", near_deg}, {"far_deg", far_deg}}, 500);
      std::vector<double> azimuths;
      for (const Observation& trial : trials) {
        azimuths.push_back(*trial.number("turn_azimuth_deg") * *trial.number("near_side"));
      }
      figure.panels.push_back(
          {name, "chosen azimuth (deg)", "density", {histogram("", 1, azimuths, {-43.75, 43.75}, 15)}});
      claims.push_back({.kind = Claim::Kind::of_source,
                        .claim = fmt::format("It turns to the nearer sphere in condition {}", name),
                        .measured = percent(share_of(trials, hits_near)),
                        .criterion = "at least " + percent(needed),
                        .holds = share_of(trials, hits_near) >= needed});
    }
    page_.figure(std::move(figure));
    const Accuracy held_out = accuracy_on(network_, Scenes({}, 10'000, Rng(0, "held out")));
    claims.push_back({.kind = Claim::Kind::ours,
                      .claim = "It finds the nearest of four spheres in unseen scenes",
                      .measured = fmt::format("{} within 10 deg; {} exactly", percent(held_out.hits),
                                              percent(held_out.exact)),
                      .criterion = "at least 75% within 10 deg",
                      .holds = held_out.hits >= 0.75});
    const double control =
        share_of(pairs({{"far_deg", 10.0}, {"own_jitter_deg", 3.0}}, 2000, ",same_image=true"), chooses_near);
    claims.push_back({.kind = Claim::Kind::ours,
                      .claim = "With the same image in both eyes it is at chance",
                      .measured = percent(control),
                      .criterion = "40% to 65%",
                      .holds = control > 0.4 && control < 0.65});
  }

  void pair_experiments() {
    Panel distance{
        "Distance (both 10 deg)", "near sphere's distance (cm)", "near one chosen", {}, false, Range{0, 1}};
    for (const double far_iu : {6, 10}) {
      Series& series = distance.series.emplace_back(Series{
          fmt::format("far one at {} cm", far_iu), Series::joined_points, distance.series.size() + 1, {}});
      for (int near_iu = 2; near_iu <= far_iu; near_iu += 2) {
        series.add(near_iu, share(pairs({{"near_iu", 1.0 * near_iu},
                                         {"far_iu", far_iu},
                                         {"far_deg", 10.0},
                                         {"own_jitter_deg", 3.0}}),
                                  chooses_near));
      }
    }
    Panel size{"Size (4 against 10 cm; far one 15 deg)",
               "near sphere's size (deg)",
               "near one chosen",
               {{"", Series::joined_points, 0, {}}},
               false,
               Range{0, 1}};
    for (const double near_deg : {4, 6, 8, 10, 15}) {
      size.series[0].add(near_deg,
                         share(pairs({{"near_deg", near_deg}, {"own_jitter_deg", 3.0}}), chooses_near));
    }
    add_stronger_form(
        {.claim = "It chooses the nearer sphere whatever their sizes",
         .measured = fmt::format("a near sphere of 4 deg is chosen in {}", percent(size.series[0].data[0].y)),
         .criterion = "over 50%",
         .holds = size.series[0].data[0].y > 0.5},
        claims);
    page_.figure({"pairs",
                  "The pair experiments, with each sphere jittered by up to 3 degrees, and 95% intervals.",
                  2,
                  {distance, size}});
  }

  void limits() {
    Panel vertical{"Vertical disparity",
                   "vertical disparity (deg)",
                   "median elevation error (deg)",
                   {{"", Series::joined_points, 0, {}}}};
    std::map<double, std::vector<double>> errors;
    const auto turns =
        simulate_shipped("beast-vertical", {"factors.vertical_deg=[0, 5, 10, 15, 20, 25, 30]", "repeats=500"},
                         {model()}, *files_, false, progress_);
    for (const Observation& trial : turns[0].trials) {
      errors[*trial.number("vertical_deg")].push_back(elevation_error_deg(trial));
    }
    for (const auto& [disparity, values] : errors) vertical.series[0].add(disparity, median(values));
    claims.push_back({.kind = Claim::Kind::ours,
                      .claim = "It splits a small vertical disparity, and follows one eye in a large one",
                      .measured = fmt::format("error {:.1f} deg at 10 deg and {:.1f} deg at 30 deg",
                                              median(errors[10]), median(errors[30])),
                      .criterion = "under 3.5 deg, and over 12 deg",
                      .holds = median(errors[10]) < 3.5 && median(errors[30]) > 12});
    Panel ghost{"Ghost matches (both at 10 cm)",
                "each sphere's azimuth (deg)",
                "turns to the midpoint",
                {{"", Series::joined_points, 0, {}}},
                false,
                Range{0, 1}};
    for (const double apart_deg : {10, 15, 20}) {
      ghost.series[0].add(apart_deg, share(pairs({{"near_iu", 10.0},
                                                  {"far_deg", 10.0},
                                                  {"apart_deg", apart_deg},
                                                  {"shared_jitter_deg", 3.0}}),
                                           chooses_ghost));
    }
    add_stronger_form({.claim = "It turns to a real sphere, though it matches nothing between the eyes",
                       .measured = fmt::format("with two at +-20 deg, it turns to their ghost in {}",
                                               percent(ghost.series[0].data[2].y)),
                       .criterion = "under 50%",
                       .holds = ghost.series[0].data[2].y < 0.5},
                      claims);
    page_.figure(
        {"limits",
         "Mantises split the difference up to 30 degrees or more, so here the beast differs from the animal.",
         2,
         {vertical, ghost}});
  }

  void maps() {
    const std::size_t ahead = Network::output_grid().closest({0, 0, 1});
    Figure weights{"weights",
                   "Weights on to the straight-ahead output. Each eye's excitation lies where a near object "
                   "would fall in it.",
                   2,
                   {}};
    for (const Eye eye : both_eyes) {
      weights.panels.push_back(retina_map(fmt::format("{} eye", eye_name(eye)), [&](std::size_t cell) {
        return network_.weights[eye * Network::inputs / 2 + cell][ahead];
      }));
    }
    page_.figure(std::move(weights));
    page_.figure({"scene", "A training scene: four spheres of 10 degrees, at different distances.", 2,
                  retina_pair(SceneRecipe().draw(Rng(3, "example")))});
    std::vector<Sphere> clock;
    for (int hour = 0; hour < 8; ++hour) {
      const glm::dvec3 centre(5 * std::sin(hour * pi / 4), 5 * std::cos(hour * pi / 4), 5);
      clock.push_back(Sphere::subtending(Direction::of(centre), glm::length(centre), 20));
    }
    page_.figure({"projection",
                  "Eight spheres of 20 degrees round the clock, 5 cm ahead, to show how the retinas' "
                  "projection stretches them.",
                  2, retina_pair(clock)});
  }

  std::vector<Claim> claims;

 private:
  [[nodiscard]] std::string model() const { return "beast:weights=" + weights_; }

  static Estimate share(const Observations& trials, bool (*test)(const Observation&)) {
    return estimate_proportion(static_cast<double>(std::ranges::count_if(trials, test)),
                               static_cast<double>(trials.size()), Rng(0));
  }

  [[nodiscard]] Observations pairs(const Values& factors, std::size_t trials = 2000,
                                   const std::string& options = "") const {
    std::vector<std::string> overrides{fmt::format("repeats={}", trials / 2)};
    for (const auto& [name, value] : factors) {
      overrides.push_back(fmt::format("factors.{}=[{}]", name, to_text(value)));
    }
    return simulate_shipped("beast-pairs", overrides, {model() + options}, *files_, false, progress_)[0]
        .trials;
  }

  std::shared_ptr<const Assets> files_;
  std::string weights_;
  Network network_;
  Page& page_;
  const Progress& progress_;
};

}  // namespace

std::vector<Claim> reproduce_beast(const ReproduceOptions& options, Page& page, const Progress& progress) {
  Beasts run(options, page, progress);
  run.main_test();
  run.pair_experiments();
  run.limits();
  run.maps();
  return run.claims;
}

}  // namespace panum
