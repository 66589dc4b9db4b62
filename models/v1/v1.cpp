#include "models/v1/v1.hpp"

#include "models/v1/readout.hpp"

namespace panum {
namespace {

Normalisation normalisation_of(const Parameters& parameters) {
  const std::string& preset = parameters.text("normalisation");
  const Normalisation usual;
  return {preset != "none" && preset != "bino", preset != "none" && preset != "mono",
          parameters.number_or("semisaturation", preset == "semisat" ? 0.06 : usual.semisaturation),
          parameters.number_or("other_eye_weight", preset == "cross" ? 0.25 : usual.other_eye_weight)};
}

class V1 final : public Model {
 public:
  V1(Parameters parameters, Readout readout)
      : parameters_(std::move(parameters)),
        normalisation_(normalisation_of(parameters_)),
        readout_(std::move(readout)) {}

  [[nodiscard]] Needs needs() const override {
    Needs needs;
    needs.images = true;
    needs.lit_background = true;
    needs.eyes = EyeControl::from(parameters_);
    return needs;
  }

  void begin(const Task& /*task*/, Rng /*rng*/) override {}

  EyeVelocity step(const Glimpse& glimpse) override {
    // Until the delay has passed, the eyes are still and the answer stands.
    if (!glimpse.changed && glimpse.eyes.horizontal_deg == eyes_.horizontal_deg &&
        glimpse.eyes.vertical_deg == eyes_.vertical_deg) {
      return velocity_;
    }
    if (glimpse.px_per_deg != px_per_deg_) build_filters(glimpse.px_per_deg);
    for (const Eye eye : both_eyes) {
      const EyeImage& image = (*glimpse.images)[eye];
      glimpse.changed ? contrast_[eye].look_at(image) : contrast_[eye].follow(image);
    }
    eyes_ = glimpse.eyes;
    velocity_ = {};
    for (std::size_t s = 0; s < banks_.size(); ++s) {
      const Vergence command =
          readout_[s].command(odd_responses(banks_[s].moments(contrast_, eyes_), normalisation_));
      velocity_.horizontal_deg += parameters_.number("horizontal_gain_per_s") * command.horizontal_deg;
      velocity_.vertical_deg += parameters_.number("vertical_gain_per_s") * command.vertical_deg;
    }
    return velocity_;
  }

  Reply respond() override { return {}; }

 private:
  void build_filters(double px_per_deg) {
    banks_.clear();
    const GaborSettings finest{parameters_.number("frequency_cpd"), parameters_.number("pooling_sd_deg")};
    for (const ScaleWeights& weights : readout_) {
      banks_.emplace_back(finest.at_scale(weights.scale, readout_.size() > 1), px_per_deg);
    }
    px_per_deg_ = px_per_deg;
  }

  Parameters parameters_;
  Normalisation normalisation_;
  Readout readout_;
  double px_per_deg_ = 0;
  std::vector<GaborBank> banks_;
  PerEye<ContrastImage> contrast_;
  Vergence eyes_;
  EyeVelocity velocity_;
};

ModelFactory prepare(const Parameters& parameters, std::string_view weights) {
  const std::string& scale = parameters.text("scale");
  Readout readout = default_readout(scale);
  if (parameters.has("weights")) {
    const std::size_t scales = readout.size();
    readout = readout_from_toml(weights, parameters.text("weights"));
    if (readout.size() != scales) {
      refuse("{} has weights for {} scales, and scale={} needs {}", parameters.text("weights"),
             readout.size(), scale, scales);
    }
    if (scales == 1) readout.front().scale = std::stoi(scale);
  }
  return [parameters, readout] { return std::make_unique<V1>(parameters, readout); };
}

}  // namespace

ModelType v1_model() {
  using P = Parameter;
  const GaborSettings gabor;
  return {
      .name = "v1",
      .summary = "Vergence driven by V1 energy cells, in closed loop on the rig's two images.",
      .parameters =
          ParameterTable{
              P::choice("normalisation", "both", {"none", "bino", "mono", "both", "semisat", "cross"},
                        "which divisive stages are on; semisat and cross are our variants of both"),
              P::choice("scale", "1", {"1", "2", "4", "8", "multi"},
                        "receptive fields this many times larger, or all four"),
              P::number("semisaturation", P::unset, 1e-6, 10,
                        "of the monocular stage; 0.06 in semisat, otherwise 0.0001")
                  .fitted_over(0.0075, 0.48),
              P::number("other_eye_weight", P::unset, 0, 10,
                        "in each eye's monocular pool; 0.25 in cross, otherwise 0")
                  .fitted_over(1.0 / 32, 2),
              P::number("frequency_cpd", gabor.frequency_cpd, 0.5, 30, "of the filters at scale 1"),
              P::number("pooling_sd_deg", gabor.pooling_sd_deg, 0.1, 10,
                        "of the Gaussian that pools over the fovea"),
              P::number("horizontal_gain_per_s", 4.0, 0, 100, "eye velocity for each degree commanded")
                  .fitted_over(1, 8)
                  .as_nuisance(),
              P::number("vertical_gain_per_s", 1.2, 0, 100, "the same, vertically")
                  .fitted_over(0.3, 4.8)
                  .as_nuisance(),
              P::file("weights", P::unset, "a file from `panum train v1`, in place of the built-in weights"),
          } +
          EyeControl::parameters(),
      .is_deterministic = true,
      .prepare = prepare};
}

}  // namespace panum
