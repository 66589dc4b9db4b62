#include "models/beast/beast.hpp"

#include "models/beast/noise.hpp"

namespace panum {
namespace {

// What all the instances of one beast share.
struct Brain {
  Brain(const Parameters& parameters, std::string_view weights)
      : network(Network::from_bytes(weights, parameters.text("weights"))),
        noise(network, parameters.number("noise_sd")),
        same_image(parameters.flag("same_image")) {}

  Network network;
  OutputNoise noise;
  bool same_image;
};

class Beast final : public Model {
 public:
  explicit Beast(std::shared_ptr<const Brain> brain) : brain_(std::move(brain)) {}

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
    if (brain_->same_image) {
      const auto half = std::ssize(retinas_) / 2;
      std::copy_n(retinas_.begin(), half, retinas_.begin() + half);
    }
    Network::Row activity = brain_->network.activity(retinas_);
    brain_->noise.add_to(activity, rng_);
    return {Direction::of(Network::output_grid().ray(Network::winner(activity))), {}};
  }

 private:
  std::shared_ptr<const Brain> brain_;
  Rng rng_{0};
  Retinas retinas_;
};

ModelFactory prepare(const Parameters& parameters, std::string_view weights) {
  return
      [brain = std::make_shared<const Brain>(parameters, weights)] { return std::make_unique<Beast>(brain); };
}

}  // namespace

ModelType beast_model() {
  using P = Parameter;
  return {"beast",
          2,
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
