#pragma once

#include "models/beast/network.hpp"
#include "stimuli/base/random.hpp"

namespace panum {

/// Independent and Gaussian in each cell.
void add_noise(Retinas& retinas, double sd, Rng& rng);

/// What `add_noise` does to a network's outputs. The network is linear, so that is Gaussian with covariance
/// sd^2 W'W, and 441 draws give just the distribution that 3,922 would.
class OutputNoise {
 public:
  OutputNoise(const Network& network, double sd);
  /// With this many times the SD, which is far quicker than working it out again.
  [[nodiscard]] OutputNoise times(double factor) const;
  void add_to(Network::Row& activity, Rng& rng) const;

 private:
  std::vector<Network::Row> factor_;  // Cholesky's, with one row for each draw
};

}  // namespace panum
