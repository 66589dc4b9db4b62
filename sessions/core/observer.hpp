#pragma once

#include "paradigms/procedures/schedule.hpp"

namespace panum {

/// A person, a harness round a model, or an oracle.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Refuses, with the reason, a trial that it could not do.
  virtual void check(const Renderer& renderer, const Trial& trial) const = 0;
  /// Simulated observers take trials from several threads at once.
  virtual Outcome perform(Renderer& renderer, const ScheduledTrial& scheduled, Rng noise) = 0;

  /// A person gets one trial at a time, and each attempt is recorded before its stimulus.
  [[nodiscard]] virtual bool is_person() const { return false; }
  /// Instructions and rests go here. False ends the loop before this trial.
  virtual bool ready_for(const ScheduledTrial& /*scheduled*/) { return true; }
  /// Called once the outcome has been recorded.
  virtual void recorded(const ScheduledTrial& /*scheduled*/, const Outcome& /*outcome*/) {}

  /// What it looks at, for reports.
  [[nodiscard]] virtual std::string senses() const = 0;
  /// Whether one showing gives its chance of each answer, as `probability_` measures, or has no noise at all.
  [[nodiscard]] virtual bool is_exact(const Task& /*task*/) const { return false; }
};

inline constexpr std::string_view probability_prefix = "probability_";

}  // namespace panum
