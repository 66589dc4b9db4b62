// Each source's figures and claims. Every simulated number comes from a shipped experiment, by way of
// `simulate`.
#pragma once

#include <filesystem>

#include "sessions/report/page.hpp"
#include "stimuli/base/json.hpp"
#include "stimuli/base/progress.hpp"

namespace panum {

struct Claim {
  std::string claim, measured;
  bool holds = false;
};

struct ReproduceOptions {
  /// For each condition of the vergence figures.
  std::size_t textures = 16;
  /// A folder of scanned meshes, in place of spheres, for the priors.
  std::filesystem::path meshes;
  /// In place of the default beast.
  std::string weights;
};

/// Each adds its figures to `page`.
std::vector<Claim> reproduce_vergence(const ReproduceOptions& options, Page& page, const Progress& progress);
std::vector<Claim> reproduce_distance(const ReproduceOptions& options, Page& page, const Progress& progress);
std::vector<Claim> reproduce_beast(const ReproduceOptions& options, Page& page, const Progress& progress);

Claim add_viguier_fit(Page& page);

/// Writes index.html and its figures into `folder`.
std::vector<Claim> reproduce(const std::string& source, const ReproduceOptions& options,
                             const std::filesystem::path& folder, const Progress& progress);

Json to_json(const std::vector<Claim>& claims);

}  // namespace panum
