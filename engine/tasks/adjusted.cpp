#include "engine/tasks/families.hpp"
#include "engine/trial/responder.hpp"
#include "stimuli/scene/layer.hpp"

namespace panum {

namespace {

int direction_of(std::string_view key) {
  if (key.starts_with("pad")) key.remove_prefix(3);
  return int{key == "up" || key == "right"} - int{key == "down" || key == "left"};
}

bool accepts_a_setting(std::string_view key) { return key == "return" || key == "button1"; }

class AdjustResponder final : public Responder {
 public:
  explicit AdjustResponder(const Task& task) : Responder(task) {
    // Over five minutes of a key that repeats.
    constexpr std::size_t most_changes = 10'000;
    changes_.reserve(most_changes);
  }

  [[nodiscard]] bool answers_with(std::string_view key) const override {
    return accepts_a_setting(key) || direction_of(key) != 0;
  }
  [[nodiscard]] double setting() const override { return setting_; }

 private:
  bool use(const InputEvent& event) override {
    if (event.kind == InputEvent::down && accepts_a_setting(event.key())) {
      settle(event);
      return true;
    }
    const int direction = direction_of(event.key());
    if (direction == 0) return false;
    setting_ = scale_.adjusted(setting_, direction);
    if (changes_.size() < changes_.capacity()) changes_.push_back({event.time_us, {setting_}});
    return true;
  }

  void complete(Microseconds /*end_us*/, Outcome& outcome) const override {
    if (has_response()) outcome.response = setting_;
    if (!opened_us()) return;
    std::vector<Sample>& series = outcome.series[std::string(setting_name)];
    series.push_back({*opened_us(), {scale_.start}});
    for (const Sample& change : changes_) {
      if (change.time_us <= series.back().time_us) {
        series.back().values = change.values;
      } else {
        series.push_back(change);
      }
    }
  }

  Scale scale_ = task().scale().value();
  double setting_ = scale_.start;
  std::vector<Sample> changes_;
};

}  // namespace

TaskType adjusted_task(std::string name, std::string summary) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .kind = AnswerKind::number,
          .parameters = window_parameters(),
          .is_adjusted = true,
          .responder = make_responder<AdjustResponder>,
          .usual_answer_s = 6};
}

}  // namespace panum
