#include "models/beast/beast.hpp"

#include "models/beast/training.hpp"

namespace panum {
namespace {

class Beast final : public Model {
 public:
  Beast(std::shared_ptr<const Network> network, Parameters parameters)
      : network_(std::move(network)), parameters_(std::move(parameters)) {}

  [[nodiscard]] Needs needs() const override {
    Needs needs;
    needs.retina_separation_mm = 10;
    needs.tasks = {"pick", "none"};
    return needs;
  }

  void begin(const Task& /*task*/, Rng rng) override {
    rng_ = rng;
    retinas_.assign(Network::inputs, 0);
  }

  EyeVelocity step(const Glimpse& glimpse) override {
    if (glimpse.retinas != nullptr) retinas_ = *glimpse.retinas;
    return {};
  }

  Reply respond() override {
    if (parameters_.flag("same_image")) {
      const auto half = std::ssize(retinas_) / 2;
      std::copy_n(retinas_.begin(), half, retinas_.begin() + half);
    }
    add_noise(retinas_, parameters_.number("noise_sd"), rng_);
    return {Direction::of(Network::output_grid().ray(Network::winner(network_->activity(retinas_)))), {}};
  }

 private:
  std::shared_ptr<const Network> network_;
  Parameters parameters_;
  Rng rng_{0};
  Retinas retinas_;
};

ModelFactory prepare(const Parameters& parameters, std::string_view weights) {
  const auto network =
      std::make_shared<const Network>(Network::from_bytes(weights, parameters.text("weights")));
  return [network, parameters] { return std::make_unique<Beast>(network, parameters); };
}

}  // namespace

ModelType beast_model() {
  using P = Parameter;
  return {"beast",
          1,
          "Turns towards the nearest sphere without matching features between the eyes.",
          {
              P::text("weights", P::unset,
                      "a file from `panum train beast`; by default one is trained and cached"),
              P::number("noise_sd", beast_noise_sd, 0, 100, "added to each pixel of its binary retinas"),
              P::flag("same_image", false, "a control that sends the left eye's image to both eyes"),
          },
          prepare};
}

}  // namespace panum
