#include "models/model.hpp"

#include "models/beast/beast.hpp"
#include "models/distance/bayes_distance.hpp"
#include "models/external/external.hpp"
#include "models/v1/v1.hpp"

namespace panum {

const std::vector<ModelType>& model_types() {
  static const std::vector<ModelType> types{v1_model(), bayes_distance_model(), beast_model(),
                                            external_model()};
  return types;
}

}  // namespace panum
