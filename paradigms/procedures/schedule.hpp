#pragma once

#include <deque>

#include "engine/trial/outcome.hpp"
#include "paradigms/experiment/experiment.hpp"

namespace panum {

struct ScheduledTrial {
  /// Counts the places in the list. A trial that is shown again keeps its slot.
  std::size_t slot = 0;
  /// From 1; practice is block 0.
  std::size_t block = 0;
  /// The condition's number.
  std::size_t track = 0;
  /// Its status if it goes well: ok, practice or catch.
  std::string role{status::ok};
  Trial trial;
  TrialRecord record;
};

/// Constant stimuli, adaptive tracks and replay all look like this to the trial loop.
class Procedure {
 public:
  virtual ~Procedure() = default;
  /// The same trial until it has been recorded; nothing when the list is done.
  virtual std::optional<ScheduledTrial> next() = 0;
  virtual void record(std::string_view status, const std::optional<std::string>& response) = 0;
  /// Whether later trials depend on earlier responses.
  [[nodiscard]] virtual bool adaptive() const = 0;
};

struct Ordering {
  Seed seed = 0;
  /// Which row of the Latin square, from 0.
  std::size_t latin_row = 0;
  /// How often a spoiled trial is shown again.
  int max_repeats = 3;
  /// For adaptive tracks' random numbers, in place of `seed`.
  std::optional<Seed> draw_seed;

  /// That of a simulation's observers, counted from 0. `check` and `preview` number trials as the first meets
  /// them.
  static Ordering simulated(Seed seed, std::size_t observer = 0) {
    return {derive_seed(seed, "order", observer), observer};
  }
};

/// The `TrialChoice::variant` of a condition in a session.
Seed variant_of(const Experiment& experiment, std::size_t condition, const Ordering& ordering);

/// An experiment's own trial list. Each block holds every unfinished condition once, shuffled.
class Schedule final : public Procedure {
 public:
  Schedule(const Experiment& experiment, const Ordering& ordering);

  std::optional<ScheduledTrial> next() override;
  void record(std::string_view status, const std::optional<std::string>& response) override;
  [[nodiscard]] bool adaptive() const override { return !tracks_.empty(); }

  /// As `next`, without the cost of its stored form.
  std::optional<Trial> next_trial();
  /// One for each condition, if it is adaptive.
  [[nodiscard]] const std::vector<std::unique_ptr<Track>>& tracks() const { return tracks_; }

 private:
  struct Slot {
    std::size_t number, block, condition, repetition;
    std::string_view role;
    int repeats = 0;
  };

  void queue_practice();
  void queue_block();
  void push(std::size_t condition, std::size_t repetition, std::string_view role);

  const Experiment& experiment_;
  Ordering ordering_;
  std::vector<std::vector<std::size_t>> groups_;
  std::vector<std::unique_ptr<Track>> tracks_;
  std::deque<Slot> queue_;
  std::size_t slots_ = 0, block_ = 0, group_ = 0, round_ = 0, main_trials_ = 0;
  AnswerKey asked_;
  Values previous_;
};

/// A row of a Williams square, in which every item comes in every place, and after every other, equally
/// often. An odd size needs twice as many rows.
std::vector<std::size_t> latin_order(std::size_t size, std::size_t row);

}  // namespace panum
