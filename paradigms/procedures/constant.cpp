#include "paradigms/procedures/procedure_types.hpp"
#include "stimuli/base/text.hpp"

namespace panum {

namespace {

class ConstantStimuli final : public Procedure {
 public:
  ConstantStimuli(std::size_t conditions, std::size_t repeats) : conditions_(conditions), repeats_(repeats) {}

  [[nodiscard]] std::unique_ptr<Procedure> clone() const override {
    return std::make_unique<ConstantStimuli>(*this);
  }
  [[nodiscard]] std::vector<std::size_t> next_block(const std::vector<std::size_t>& conditions,
                                                    std::size_t round) const override {
    return round < repeats_ ? conditions : std::vector<std::size_t>();
  }
  [[nodiscard]] std::string describe() const override {
    return fmt::format("The {} were shuffled within each of {}.", count_of(conditions_, "condition"),
                       count_of(repeats_, "block"));
  }
  [[nodiscard]] std::size_t expected_trials() const override { return conditions_ * repeats_; }
  [[nodiscard]] std::size_t most_rounds() const override { return repeats_; }

 private:
  std::size_t conditions_, repeats_;
};

Json read_constant_settings(const toml::table& table, const std::vector<std::string>& /*varied*/) {
  read_parameters(table, {}, {"type"});
  return Json::object();
}

std::unique_ptr<Procedure> make_constant_procedure(const ProcedureSettings& settings,
                                                   const Conditions& conditions) {
  return std::make_unique<ConstantStimuli>(conditions.size(), settings.repeats);
}

}  // namespace

ProcedureType constant_stimuli() {
  return {.name = "constant",
          .summary =
              "The default `[procedure]`: constant stimuli, with every condition once in each of `repeats` "
              "blocks.",
          .read = read_constant_settings,
          .make = make_constant_procedure};
}

}  // namespace panum
