#pragma once

#include "engine/rig/rig.hpp"

namespace panum {

inline constexpr double default_ipd_mm = 65, min_ipd_mm = 30, max_ipd_mm = 100;
inline constexpr std::string_view default_rig = "reference";

/// Where trials are shown: a rig, the eyes in front of it, and the files that layers may name.
struct Apparatus {
  Apparatus(Rig its_rig, double ipd_mm, std::shared_ptr<const Assets> its_assets = std::make_shared<Assets>())
      : rig(std::move(its_rig)), viewing(rig.viewing(ipd_mm)), assets(std::move(its_assets)) {}

  Rig rig;
  Viewing viewing;
  std::shared_ptr<const Assets> assets;
};

/// The default rig, for the default eyes.
const Apparatus& reference_apparatus();

}  // namespace panum
