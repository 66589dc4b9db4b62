#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>

#include "paradigms/procedures/procedure_types.hpp"
#include "paradigms/procedures/track.hpp"
#include "stimuli/base/exact_maths.hpp"
#include "stimuli/base/statistics.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

// Faults lie at the ends and about zero, so all the levels there are kept, and some of those between.
std::vector<double> thinned(const std::set<double>& levels) {
  constexpr std::ptrdiff_t margin = 16;
  const std::ptrdiff_t count = std::ssize(levels);
  const std::ptrdiff_t zero = std::distance(levels.begin(), levels.lower_bound(0));
  std::vector<double> kept;
  for (std::ptrdiff_t i = 0; const double level : levels) {
    if (std::min({i, count - 1 - i, std::abs(i - zero)}) < margin || i % (1 + count / 64) == 0) {
      kept.push_back(level);
    }
    ++i;
  }
  return kept;
}

class Staircase final : public Track {
 public:
  Staircase(std::string name, Parameters settings, std::vector<double> step_sizes)
      : name_(std::move(name)),
        settings_(std::move(settings)),
        step_sizes_(std::move(step_sizes)),
        level_(settings_.number("start")),
        unrounded_(level_) {
    if (level_ != bounded(level_)) refuse("start must lie between min and max");
    if (!is_linear() && level_ <= 0) refuse("start must be above 0 for steps that multiply");
  }

  [[nodiscard]] std::unique_ptr<Track> clone() const override { return std::make_unique<Staircase>(*this); }
  [[nodiscard]] Values levels() const override { return {{name_, level_}}; }

  void record(bool success) override {
    ++trials_;
    run_ = success ? std::max(run_, 0) + 1 : std::min(run_, 0) - 1;
    const bool opening = settings_.flag("initial_rule") && reversals_.empty();
    if (!opening && run_ < settings_.whole("n_down") && -run_ < settings_.whole("n_up")) return;
    step(success ? -1 : 1);
  }

  [[nodiscard]] bool finished() const override {
    return trials_ >= count("min_trials") && reversals_.size() >= reversals_needed();
  }

  [[nodiscard]] TrackResult result() const override {
    TrackResult result{{{"reversals", static_cast<double>(reversals_.size())}}, trials_, {}};
    if (!finished()) result.warnings.emplace_back("the staircase did not reach its stopping rule");
    // Those at the final step size, an even number if there are several, so that peaks and troughs balance.
    std::size_t used = reversals_.size() - size_index();
    if (used > 1) used -= used % 2;
    if (used > 0) {
      std::vector<double> last(reversals_.end() - static_cast<std::ptrdiff_t>(used), reversals_.end());
      for (double& level : last) level = is_linear() ? level : exact::log(level);
      result.estimates["mean_reversal"] = is_linear() ? mean(last) : exact::exp(mean(last));
    }
    return result;
  }

  [[nodiscard]] std::vector<Values> levels_to_check() const override {
    std::vector<Values> bounds;
    for (const char* bound : {"start", "min", "max"}) {
      if (settings_.has(bound)) bounds.push_back({{name_, settings_.number(bound)}});
    }
    return bounds;
  }

  [[nodiscard]] std::vector<Values> levels_within_reach() const override {
    std::vector<double> levels = thinned(levels_after_few_steps());
    // With no bound, a long run of like answers goes farther.
    for (const auto& [direction, bound] : {std::pair(1.0, "max"), {-1.0, "min"}}) {
      if (settings_.has(bound)) continue;
      const auto add = [&, stride = direction * std::ranges::max(step_sizes_)](std::size_t steps) {
        levels.push_back(rounded(moved(level_, stride * static_cast<double>(steps))));
      };
      for (std::size_t steps = 2; steps < most_trials(); steps += 1 + steps / 4) add(steps);
      add(most_trials() - 1);
    }
    std::ranges::stable_sort(levels, {}, [&](double level) { return std::abs(level - level_); });
    std::vector<Values> reached;
    reached.reserve(levels.size());
    for (const double level : levels) reached.push_back({{name_, level}});
    return reached;
  }

  [[nodiscard]] bool steps_in_ratios() const override { return !is_linear(); }
  [[nodiscard]] std::size_t expected_trials() const override {
    return std::max(count("min_trials"), reversals_needed() * (count("n_up") + count("n_down") + 1));
  }
  [[nodiscard]] std::size_t most_trials() const override {
    return std::max(count("max_trials"), count("min_trials"));
  }

  [[nodiscard]] std::string describe() const override {
    return fmt::format(
        "A {}-up, {}-down staircase varies {} from {} in {} steps of {}, taking the next size at each "
        "reversal{}. It stops once it has had {}{}, or after {} trials.",
        count("n_up"), count("n_down"), name_, settings_.number("start"), settings_.text("step_type"),
        fmt::join(step_sizes_, ", "),
        settings_.flag("initial_rule") ? ", and is one-up, one-down until the first" : "",
        count("min_trials") > 0 ? "both " + count_of(count("min_trials"), "trial") + " and " : "",
        count_of(reversals_needed(), "reversal"), most_trials());
  }

 private:
  void step(int direction) {
    if (direction == -direction_) reversals_.push_back(level_);
    direction_ = direction;
    run_ = 0;
    // A reversal takes the next size before it steps.
    unrounded_ = moved(unrounded_, direction * step_sizes_[size_index()]);
    level_ = rounded(unrounded_);
  }
  [[nodiscard]] std::size_t size_index() const { return std::min(reversals_.size(), step_sizes_.size() - 1); }

  // Follows every run of answers, shortest first.
  [[nodiscard]] std::set<double> levels_after_few_steps() const {
    constexpr std::size_t most_states = 5000;
    std::set<double> levels;
    std::set<std::tuple<double, int, std::size_t>> seen;
    for (std::deque<Staircase> open{*this}; !open.empty() && seen.size() < most_states; open.pop_front()) {
      for (const int direction : {-1, 1}) {
        Staircase next = open.front();
        next.step(direction);
        if (++next.trials_ >= most_trials() ||
            !seen.emplace(next.level_, direction, next.size_index()).second) {
          continue;
        }
        levels.insert(next.level_);
        open.push_back(std::move(next));
      }
    }
    return levels;
  }

  [[nodiscard]] std::size_t count(std::string_view name) const {
    return static_cast<std::size_t>(settings_.whole(name));
  }
  [[nodiscard]] std::size_t reversals_needed() const {
    return std::max(count("min_reversals"), step_sizes_.size());
  }
  [[nodiscard]] bool is_linear() const { return settings_.text("step_type") == "lin"; }
  [[nodiscard]] double moved(double level, double step) const {
    if (is_linear()) return bounded(std::abs(level + step) < 1e-9 * std::abs(step) ? 0 : level + step);
    const double decades = settings_.text("step_type") == "db" ? step / 20 : step;
    return bounded(level * exact::pow(10, decades));
  }
  // Afresh each time, so that a level reached by two routes, or by two people, is one level.
  [[nodiscard]] double rounded(double level) const {
    return bounded(parse_number(fmt::format("{:.11g}", level)).value_or(level_));
  }
  [[nodiscard]] double bounded(double level) const {
    return std::min(std::max(level, settings_.number_or("min", level)), settings_.number_or("max", HUGE_VAL));
  }

  std::string name_;
  Parameters settings_;
  std::vector<double> step_sizes_, reversals_;
  double level_, unrounded_;
  int run_ = 0, direction_ = 0;  // successes count up and failures down
  std::size_t trials_ = 0;
};

Json read_staircase_settings(const toml::table& table, const std::vector<std::string>& /*varied*/) {
  std::vector<std::string> others = common_procedure_keys();
  others.emplace_back("step_sizes");
  const Parameters settings = read_parameters(table, staircase_parameters(), others);
  const Parameter step =
      Parameter::number("step_sizes", Parameter::required, 1e-12, 1e9, "one for each reversal");
  const toml::node& steps = required_key(table, "step_sizes", "step_sizes = [0.1, 0.05]");
  return {{"rules", json_of(settings.with_defaults())}, {"step_sizes", numbers_of(steps, step)}};
}

std::unique_ptr<Procedure> make_staircase_procedure(const ProcedureSettings& settings,
                                                    const Conditions& conditions) {
  const Parameters rules(staircase_parameters(), values_of(settings.own.at("rules")));
  const Staircase track(settings.varied.at(0), rules,
                        settings.own.at("step_sizes").get<std::vector<double>>());
  return track_for_each(track, conditions);
}

}  // namespace

const ParameterTable& staircase_parameters() {
  using P = Parameter;
  static const ParameterTable table{
      P::number("start", P::required, -1e9, 1e9, "the first level"),
      P::number("min", P::unset, -1e9, 1e9, "the lowest level"),
      P::number("max", P::unset, -1e9, 1e9, "the highest level"),
      P::choice("step_type", "lin", {"lin", "log", "db"},
                "add the step, or multiply by 10^step or by 10^(step/20)"),
      P::whole("n_up", 1.0, 1, 100, "failures in a row that raise the level"),
      P::whole("n_down", 3.0, 1, 100, "successes in a row that lower it"),
      P::flag("initial_rule", true, "one up, one down until the first reversal"),
      P::whole("min_trials", 0.0, 0, 1e5, "it needs this many trials to stop"),
      P::whole("min_reversals", 0.0, 0, 1e4,
               "and this many reversals, or one for each step size if that is more"),
      P::whole("max_trials", 500.0, 1, 1e5, "it stops here, or at min_trials if that is more"),
  };
  return table;
}

std::unique_ptr<Track> make_staircase(const std::string& name, const Parameters& settings,
                                      std::vector<double> step_sizes) {
  return std::make_unique<Staircase>(name, settings, std::move(step_sizes));
}

ProcedureType staircase_procedure() {
  return {.name = "staircase",
          .summary = "`[procedure]` with this type, besides `vary`, `step_sizes` and `success`.",
          .parameters = staircase_parameters(),
          .is_adaptive = true,
          .most_varied = 1,
          .counts_successes = true,
          .read = read_staircase_settings,
          .make = make_staircase_procedure};
}

}  // namespace panum
