#include "paradigms/checks/audit.hpp"

#include <tbb/parallel_for.h>

#include <Eigen/Cholesky>
#include <boost/math/distributions/binomial.hpp>

namespace panum {
namespace {

constexpr std::size_t sample_size = 400;
constexpr int cells = 16;

// Fresh repetitions in a shuffled order. Adaptive tracks are tried at their two ends, where a cue would be
// largest.
std::vector<Trial> sample_trials(const Experiment& experiment) {
  const std::vector<Values> levels = experiment.procedure->levels_to_check();
  Rng rng(0, "audit");
  std::vector<Trial> trials;
  for (std::size_t i = 0; i < sample_size; ++i) {
    const Values level = std::array{levels.front(), levels.back(), levels.back()}[rng.below(3)];
    trials.push_back(
        resolve(experiment, {experiment.conditions.at(rng.below(experiment.conditions.size())), level,
                             fmt::format("audit {}", i), i % experiment.count("repeats")}));
  }
  return trials;
}

// Mean contrast and RMS contrast in each cell of a grid over `area`.
void add_features(const EyeImage& image, const Rect& area, std::vector<float>& features) {
  for (int row = 0; row < cells; ++row) {
    for (int column = 0; column < cells; ++column) {
      const Rect cell{area.x0 + column * area.width() / cells, area.y0 + row * area.height() / cells,
                      area.x0 + (column + 1) * area.width() / cells,
                      area.y0 + (row + 1) * area.height() / cells};
      const Rect held = cell.within(image.patch);
      float sum = 0;
      float squares = 0;
      for (int y = held.y0; y < held.y1 && !held.empty(); ++y) {
        const auto line = Eigen::Map<const Eigen::ArrayXf>(
                              image.pixels.data() + image.patch.index(held.x0, y), held.width()) -
                          image.background;
        sum += line.sum();
        squares += line.square().sum();
      }
      const auto pixels = static_cast<float>(std::max<std::size_t>(1, cell.area()));
      features.insert(features.end(), {sum / pixels, std::sqrt(squares / pixels)});
    }
  }
}

// The share right in five folds. `targets` has a column for each answer.
double cross_validate(Eigen::MatrixXf features, const Eigen::MatrixXf& targets) {
  const Eigen::Index count = features.rows();
  features.rowwise() -= features.colwise().mean().eval();
  features.array().rowwise() /= (features.colwise().norm().array() + 1e-4F).eval();
  const Eigen::MatrixXf kernel = features * features.transpose();
  double right = 0;
  for (Eigen::Index fold = 0; fold < 5; ++fold) {
    std::array<std::vector<Eigen::Index>, 2> rows;
    for (Eigen::Index i = 0; i < count; ++i) rows[i % 5 == fold ? 1 : 0].push_back(i);
    const auto& [train, test] = rows;
    Eigen::MatrixXf gram = kernel(train, train);
    gram.diagonal().array() += kernel.diagonal().mean() + 1e-6F;
    const Eigen::RowVectorXf base_rates = targets(train, Eigen::indexing::all).colwise().mean();
    const Eigen::MatrixXf centred = targets(train, Eigen::indexing::all).rowwise() - base_rates;
    const Eigen::MatrixXf votes =
        (Eigen::MatrixXf(kernel(test, train)) * gram.llt().solve(centred)).rowwise() + base_rates;
    for (std::size_t i = 0; i < test.size(); ++i) {
      Eigen::Index answer = 0;
      votes.row(static_cast<Eigen::Index>(i)).maxCoeff(&answer);
      right += targets(test[i], answer);
    }
  }
  return right / static_cast<double>(count);
}

}  // namespace

std::string MonocularAudit::describe() const {
  return fmt::format(
      "{}: a classifier got {:.0f}% right from the left eye alone and {:.0f}% from the right ({} trials, "
      "cross-validated; chance is {:.0f}%)",
      leaks[left_eye] || leaks[right_eye] ? "MONOCULAR CUE, so the task can be done without stereopsis"
                                          : "no monocular cue found",
      100 * accuracy[left_eye], 100 * accuracy[right_eye], trials, 100 * chance);
}

std::optional<MonocularAudit> audit_monocular_cues(const Experiment& experiment, const Apparatus& apparatus) {
  if (!experiment.task.has_answer()) return std::nullopt;
  std::vector<Trial> trials = sample_trials(experiment);
  std::erase_if(trials, [](const Trial& trial) { return !trial.answer_key.answer; });
  const std::vector<std::string> options = names_of(experiment.task.fixed.keys);
  Eigen::MatrixXf targets = Eigen::MatrixXf::Zero(std::ssize(trials), std::ssize(options));
  std::map<std::size_t, Rect> areas;  // for each phase, all that any trial draws on
  std::size_t most_channels = 1;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    targets(static_cast<Eigen::Index>(i),
            std::ranges::find(options, trials[i].answer_key.answer) - options.begin()) = 1;
    const Renderer renderer(trials[i].shown, apparatus);
    most_channels = std::max(most_channels, static_cast<std::size_t>(renderer.channels()));
    for (std::size_t phase = 0; phase < trials[i].shown.phases.size(); ++phase) {
      renderer.for_each_layer({phase}, [&](const LayerType& type, const LayerInput& input) {
        for (const Aperture& aperture : type.place(input).apertures) {
          areas[phase] = areas[phase].with(aperture.bounds().within(input.viewing.screen()));
        }
      });
    }
  }
  if (trials.size() < 50 || areas.empty() ||
      targets.colwise().sum().maxCoeff() == static_cast<float>(trials.size())) {
    return std::nullopt;
  }

  PerEye<Eigen::MatrixXf> features;
  features.fill(Eigen::MatrixXf(trials.size(), most_channels * areas.size() * 2 * cells * cells));
  tbb::parallel_for(std::size_t{0}, trials.size(), [&](std::size_t i) {
    Renderer renderer(trials[i].shown, apparatus);
    for (const Eye eye : both_eyes) {
      std::vector<float> row;
      for (const auto& [phase, area] : areas) {
        const auto channels = renderer.seen_channels({phase});
        for (std::size_t channel = 0; channel < most_channels; ++channel) {
          add_features((*channels)[channel % channels->size()][eye], area, row);
        }
      }
      features[eye].row(static_cast<Eigen::Index>(i)) =
          Eigen::Map<Eigen::RowVectorXf>(row.data(), std::ssize(row));
    }
  });
  const auto count = static_cast<double>(trials.size());
  MonocularAudit audit{trials.size(), targets.colwise().sum().maxCoeff() / count};
  for (const Eye eye : both_eyes) {
    audit.accuracy[eye] = cross_validate(std::move(features[eye]), targets);
    audit.leaks[eye] = 1 - boost::math::cdf(boost::math::binomial(count, audit.chance),
                                            std::max(0.0, std::round(audit.accuracy[eye] * count) - 1)) <
                       0.001;
  }
  return audit;
}

double crosstalk_clipping(const Experiment& experiment, const Apparatus& apparatus) {
  double most = 0;
  if (!apparatus.rig.has_crosstalk()) return most;
  const std::vector<Trial> trials = sample_trials(experiment);
  Channels channels;
  for (const Trial& trial : std::span(trials).first(40)) {
    for (std::size_t phase = 0; phase < trial.shown.phases.size(); ++phase) {
      Renderer(trial.shown, apparatus).draw({phase, 0, trial.task.first_setting()}, channels);
      for (StereoImage& images : channels) most = std::max(most, apparatus.rig.apply_crosstalk(images));
    }
  }
  return most;
}

}  // namespace panum
