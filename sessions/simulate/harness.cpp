#include "sessions/simulate/harness.hpp"

#include <tbb/concurrent_queue.h>
#include "engine/tasks/task_types.hpp"
#include "engine/trial/feasibility.hpp"
#include "engine/trial/holds.hpp"
#include "engine/trial/senses.hpp"
#include "sessions/simulate/batches.hpp"
#include "sessions/simulate/look.hpp"
#include "sessions/simulate/practice.hpp"
#include "sessions/simulate/reply.hpp"
#include "stimuli/base/gaussian.hpp"
#include "stimuli/base/text.hpp"

namespace panum {

namespace {

// Shows each setting that the model tries, until it answers.
Reply final_reply(Model& model, Look& look, const Task& task) {
  for (int tries = 0; tries <= Try::most; ++tries) {
    Reply reply = model.respond();
    const auto* tried = std::get_if<Try>(&reply.answer);
    if (tried == nullptr) return reply;
    if (!task.is_adjusted()) refuse("the model tried a setting, and a {} task has none", task.type->name);
    if (!std::isfinite(tried->setting)) refuse("the model tried a setting that is no number");
    look.at_setting(within_scale(tried->setting, task));
  }
  refuse("the model tried over {} settings in one trial, which is the limit", Try::most);
}

// The renderer keeps them, so a model that is hosted on one thread still has its stills drawn on all.
void draw_onsets(Renderer& renderer) {
  for (std::size_t phase = 0; phase < renderer.shown().phases.size(); ++phase) {
    const bool is_adjusted = renderer.shown().phases[phase].is_adjusted_by_model();
    if (!is_adjusted && renderer.model_frames(phase) > 0) renderer.seen({.phase = phase});
  }
}

// A model's gaze stays at the centre, and it has no hand.
void require_no_steering(const Phase& phase) {
  for (const std::string& name : phase.shown_inputs()) {
    const std::optional<InputPlace> input = find_input(name);
    const bool is_still = input && (input->device == eyes_device ||
                                    (input->device == gaze_device && input->place != vergence_place));
    if (input && !is_still) {
      refuse(R"(a layer of phase "{}" follows {}, which only a person can give)", phase.name, name);
    }
  }
}

class Harness final : public Observer {
 public:
  Harness(ModelFactory factory, const std::optional<Study>& study)
      : factory_(std::move(factory)), study_(study) {
    std::unique_ptr<Model> first = factory_();
    needs_ = first->needs();
    for (const std::string& task : needs_.tasks) find_named(task_types(), task, "task type");
    if (needs_.crop && !needs_.images) refuse("a model with a field_deg must ask for images");
    if (needs_.batch_trials > 0) require_fit_for_batches(needs_);
    if (needs_.read_out) {
      if (needs_.practice_trials == 0) refuse("a model with a read-out needs practice_trials");
      if (!needs_.tasks.empty()) refuse("a model with a read-out lists no tasks of its own");
      for (const TaskType& type : task_types()) {
        if (type.suits_read_out) needs_.tasks.push_back(type.name);
      }
    }
    if (needs_.practice_trials > 0) {
      if (!study) refuse("a model that practises needs the study");
      practice_.emplace(*study, needs_, factory_);
    }
    if (!learns_by_itself()) idle_.push(std::move(first));
  }

  void check(const Renderer& renderer, const Trial& trial) const override {
    const Task& task = trial.task;
    const bool only_looks = needs_.eyes && task.kind() == AnswerKind::none;
    if (!answers_itself(task) && !is_judged_by_eyes(task) && !only_looks) {
      refuse("it cannot do this {} task; it can do: {}", task.type->name, join(possible_tasks(), ", "));
    }
    if (answers_itself(task) && !needs_.options.empty() &&
        !std::ranges::is_permutation(needs_.options, task.options())) {
      refuse("its options are {}, and this task's are {}", join(needs_.options, ", "),
             task.options().empty() ? "numbers" : join(task.options(), ", "));
    }
    if (needs_.batch_trials > 0 && task.kind() == AnswerKind::holds) {
      refuse("a model that takes batches cannot hold keys");
    }
    if (is_judged_by_eyes(task) && task.type->eye_rule->check != nullptr) {
      task.type->eye_rule->check(renderer);
    }
    if (task.kind() == AnswerKind::holds && renderer.model_onset(task.response_phase(trial.shown)) ==
                                                renderer.model_onset(trial.shown.phases.size())) {
      refuse("keys are held in a phase that waits for a key, which takes no time for a model");
    }
    check_senses(renderer, trial.tasks());
    if (practice_) practice_->check();
  }

  Outcome perform(Renderer& renderer, const ScheduledTrial& scheduled, Rng noise) override {
    if (needs_.batch_trials > 0) {
      const BatchedTrial alone{.scheduled = &scheduled, .noise = noise};
      return std::move(perform_batch(std::span(&alone, 1), renderer.apparatus()).front());
    }
    // Practice has trials of its own, so it comes before this one is hosted.
    if (needs_.read_out) practice_->check();
    if (needs_.images && !needs_.eyes) draw_onsets(renderer);
    std::unique_ptr<Model> model = idle_model();
    Outcome outcome;
    model->host([&] { outcome = take_through(*model, renderer, scheduled.trial, noise); });
    idle_.push(std::move(model));
    return outcome;
  }

  [[nodiscard]] std::size_t batch_trials() const override { return needs_.batch_trials; }

  std::vector<Outcome> perform_batch(std::span<const BatchedTrial> trials,
                                     const Apparatus& apparatus) override {
    std::unique_ptr<Model> model = idle_model();
    std::vector<Outcome> outcomes =
        play_batch(*model, needs_, trials, apparatus, main_phase_in(trials.front().scheduled->trial));
    idle_.push(std::move(model));
    return outcomes;
  }

  [[nodiscard]] std::string senses() const override {
    std::vector<std::string> senses;
    if (needs_.images) senses.emplace_back("the rig's two images");
    if (needs_.vergence_noise_half_deg) senses.emplace_back("the noisy vergence angle of the fixated target");
    if (needs_.retina_separation_mm) senses.emplace_back("wide-field retinas cast from its own eyes");
    return senses.empty() ? "nothing" : join(senses, " and ");
  }

  [[nodiscard]] std::optional<std::string> abilities() const override {
    if (practice_) return std::nullopt;
    return fmt::format("{}; {}; {}; {}; {}; {}", senses(), join(possible_tasks(), ", "),
                       needs_.lit_background, needs_.retina_separation_mm.value_or(0),
                       join(needs_.options, ", "), needs_.batch_trials);
  }
  [[nodiscard]] bool has_noisy_senses() const override { return needs_.vergence_noise_half_deg.has_value(); }
  [[nodiscard]] bool is_slow() const override { return needs_.eyes && needs_.images; }
  [[nodiscard]] std::optional<Judgement> judgement(const Task& task) const override {
    if (!is_judged_by_eyes(task)) return std::nullopt;
    return Judgement{.noise_arcmin = needs_.eyes->judgement_noise_arcmin,
                     .bias_arcmin = needs_.eyes->judgement_bias_arcmin,
                     .lapse = needs_.eyes->lapse};
  }

 private:
  [[nodiscard]] bool learns_by_itself() const { return practice_ && !needs_.read_out; }

  [[nodiscard]] std::size_t main_phase_in(const Trial& trial) const {
    return study_ ? study_->main_phase() : main_phase(trial.shown);
  }

  std::unique_ptr<Model> idle_model() {
    std::unique_ptr<Model> model;
    if (idle_.try_pop(model)) return model;
    model = factory_();
    if (learns_by_itself()) practice_->teach(*model);
    return model;
  }

  Outcome take_through(Model& model, Renderer& renderer, const Trial& trial, const Rng& noise) const {
    const Task& task = trial.task;
    model.begin(task, noise.fork("model"));
    Outcome outcome;
    Look look(model, needs_, renderer, task, noise.fork("senses"), outcome);
    look.through_trial(
        answers_itself(task) || (is_judged_by_eyes(task) && task.type->eye_rule->waits_for_eyes),
        main_phase_in(trial));
    if (answers_itself(task)) take_answer(model, look, trial, noise, outcome);
    if (is_judged_by_eyes(task)) {
      judge_from_eyes(renderer, task, look.eyes(), noise.fork("judgement"), outcome);
    }
    look.finish();
    model.end();
    return outcome;
  }

  [[nodiscard]] bool answers_itself(const Task& task) const {
    return std::ranges::contains(needs_.tasks, task.type->name);
  }

  [[nodiscard]] bool is_judged_by_eyes(const Task& task) const {
    const std::optional<EyeRule>& rule = task.type->eye_rule;
    return !answers_itself(task) && needs_.eyes && rule && rule->applies_to(task);
  }

  [[nodiscard]] std::vector<std::string> possible_tasks() const {
    std::vector<std::string> tasks = needs_.tasks;
    for (const TaskType& type : task_types()) {
      if (needs_.eyes && type.kind == AnswerKind::none) tasks.push_back(type.name);
      if (needs_.eyes && type.eye_rule) tasks.push_back(type.eye_rule->description);
    }
    return tasks;
  }

  void check_senses(const Renderer& renderer, const Tasks& tasks) const {
    const Task& task = tasks[0];
    std::size_t layers = 0;
    std::size_t fixations = 0;
    bool has_spheres = false;
    for (std::size_t index = 0; index < renderer.shown().phases.size(); ++index) {
      const Phase& phase = renderer.shown().phases[index];
      const bool takes_time = renderer.model_frames(index) > 0;
      if (!takes_time && !phase.is_adjusted_by_model()) continue;
      require_no_steering(phase);
      layers += phase.layers.size();
      if (needs_.vergence_noise_half_deg && takes_time && fixation_point_mm(phase)) ++fixations;
      const Moment onset{.phase = index, .setting = task.first_setting()};
      if (needs_.retina_separation_mm && retinas_of(renderer, onset, *needs_.retina_separation_mm)) {
        has_spheres = true;
      }
    }
    if (needs_.retina_separation_mm && !has_spheres) refuse("it looks at spheres, and this trial shows none");
    if (needs_.vergence_noise_half_deg && fixations < task.type->fixations) {
      refuse("it senses the vergence of a disc with fixate = true, and needs one in {}",
             count_of(task.type->fixations, "timed phase"));
    }
    if (!needs_.images) return;
    if (layers == 0) refuse("it needs pixels, and this trial has no stimulus");
    const auto is_dark = [&](Eye eye) {
      return renderer.shown().background_of(eye) * renderer.shown().eyes[eye].gain == Rgb(0);
    };
    if (needs_.lit_background && std::ranges::any_of(both_eyes, is_dark)) {
      refuse("it works in contrast, which a black background does not have");
    }
    for (const Finding& finding : examine(renderer, tasks)) {
      if (finding.kind == Finding::cannot_show) throw InputError(finding.text);
    }
  }

  void take_answer(Model& model, Look& look, const Trial& trial, const Rng& noise, Outcome& outcome) const {
    const Task& task = trial.task;
    const bool is_held = task.kind() == AnswerKind::holds;
    const Reply reply = needs_.read_out ? practice_->reply(look, task, noise.fork("read-out"))
                                        : final_reply(model, look, task);
    take_reply(reply, trial, noise, !is_held || !needs_.holds_keys, outcome);
    if (!is_held) return;
    std::vector<Holds::Change> changes = look.key_changes();
    if (outcome.response) changes.push_back({.option = *outcome.response.option(), .is_down = true});
    const Microseconds opened_us = outcome.onsets_us[task.response_phase(trial.shown)].value();
    record_holds(std::move(changes), task.options(), opened_us, look.now_us(), outcome);
  }

  void judge_from_eyes(const Renderer& renderer, const Task& task, std::span<const Vergence> eyes, Rng rng,
                       Outcome& outcome) const {
    const EyeControl& control = *needs_.eyes;
    EyeRule::Evidence evidence = task.type->eye_rule->judge(renderer, eyes, control.judgement_bias_arcmin);
    outcome.measures.merge(evidence.measures);
    const std::vector<Vergence> still(eyes.size());
    const double from_stimulus = task.type->eye_rule->judge(renderer, still, 0).arcmin;
    const double per_bias = task.type->eye_rule->judge(renderer, still, 1).arcmin - from_stimulus;
    outcome.evidence = {
        .from_eyes = evidence.arcmin - from_stimulus - per_bias * control.judgement_bias_arcmin,
        .from_stimulus = from_stimulus,
        .per_bias = per_bias};
    const double attentive = normal_cdf(evidence.arcmin / control.judgement_noise_arcmin);
    outcome.evidence->second_option = attentive;
    const double second = control.lapse / 2 + (1 - control.lapse) * attentive;
    const std::vector<std::string> options = task.options();
    outcome.measures[std::string(probability_prefix) + options[1]] = second;
    outcome.response = options[rng.chance(second) ? 1 : 0];
  }

  ModelFactory factory_;
  std::optional<Study> study_;
  Needs needs_;
  std::optional<Practice> practice_;
  tbb::concurrent_queue<std::unique_ptr<Model>> idle_;
};

}  // namespace

std::unique_ptr<Observer> make_harness(ModelFactory factory, const std::optional<Study>& study) {
  return std::make_unique<Harness>(std::move(factory), study);
}

}  // namespace panum
