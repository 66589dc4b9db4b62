#include "models/api/model.hpp"

namespace panum {

ParameterTable EyeControl::parameters() {
  using P = Parameter;
  const EyeControl eyes;
  return {
      P::number("delay_ms", eyes.delay_ms, 0, 1000, "from a frame to the movement that it causes")
          .fitted_over(50, 200)
          .as_nuisance(),
      P::number(noise_name, eyes.judgement_noise_arcmin, 0.001, 600, "SD in nonius and near/far answers")
          .fitted_over(0.2, 60)
          .as_nuisance(),
      P::number(bias_name, eyes.judgement_bias_arcmin, -600, 600, "added to vergence in those answers")
          .fitted_over(-40, 40)
          .as_nuisance(),
      P::number("lapse", eyes.lapse, 0, 1, "proportion of answers given at random").as_lapse_rate(),
  };
}

EyeControl EyeControl::from(const Parameters& values) {
  return {values.number("delay_ms"), values.number(noise_name), values.number(bias_name),
          values.number("lapse")};
}

}  // namespace panum
