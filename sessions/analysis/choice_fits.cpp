#include "sessions/analysis/choice_fits.hpp"

#include "sessions/statistics/guess_rate.hpp"
#include "sessions/statistics/sensitivity.hpp"
#include "sessions/statistics/signal_detection.hpp"
#include "stimuli/base/text.hpp"

namespace panum {

namespace {

struct PanelLevels {
  std::vector<Level> all;
  /// Those where the last option was right, and where another was.
  std::vector<Level> with_signal, without;
};

std::map<std::string, PanelLevels> levels_by_panel(const Observations& trials, const AnalysisPlan& plan,
                                                   Fits& fits) {
  std::map<std::string, PanelLevels> panels;
  for (const Observation& trial : trials) {
    const std::optional<double> x = trial.number(plan.x);
    const std::optional<double> y = y_of(plan, trial);
    if (!x || !y) continue;
    const auto [panel, is_new] = panels.try_emplace(panel_of(plan, trial));
    if (is_new) fits.conditions[panel->first].factors = group_of(plan, trial);
    const Level& level = panel->second.all.emplace_back(Level{*x, std::round(*y * trial.count), trial.count});
    if (trial.answer) {
      (trial.answer == plan.options.back() ? panel->second.with_signal : panel->second.without)
          .push_back(level);
    }
  }
  return panels;
}

bool can_show_bias(const PanelLevels& levels, const AnalysisPlan& plan, const PsychometricOptions& options) {
  const auto has_a_curve = [](const std::vector<Level>& own) {
    constexpr std::size_t fewest_trials = 10;
    return own.size() >= fewest_trials &&
           std::ranges::min(own, {}, &Level::x).x < std::ranges::max(own, {}, &Level::x).x;
  };
  const bool scores_right_answers =
      plan.option.empty() && (plan.measure.empty() || plan.measure == "correct");
  return plan.options.size() == 2 && options.guess == 0.5 && scores_right_answers &&
         has_a_curve(levels.with_signal) && has_a_curve(levels.without);
}

// In a yes/no task, the trials with no signal may all lie below every other level. Their proportion correct
// is no point of the curve, but their false alarms are its foot.
std::optional<std::vector<Level>> with_false_alarms(const PanelLevels& levels, const AnalysisPlan& plan) {
  if (plan.options.size() != 2 || !plan.option.empty() || !plan.measure.empty() ||
      levels.with_signal.empty() || levels.without.empty()) {
    return std::nullopt;
  }
  for (const auto& [blanks, signals] :
       {std::pair(&levels.without, &levels.with_signal), {&levels.with_signal, &levels.without}}) {
    const double level = blanks->front().x;
    constexpr std::size_t fewest_blanks = 10;
    const bool are_blank = blanks->size() >= fewest_blanks &&
                           std::ranges::all_of(*blanks, [&](const Level& one) { return one.x == level; });
    if (!are_blank || std::ranges::min(*signals, {}, &Level::x).x <= level) continue;
    std::vector<Level> seen = *signals;
    for (const Level& blank : *blanks) {
      seen.push_back({blank.x, blank.trials - blank.successes, blank.trials});
    }
    return seen;
  }
  return std::nullopt;
}

void add_with_bias(const std::string& panel, const PanelLevels& levels, const AnalysisPlan& plan,
                   const PsychometricFit& plain, Fits& fits) {
  const bool in_logs = plain.curve.in_logs();
  const BiasedFit fit = fit_with_criterion(levels.with_signal, levels.without, in_logs);
  if (fit.is_biased) {
    fits.add(panel, "threshold", fit.threshold);
    fits.values.push_back({panel, in_logs ? "width_ln" : "width", fit.width});
    fits.values.push_back({panel, "lapse", fit.lapse});
    fits.values.push_back({panel, "guess", 0.5});
    fits.conditions[panel].line = fit.proportion_correct;
    fits.note(panel, fmt::format("answers lean towards \"{}\", so the threshold is that without the bias",
                                 fit.criterion.value < 0 ? plan.options.back() : plan.options.front()));
  } else {
    fits.add(panel, plain);
  }
  fits.add(panel, "criterion", fit.criterion);
}

}  // namespace

void fit_thresholds(const Observations& trials, const AnalysisPlan& plan, Fits& fits) {
  PsychometricOptions options{.sigmoid = plan.sigmoid,
                              .log_x = plan.log_x,
                              .guess = plan.guess,
                              .lapse = plan.lapse,
                              .is_adaptive = plan.is_adaptive};
  if (plan.guess_setting.empty() && plan.option.empty() && !plan.task_type().analysis.fits_guess) {
    options.guess = 1.0 / static_cast<double>(plan.options.size());
  }
  for (const auto& [panel, levels] : levels_by_panel(trials, plan, fits)) {
    if (const auto seen = with_false_alarms(levels, plan)) {
      PsychometricOptions with_foot = options;
      with_foot.guess.reset();
      fits.add(panel, fit_psychometric(*seen, with_foot));
      fits.note(
          panel,
          "the lowest level has no signal, so this is the curve of reports of one, from the false alarms up");
      continue;
    }
    if (plan.guess_setting == "unknown" && !falls_to_nearly_zero(levels.all)) {
      fits.add(panel, {.failure = std::string(guess_request)});
      continue;
    }
    const PsychometricFit fit = fit_psychometric(levels.all, options);
    if (fit.failure.empty() && can_show_bias(levels, plan, options)) {
      add_with_bias(panel, levels, plan, fit, fits);
    } else {
      fits.add(panel, fit);
    }
  }
}

void fit_points_of_equality(const Observations& trials, const AnalysisPlan& plan, Fits& fits) {
  for (auto& [panel, levels] : levels_by_panel(trials, plan, fits)) {
    // A curve that falls is fitted to the other responses.
    const bool falls = trend_of(levels.all) < 0;
    for (Level& level : levels.all) {
      level.successes = falls ? level.trials - level.successes : level.successes;
    }
    const PsychometricFit fit = fit_psychometric(
        levels.all, {.sigmoid = plan.sigmoid, .log_x = plan.log_x, .is_adaptive = plan.is_adaptive});
    for (const std::string& warning : fit.warnings) {
      fits.note(panel, replace_all(warning, "threshold", "PSE"));
    }
    if (!fit.failure.empty()) {
      fits.fail(panel, "psychometric", fit.failure);
      continue;
    }
    const Psychometric unit{.sigmoid = plan.sigmoid, .log_x = true, .threshold = 1};
    const double steepness =
        (falls ? -1 : 1) * (unit.chance(std::exp(1e-4)) - unit.chance(std::exp(-1e-4))) / 2e-4;
    fits.add(panel, "pse", fit.threshold);
    fits.add(panel, fit.curve.in_logs() ? "slope_ln" : "slope",
             combine(fit.width, fit.width, [&](double width, double) { return steepness / width; }));
    fits.add(panel, fit.curve.in_logs() ? "width_ln" : "width", fit.width);
    fits.conditions[panel].line = [curve = fit.curve, falls](double x) {
      return falls ? 1 - curve.chance(x) : curve.chance(x);
    };
  }
}

void fit_detection(const Observations& trials, const AnalysisPlan& plan, const Binning& binning, Fits& fits) {
  const auto has_answer = [](const Observation& trial) { return trial.answer && trial.response; };
  if (plan.options.size() != 2 || std::ranges::none_of(trials, has_answer)) {
    refuse("d' needs a choice between two options, with a right answer");
  }
  const std::string& signal = plan.option.empty() ? plan.options.back() : plan.option;
  // With the signal, and without.
  using Counts = std::array<Level, 2>;
  std::map<Values, std::map<Value, Counts>> panels;
  for (const Observation& trial : trials) {
    if (!has_answer(trial)) continue;
    Level& counts = panels[group_of(plan, trial)][binning.x(trial)][trial.answer == signal ? 0 : 1];
    counts.successes += trial.response.option() == signal ? 1 : 0;
    ++counts.trials;
  }
  for (const auto& [group, points] : panels) {
    // Trials with no signal often have no level either, and then serve every level.
    Level blanks;
    for (const auto& [x, counts] : points) {
      if (counts[0].trials == 0) {
        blanks = {0, blanks.successes + counts[1].successes, blanks.trials + counts[1].trials};
      }
    }
    for (const auto& [x, counts] : points) {
      if (counts[0].trials == 0) continue;
      const std::string condition = fits.add_point(group, plan.x, x);
      const Level& without = counts[1].trials > 0 ? counts[1] : blanks;
      if (without.trials == 0) {
        fits.fail(condition, "d'",
                  fmt::format("\"{}\" was always right; leave what sets the answer out of `by`", signal));
        continue;
      }
      const Detection detection = detection_of(counts[0], without, Rng(0, condition));
      fits.add(condition, "d_prime", detection.d_prime);
      fits.add(condition, "criterion", detection.criterion);
    }
  }
}

}  // namespace panum
