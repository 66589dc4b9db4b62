// The last step of a prediction: from what a model gave on a trial to the likelihood of the person's
// response. Its parameters can be fitted without running the model again.
#pragma once

#include "sessions/analysis/free_parameter.hpp"
#include "sessions/analysis/scored_trials.hpp"
#include "sessions/core/observer.hpp"

namespace panum {

/// What a model's outputs are. Each is on a scale on which it changes smoothly with the model's parameters.
enum class Basis {
  probability,  // of the person's option
  evidence,     // the three parts of an `Evidence`
  density,      // at the person's number
  number,       // the one that it always gives
  numbers,      // the density of those that it gives, for each of several report noises
};

/// A row for each trial.
using Outputs = Eigen::ArrayXXf;

Eigen::Index columns_of(Basis basis);
float probability_output(double probability);
float density_output(double density, const ScoredTrials& scored);
/// The report noise for one column of `Basis::numbers`.
double report_noise_of(Eigen::Index column, const ScoredTrials& scored);

class Decision {
 public:
  static constexpr const char* report_noise_name = "report_noise";

  /// It begins with a lapse rate to fit and, where the basis calls for one, a report noise.
  Decision(Basis basis, const ScoredTrials& scored);

  /// `included` is the rate that the outputs have already.
  void fix_lapse(double rate, double included);
  /// The lapse rate is the model's own parameter, and the outputs have `included` of it.
  void name_lapse(const std::string& name, double included);
  /// For `Basis::evidence`. A part with no parameter stays as it is.
  void set_judgement(const Observer::Judgement& fixed, const std::optional<FreeParameter>& noise,
                     const std::optional<FreeParameter>& bias);

  struct Setting {
    /// Beyond those that the outputs have. Below 0 it takes some of them out.
    double lapse = 0;
    double noise = 0, bias = 0;
  };

  [[nodiscard]] Basis basis() const { return basis_; }
  [[nodiscard]] std::vector<FreeParameter> parameters() const;
  [[nodiscard]] bool fits_lapse() const { return lapse_.has_value(); }
  /// `places` has one for each of `parameters`. The lapse rate is the first.
  [[nodiscard]] Setting setting_at(std::span<const double> places) const;
  /// `outputs` has a row for each of `trials`.
  [[nodiscard]] Eigen::ArrayXd likelihoods(const Outputs& outputs, const Places& trials,
                                           const Setting& setting) const;
  /// For `Basis::evidence`, before lapses.
  [[nodiscard]] static Eigen::ArrayXd second_option(const Outputs& outputs, const Setting& setting);

 private:
  [[nodiscard]] Eigen::ArrayXd attentive(const Outputs& outputs, const Places& trials,
                                         const Setting& setting) const;

  Basis basis_;
  const ScoredTrials* scored_;
  Setting fixed_;
  double included_lapse_ = 0;
  std::optional<FreeParameter> lapse_, noise_, bias_;
};

}  // namespace panum
