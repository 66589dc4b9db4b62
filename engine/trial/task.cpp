#include "engine/trial/task.hpp"

#include <algorithm>
#include <cmath>

namespace panum {

double Task::adjusted(double setting, int presses) const {
  const bool in_ratios = !settings.has("step");
  const double moved = in_ratios ? setting * std::pow(1 + settings.number("step_percent") / 100, presses)
                                 : setting + presses * settings.number("step");
  return std::clamp(std::round(moved * 1e9) / 1e9, scale("min"), scale("max"));
}

const std::vector<TaskType>& task_types() {
  using P = Parameter;
  static const ParameterTable answered{
      P::text("phase", P::unset, "the phase whose onset opens the response window; by default the last"),
      P::number("timeout_ms", P::unset, 1, 3.6e6, "how long the window stays open; by default for ever"),
      P::text("unfused_key", P::unset, "a key for \"I saw double\", which stores the trial as unfused"),
  };
  static const ParameterTable range{
      P::number("min", P::required, -1e9, 1e9, "the lowest answer accepted"),
      P::number("max", P::required, -1e9, 1e9, "the highest answer accepted"),
  };
  static const ParameterTable distance_range{
      P::number("min_cm", 1.0, 0.1, 1e5, "the nearest answer accepted"),
      P::number("max_cm", 1000.0, 0.1, 1e5, "the farthest answer accepted"),
  };
  static const std::vector<TaskType> types{
      {"none", "No question: the observer only looks, as with an eye tracker.", ResponseMode::none, {}, {}},
      {"nonius",
       "Was the upper nonius line left or right of the lower one?",
       ResponseMode::key,
       {{"left", "right"}},
       answered},
      {"choice",
       "One key for each of any number of named options, such as places or intervals.",
       ResponseMode::key,
       {},
       answered},
      {"yes_no", "A choice between yes and no.", ResponseMode::key, {{"no", "yes"}}, answered},
      {"rating",
       "A whole number from 1 upwards, on the number keys.",
       ResponseMode::key,
       {},
       answered + ParameterTable{P::whole("points", 5.0, 2, 9, "the highest rating")}},
      {"magnitude", "A typed number, then Return.", ResponseMode::typed, {}, answered + range},
      {"adjust",
       "Up and Down change `setting`, which layers may use; Return accepts it.",
       ResponseMode::adjusted,
       {},
       answered + range +
           ParameterTable{P::number("start", P::required, -1e9, 1e9, "the first setting"),
                          P::number("step", P::required, 1e-9, 1e9, "the change for one key press")}},
      {"report",
       "Hold the key for whatever is seen, from the response phase to the end, as in rivalry.",
       ResponseMode::held,
       {},
       {answered.front()}},
      {"pick",
       "Which of two spheres? A person names its side, and a model turns towards it.",
       ResponseMode::key,
       {{"left", "right"}, {"lower", "upper"}},
       answered},
      {"farther",
       "Was the first or the second fixated target farther?",
       ResponseMode::key,
       {{"first", "second"}},
       answered},
      {"distance",
       "How far was the fixated target? Typed in cm, then Return.",
       ResponseMode::typed,
       {},
       answered + distance_range},
      {"adjust_distance",
       "Move a probe, whose distance is `setting`, to a multiple of the fixated target's distance with Up "
       "and Down, then Return.",
       ResponseMode::adjusted,
       {},
       answered + distance_range +
           ParameterTable{
               P::number("ratio", 1.0, 0.01, 100, "the multiple asked for"),
               P::number("start_cm", P::required, 0.1, 1e5, "where the probe starts"),
               P::number("step_percent", 2.0, 0.01, 100, "how far one key press moves it"),
           }},
  };
  return types;
}

}  // namespace panum
