#pragma once

#include <string>
#include <vector>

#include "engine/stage.hpp"

namespace panum {

struct Finding {
  enum Kind {
    cannot_show,  // stops anyone who looks at the rig's images
    cannot_fuse,  // stops people only
    warning,
  };
  Kind kind;
  std::string text;
};

/// What stands in the way of showing one trial, without drawing it.
std::vector<Finding> examine(const Stage& stage, const Task& task);

}  // namespace panum
