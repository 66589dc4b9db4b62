#include "models/api/model.hpp"

#include "models/beast/beast.hpp"
#include "models/distance/bayes_distance.hpp"
#include "models/external/external.hpp"
#include "models/v1/v1.hpp"

namespace panum {

ParameterTable EyeControl::parameters() {
  using P = Parameter;
  const EyeControl eyes;
  return {
      P::number("delay_ms", eyes.delay_ms, 0, 1000, "from a frame to the movement that it causes"),
      P::number("judgement_noise_arcmin", eyes.judgement_noise_arcmin, 0.001, 600,
                "SD in nonius and near/far answers"),
      P::number("judgement_bias_arcmin", eyes.judgement_bias_arcmin, -600, 600,
                "added to vergence in those answers"),
      P::number("lapse", eyes.lapse, 0, 1, "share of answers given at random"),
  };
}

EyeControl EyeControl::from(const Parameters& values) {
  return {values.number("delay_ms"), values.number("judgement_noise_arcmin"),
          values.number("judgement_bias_arcmin"), values.number("lapse")};
}

const std::vector<ModelType>& model_types() {
  static const std::vector<ModelType> types{v1_model(), bayes_distance_model(), beast_model(),
                                            external_model()};
  return types;
}

}  // namespace panum
