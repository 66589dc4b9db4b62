// Each source's figures and claims. Every simulated number comes from a shipped experiment, by way of
// `simulate`.
#pragma once

#include <filesystem>

#include "sessions/report/page.hpp"
#include "stimuli/base/json.hpp"
#include "stimuli/base/progress.hpp"

namespace panum {

struct Claim {
  enum class Kind {
    of_source,  // the source states it
    ours,
    against,  // no claim, but a result of ours that tells against one
  };

  Kind kind = Kind::ours;
  std::string claim, measured;
  /// What it takes to hold. We set it, since the sources give none.
  std::string criterion;
  bool holds = false;

  /// "holds", "FAILS" or "AGAINST".
  [[nodiscard]] std::string standing() const;
};

/// Tests a source's claim beyond the cases that it reports. If that fails, it is a result against the claim.
void add_stronger_form(Claim claim, std::vector<Claim>& claims);

/// The source's claims, the results against them, and our own, each under its heading.
std::vector<std::pair<std::string, TextRows>> claim_tables(const std::vector<Claim>& claims);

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
