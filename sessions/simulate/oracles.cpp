#include "sessions/simulate/oracles.hpp"

namespace panum {
namespace {

class Oracle : public Observer {
 public:
  explicit Oracle(const Study& study) : success_(study.experiment().success) {
    if (const AnalysisPlan& plan = study.analysis_plan(); !success_ && !plan.option.empty()) {
      success_ = plan.option;
    }
  }

  void check(const Renderer& /*renderer*/, const Trial& trial) const override {
    if (trial.task.kind() != AnswerKind::option) {
      refuse("it can only choose among options, and this is a {} task", trial.task.type->name);
    }
  }

  [[nodiscard]] std::string senses() const override { return "the right answer, which no real observer has"; }

 protected:
  // A failure is any of the other options. Where none is right, all are equally likely.
  [[nodiscard]] Outcome answer(const Trial& trial, double chance_of_success, Rng rng) const {
    const std::optional<std::string>& wanted = success_ ? success_ : trial.answer_key.answer;
    const auto options = static_cast<double>(trial.task.keys.size());
    Outcome outcome;
    double draw = rng.uniform();
    for (const auto& entry : trial.task.keys) {
      double chance = 1 / options;
      if (wanted) {
        chance = entry.first == wanted ? chance_of_success : (1 - chance_of_success) / (options - 1);
      }
      outcome.measures[std::string(probability_prefix) + entry.first] = chance;
      if (draw > 0 && chance > 0) outcome.response = entry.first;
      draw -= chance;
    }
    return outcome;
  }

  [[nodiscard]] bool counts_an_option() const { return success_.has_value(); }

 private:
  std::optional<std::string> success_;
};

class Scripted final : public Oracle {
 public:
  Scripted(const Parameters& parameters, const Study& study)
      : Oracle(study), script_(parameters.text("correct")) {
    if (script_.empty() || script_.find_first_not_of("01") != std::string::npos) {
      refuse("correct must be a string of 0 and 1, as in correct=1101");
    }
  }

  Outcome perform(Renderer& /*renderer*/, const ScheduledTrial& scheduled, Rng noise) override {
    Outcome outcome = answer(
        scheduled.trial, scheduled.slot < script_.size() && script_[scheduled.slot] == '1' ? 1 : 0, noise);
    outcome.measures.clear();
    if (scheduled.slot >= script_.size()) outcome.fate = Fate::interrupted;
    return outcome;
  }

 private:
  std::string script_;
};

class PsychometricOracle final : public Oracle {
 public:
  PsychometricOracle(const Parameters& parameters, const Study& study) : Oracle(study) {
    const AnalysisPlan& plan = study.analysis_plan();
    x_ = parameters.has("x")
             ? parameters.text("x")
             : (plan.score == AnalysisPlan::Score::gain ? plan.column_of(plan.gain().probe) : plan.x);
    const double guess =
        counts_an_option() || plan.options.empty() ? 0 : 1.0 / static_cast<double>(plan.options.size());
    curve_ = {sigmoid_named(parameters.text("sigmoid")),
              plan.log_x && x_ == plan.x,
              parameters.number("threshold"),
              parameters.number("width"),
              parameters.number("lapse"),
              parameters.number_or("guess", plan.guess.value_or(guess))};
    if (plan.guess_setting == "unknown" && !parameters.has("guess")) {
      refuse("these data do not show the proportion correct by chance; give it, as in guess=0.25");
    }
    if (curve_.in_logs() && curve_.threshold <= 0) {
      refuse("threshold must be above 0, because {} is on a logarithmic scale", x_);
    }
  }

  void check(const Renderer& renderer, const Trial& trial) const override {
    Oracle::check(renderer, trial);
    const auto found = trial.answer_key.factors.find(x_);
    if (found == trial.answer_key.factors.end()) {
      refuse("name what it responds to with x=NAME: {}",
             unknown_name("name", x_, names_of(trial.answer_key.factors)));
    }
    if (!std::holds_alternative<double>(found->second)) {
      refuse("{} is not a number; name another factor with x=NAME", x_);
    }
  }

  Outcome perform(Renderer& /*renderer*/, const ScheduledTrial& scheduled, Rng noise) override {
    return answer(scheduled.trial, curve_.chance(std::get<double>(scheduled.trial.answer_key.factors.at(x_))),
                  noise);
  }

 private:
  std::string x_;
  Psychometric curve_;
};

template <class Kind>
std::unique_ptr<Observer> make(const Parameters& parameters, const Study& study) {
  return std::make_unique<Kind>(parameters, study);
}

}  // namespace

const std::vector<OracleType>& oracle_types() {
  using P = Parameter;
  static const std::vector<OracleType> types{
      {{.name = "scripted",
        .summary = "An oracle that is right and wrong as told, and stops when its script ends.",
        .parameters = {P::text("correct", P::required, "a string of 0 and 1, one for each trial")},
        .is_oracle = true},
       make<Scripted>},
      {{.name = "psychometric",
        .summary = "An oracle with a known psychometric function. Its x is logarithmic if it is the "
                   "analysis's, and that is.",
        .parameters =
            {
                P::number("threshold", 1.0, -1e9, 1e9, "halfway up the curve"),
                P::number("width", 1.0, 1e-9, 1e9, "from 5% to 95% of the way up"),
                find_named(analysis_parameters(), "sigmoid", "key"),
                P::number("lapse", 0.02, 0, 0.5, "failures at the top of the curve"),
                P::number("guess", P::unset, 0, 0.5, "successes at the bottom; by default chance"),
                P::text("x", P::unset, "the factor that it responds to; by default the analysis's"),
            },
        .is_deterministic = true,
        .is_oracle = true},
       make<PsychometricOracle>},
  };
  return types;
}

}  // namespace panum
