#pragma once

#include "models/api/model_type.hpp"
#include "models/distance/estimator.hpp"

namespace panum {

ModelType bayes_distance_model();

DistanceObserver distance_observer(const Parameters& parameters, double ipd_mm);
DistanceReport distance_report(const Parameters& parameters);

}  // namespace panum
