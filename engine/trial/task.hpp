// A task type owns its meaning: how a person answers it, how a model does, and how it is analysed.
#pragma once

#include <map>
#include <memory>
#include <span>
#include "engine/trial/response.hpp"
#include "stimuli/base/parameters.hpp"
#include "stimuli/base/random.hpp"

namespace panum {

class Renderer;
class Responder;
struct Presentation;
struct Task;

enum class AnswerKind {
  none,
  option,  // one of the task's keys
  number,  // on the task's scale
  holds,   // options that are held over time
};

/// The numbers that may be answered.
struct Scale {
  double min = 0, max = 0;
  /// Errors are proportional, so answers are compared as logarithms.
  bool is_logarithmic = false;

  /// For an adjustment: its first setting, and what each key press adds, or else multiplies by.
  double start = 0, step = 0, factor = 1;

  /// Where a number of key presses, up or down, take a setting.
  [[nodiscard]] double adjusted(double setting, int presses) const;
};

/// How a model that moves its eyes chooses between two options by where they are.
struct EyeRule {
  struct Evidence {
    /// Above 0 it favours the option that comes second in the alphabet.
    double arcmin = 0;
    Values measures;
  };

  /// Completes "it can do: ...".
  std::string description;
  bool (*applies_to)(const Task&) = nullptr;
  /// Whether it waits for the movements that the last frames cause.
  bool waits_for_eyes = false;
  /// Refuses a trial that it could not judge. It may be left out.
  void (*check)(const Renderer&) = nullptr;
  /// `eyes` has the vergence at the start of each frame, and on until the last command has taken effect.
  Evidence (*judge)(const Renderer&, std::span<const Vergence> eyes, double bias_arcmin) = nullptr;
};

/// A number in a trial's stimulus that the answer is about, under the key of `[analysis]` that may name its
/// column.
struct Quantity {
  std::string name;
  double value = 0;
  /// If not, it is one of several that the design could mean, and counts only if a column sets it alone.
  bool is_certain = true;
};

/// The disparity that a vergence response is to. Traces of the eyes are turned over by its sign.
inline constexpr const char* step_quantity = "step";
/// Each flat layer's disparity, as a step that the design could mean.
std::vector<Quantity> possible_steps(const Presentation& shown);

/// What an analysis does unless the experiment says otherwise.
struct TaskAnalysis {
  std::string response_label = "response";
  /// The options are numbers, whose mean is plotted.
  bool averages_options = false;
  /// The proportion of successes by chance is a matter of the observer's bias.
  bool fits_guess = false;
  std::vector<Quantity> (*quantities)(const Presentation&) = possible_steps;
  /// The quantity to prefer as x.
  std::string x_quantity;

  /// The value of the `probe` quantity at which `option` is chosen half the time, over the `step` quantity.
  struct Gain {
    std::string probe, step, option;
    /// The measure in which a model states that point.
    std::string known_point;
    /// For an axis, for a fitted value, and for the reader of a figure.
    std::string label, name, explanation;
  };
  std::optional<Gain> gain;
  /// What a reader must be told if people did it on an anaglyph.
  std::string anaglyph_caveat;
};

struct TaskType {
  std::string name;
  std::string summary;
  AnswerKind kind = AnswerKind::none;
  ParameterTable parameters;

  /// Each set of options that it accepts, in alphabetical order; empty if the experiment is free to name
  /// them.
  std::vector<std::vector<std::string>> option_sets;
  /// The key for each option, if the experiment does not choose them.
  std::map<std::string, std::string> (*own_keys)(const Parameters&) = nullptr;
  /// The option for each label in the stimulus, if a right answer may name one. Refuses an unfit stimulus.
  std::map<std::string, std::string> (*options_by_label)(const Presentation&, const Task&) = nullptr;
  /// For a number.
  Scale (*scale)(const Parameters&) = nullptr;
  /// The number is set on the screen, where layers know it as `setting`.
  bool is_adjusted = false;
  /// The number is typed, and is shown as it grows.
  bool is_typed = false;

  /// Takes a person's answer.
  std::unique_ptr<Responder> (*responder)(const Task&) = nullptr;
  /// How long a person takes to give it, for the length of a session.
  double usual_answer_s = 0;
  /// A methods paragraph lists the options, in place of the summary.
  bool is_described_by_options = false;

  /// Turns a model's answer into one of this task's kind, if models may answer in another way.
  Response (*interpret)(const Response& answer, const Presentation&, const Task&, Rng) = nullptr;
  std::optional<EyeRule> eye_rule;
  /// A model with the shared read-out can learn it by practice.
  bool suits_read_out = false;
  /// How many phases must have a point to fixate, for a model that senses its vergence.
  std::size_t fixations = 1;

  TaskAnalysis analysis;
  /// For the data dictionary, the measures that it adds. A name that ends in * is a prefix.
  std::map<std::string, std::string> measures;
};

/// The question put to an observer. It holds nothing that tells the answer.
struct Task {
  explicit Task(const TaskType& task_type) : type(&task_type), settings(task_type.parameters) {}

  const TaskType* type;
  Parameters settings;
  /// The key that gives each option.
  std::map<std::string, std::string> keys;
  /// Empty unless the experiment gives it one.
  std::string name;

  [[nodiscard]] AnswerKind kind() const { return type->kind; }
  /// In alphabetical order.
  [[nodiscard]] std::vector<std::string> options() const { return names_of(keys); }
  /// Nothing unless the answer is a number.
  [[nodiscard]] std::optional<Scale> scale() const;
  [[nodiscard]] bool is_adjusted() const { return type->is_adjusted; }
  /// 0 unless it is an adjustment.
  [[nodiscard]] double first_setting() const;
  /// Whether a last phase may wait for the response.
  [[nodiscard]] bool can_be_awaited() const {
    return kind() == AnswerKind::option || kind() == AnswerKind::number;
  }
  /// The phase whose onset opens the response window.
  [[nodiscard]] std::size_t response_phase(const Presentation& shown) const;
  /// What expressions see of one of `Inputs::responses`. An option that is a number, as a rating is, is that
  /// number.
  [[nodiscard]] Value value_of_response(double response) const;
  /// Every option's place, or else the first setting and the ends of the scale.
  [[nodiscard]] std::vector<double> example_responses() const;
  /// For keys that are held: what expressions see of `held_name`.
  [[nodiscard]] Value value_of_held(double place) const;
  /// Whether its keys could not be told from those of a report that is under way.
  [[nodiscard]] bool clashes_with(const Task& report) const;
};

/// A trial's tasks, in the order of their phases.
class Tasks {
 public:
  Tasks(const Task& first, std::span<const Task> later = {}) : first_(first), later_(later) {}

  [[nodiscard]] std::size_t size() const { return 1 + later_.size(); }
  const Task& operator[](std::size_t index) const { return index == 0 ? first_ : later_[index - 1]; }
  /// The last whose response window has opened by this phase, or else the first.
  [[nodiscard]] std::size_t index_at(std::size_t phase, const Presentation& shown) const;
  [[nodiscard]] const Task& at(std::size_t phase, const Presentation& shown) const {
    return (*this)[index_at(phase, shown)];
  }
  /// The task whose response an expression means by `response` or `NAME_response`.
  [[nodiscard]] std::optional<std::size_t> answering(std::string_view name) const;

 private:
  const Task& first_;
  std::span<const Task> later_;
};

/// The keys of every task whose answer is awaited: its window, and a key for double vision.
const ParameterTable& window_parameters();

}  // namespace panum
