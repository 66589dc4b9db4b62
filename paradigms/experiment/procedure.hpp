// A procedure chooses a session's main trials. Practice, catch trials, shuffling and second attempts are not
// its business: the schedule adds them.
#pragma once

#include "engine/trial/outcome.hpp"
#include "paradigms/experiment/conditions.hpp"
#include "stimuli/base/json.hpp"

namespace panum {

/// A procedure as data, from which it can be made again without the experiment's file.
struct ProcedureSettings {
  std::string type;
  /// Whether later trials depend on earlier responses.
  bool is_adaptive = false;
  /// The names whose values it chooses.
  std::vector<std::string> varied;
  std::size_t repeats = 1;
  /// The type's own, in its own form.
  Json own = Json::object();
};

/// A main trial that has been shown, whatever its fate.
struct ShownTrial {
  std::size_t condition = 0;
  /// With the levels and the draws.
  const Values& factors;
  /// A resumed session and `fit` give it without its frames, gaze and events.
  const Outcome& outcome;
  /// Nothing unless its fate is ok and some answer was the right one.
  std::optional<bool> is_success;
};

struct ProcedureEstimate {
  /// Empty for one that is about the whole session.
  std::string condition;
  Values values;
  std::vector<std::string> warnings;
};

/// The same outcomes must always lead to the same choices, because a session is resumed by recording them
/// again.
class Procedure {
 public:
  virtual ~Procedure() = default;
  /// Each session starts from a copy of one that has recorded nothing.
  [[nodiscard]] virtual std::unique_ptr<Procedure> clone() const = 0;

  /// Those of these conditions that make up the next block; none when it has done with them. `round` counts
  /// the blocks that they have had, and sets the trials' random numbers.
  [[nodiscard]] virtual std::vector<std::size_t> next_block(const std::vector<std::size_t>& conditions,
                                                            std::size_t round) const = 0;
  /// The varied values for a trial of this condition, asked just before it is shown.
  [[nodiscard]] virtual Values levels(std::size_t /*condition*/) const { return {}; }
  virtual void record(const ShownTrial& /*trial*/) {}
  [[nodiscard]] virtual std::vector<ProcedureEstimate> estimates() const { return {}; }

  /// Its rules, in sentences for a methods section.
  [[nodiscard]] virtual std::string describe() const = 0;
  /// Of all conditions together. An estimate if it is adaptive.
  [[nodiscard]] virtual std::size_t expected_trials() const = 0;
  /// The most blocks that any condition could have.
  [[nodiscard]] virtual std::size_t most_rounds() const = 0;
  /// Levels that bound all it could ask for, as far as it has bounds. At least one.
  [[nodiscard]] virtual std::vector<Values> levels_to_check() const { return {levels(0)}; }
  /// Others that some run of answers would lead to, between those bounds or where it has none.
  [[nodiscard]] virtual std::vector<Values> levels_within_reach() const { return {}; }
  [[nodiscard]] virtual bool steps_in_ratios() const { return false; }
};

}  // namespace panum
