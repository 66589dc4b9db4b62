#include "stimuli/base/gaussian.hpp"

#include <boost/math/special_functions/erf.hpp>

namespace panum {

double normal_quantile(double p) {
  using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * p, InDoubles());
}

}  // namespace panum
