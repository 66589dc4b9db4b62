#pragma once

#include <tbb/collaborative_call_once.h>

#include "models/read_out/chooser.hpp"
#include "models/read_out/matcher.hpp"
#include "sessions/core/study.hpp"
#include "sessions/simulate/look.hpp"

namespace panum {

/// A model's practice at one study's task. It is the only way that a right answer reaches a model or its
/// read-out, and it makes its own trials.
class Practice {
 public:
  Practice(Study study, Needs needs, ModelFactory factory);

  /// Refuses a task that it could not learn. For a model with a read-out, it finds that out by training it.
  void check() const;
  /// For a model that learns by itself: takes one instance through every trial.
  void teach(Model& model) const;
  /// The read-out's answer, once the model has looked through a trial.
  [[nodiscard]] Reply reply(Look& look, const Task& task, Rng rng) const;

 private:
  [[nodiscard]] std::vector<PracticeTrial> trials() const;
  /// For a read-out, an adjustment is shown at `first_setting` and then at the right one.
  Lesson show(Model& model, const PracticeTrial& practised, std::size_t number,
              std::optional<double> first_setting) const;
  [[nodiscard]] std::vector<Lesson> lessons(std::span<const PracticeTrial> trials,
                                            std::optional<double> first_setting) const;
  void train() const;

  Study study_;
  Needs needs_;
  ModelFactory factory_;
  mutable tbb::collaborative_once_flag trained_;
  mutable std::variant<std::monostate, Chooser, Matcher> read_out_;
};

}  // namespace panum
