#pragma once

#include "paradigms/experiment/experiment.hpp"

namespace panum {

Experiment parse_experiment(const Asset& file, const std::vector<std::string>& overrides,
                            std::shared_ptr<const Assets> assets);

}  // namespace panum
