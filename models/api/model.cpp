#include "models/api/model.hpp"

namespace panum {

ParameterTable EyeControl::parameters() {
  using P = Parameter;
  const EyeControl eyes;
  return {
      P::number("delay_ms", eyes.delay_ms, 0, 1000, "from a frame to the movement that it causes")
          .fitted_over(50, 200, 5)
          .as_nuisance(),
      P::number("judgement_noise_arcmin", eyes.judgement_noise_arcmin, 0.001, 600,
                "SD in nonius and near/far answers")
          .fitted_over(1.5, 24, 5)
          .as_nuisance(),
      P::number("judgement_bias_arcmin", eyes.judgement_bias_arcmin, -600, 600,
                "added to vergence in those answers")
          .fitted_over(-16, 16, 9)
          .as_nuisance(),
      P::number("lapse", eyes.lapse, 0, 1, "proportion of answers given at random")
          .fitted_over(0, 0.2, 5)
          .as_lapse_rate(),
  };
}

EyeControl EyeControl::from(const Parameters& values) {
  return {values.number("delay_ms"), values.number("judgement_noise_arcmin"),
          values.number("judgement_bias_arcmin"), values.number("lapse")};
}

}  // namespace panum
