#include "sessions/simulate/harness.hpp"

#include <tbb/concurrent_queue.h>

#include <glm/geometric.hpp>

#include "engine/trial/feasibility.hpp"
#include "engine/trial/senses.hpp"
#include "sessions/analysis/observations.hpp"
#include "stimuli/base/gaussian.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

struct NoniusLines {
  std::size_t phase;
  double offset_arcmin;
};

NoniusLines find_nonius(const Renderer& renderer) {
  std::optional<NoniusLines> lines;
  for (std::size_t phase = 0; phase < renderer.shown().phases.size(); ++phase) {
    if (renderer.model_frames(phase) == 0) continue;
    for (const LayerFacts& facts : facts_in(renderer.shown().phases[phase])) {
      if (facts.nonius_offset_arcmin) lines = {phase, *facts.nonius_offset_arcmin};
    }
  }
  if (!lines) refuse("a nonius task needs a nonius layer in a phase that takes time");
  return *lines;
}

bool is_near_or_far(const Task& task) {
  return task.is("choice") && names_of(task.keys) == std::vector<std::string>{"far", "near"};
}

std::string pick_by_direction(const Direction& turn, const Presentation& shown, const Task& task, Rng rng) {
  const auto [first, second] = pick_targets(shown, task);
  const double to_first = angle_between_deg(turn.unit(), first.direction.unit());
  const double to_second = angle_between_deg(turn.unit(), second.direction.unit());
  return (std::abs(to_first - to_second) < 1e-9 ? rng.chance(0.5) : to_first < to_second) ? first.option
                                                                                          : second.option;
}

void take_reply(const Reply& reply, const Trial& trial, const Rng& noise, Outcome& outcome) {
  const Task& task = trial.task;
  for (const auto& [name, value] : reply.measures) {
    if (is_reserved_name(name) || trial.answer_key.factors.contains(name)) {
      refuse("the model's measure \"{}\" has the name of another column; rename one", name);
    }
    if (std::isfinite(value)) outcome.measures[name] = value;
  }
  const auto* turn = std::get_if<Direction>(&reply.answer);
  if (turn != nullptr) {
    outcome.measures["turn_azimuth_deg"] = turn->azimuth_deg;
    outcome.measures["turn_elevation_deg"] = turn->elevation_deg;
  }
  if (task.is("none")) return;
  const auto* number = std::get_if<double>(&reply.answer);
  if (task.keys.empty()) {
    if (number == nullptr || !std::isfinite(*number)) {
      fail("the model must answer a {} task with a number", task.type->name);
    }
    outcome.response = to_text(Value(std::clamp(*number, task.scale("min"), task.scale("max"))));
  } else if (turn != nullptr && task.is("pick")) {
    outcome.response = pick_by_direction(*turn, trial.shown, task, noise.fork("tie"));
  } else {
    outcome.response = number != nullptr
                           ? to_text(Value(*number))
                           : (turn != nullptr ? "a direction" : std::get<std::string>(reply.answer));
    if (!task.keys.contains(*outcome.response)) {
      fail("the model answered \"{}\", and the options are {}", *outcome.response,
           join(names_of(task.keys), ", "));
    }
  }
}

class Harness final : public Observer {
 public:
  explicit Harness(ModelFactory factory) : factory_(std::move(factory)) {
    std::unique_ptr<Model> first = factory_();
    needs_ = first->needs();
    idle_.push(std::move(first));
  }

  void check(const Renderer& renderer, const Trial& trial) const override {
    const Task& task = trial.task;
    if (!answers_itself(task) &&
        !(needs_.eyes && (task.is("none") || task.is("nonius") || is_near_or_far(task)))) {
      std::vector<std::string> can = needs_.tasks;
      if (needs_.eyes) can.insert(can.end(), {"nonius", "none", "a choice between near and far"});
      refuse("it cannot do this {} task; it can do: {}", task.type->name, join(can, ", "));
    }
    if (!answers_itself(task) && task.is("nonius")) find_nonius(renderer);
    std::size_t layers = 0;
    std::size_t targets = 0;
    bool spheres = false;
    for (std::size_t phase = 0; phase < trial.shown.phases.size(); ++phase) {
      if (renderer.model_frames(phase) == 0) continue;
      layers += trial.shown.phases[phase].layers.size();
      if (needs_.vergence_noise_half_deg && fixation_point_mm(trial.shown.phases[phase])) ++targets;
      if (needs_.retina_separation_mm && retinas_of(renderer, {phase}, *needs_.retina_separation_mm)) {
        spheres = true;
      }
    }
    if (needs_.retina_separation_mm && !spheres) refuse("it looks at spheres, and this trial shows none");
    if (const std::size_t wanted = task.is("farther") ? 2 : 1;
        needs_.vergence_noise_half_deg && targets < wanted) {
      refuse("it senses the vergence of a disc with fixate = true, and needs one in {}",
             count_of(wanted, "timed phase"));
    }
    if (!needs_.images) return;
    if (layers == 0) refuse("it needs pixels, and this trial has no stimulus");
    if (needs_.lit_background && trial.shown.background == 0) {
      refuse("it works in contrast, which a black background does not have");
    }
    for (const Finding& finding : examine(renderer, task)) {
      if (finding.kind == Finding::cannot_show) throw InputError(finding.text);
    }
  }

  Outcome perform(Renderer& renderer, const ScheduledTrial& scheduled, Rng noise) override {
    std::unique_ptr<Model> model;
    if (!idle_.try_pop(model)) model = factory_();
    const Task& task = scheduled.trial.task;
    model->begin(task, noise.fork("model"));
    Outcome outcome;
    const std::vector<Vergence> eyes = look(*model, renderer, task, noise.fork("senses"), outcome);
    if (answers_itself(task)) {
      take_reply(model->respond(), scheduled.trial, noise, outcome);
    } else if (!task.is("none")) {
      judge_from_eyes(renderer, task, eyes, noise.fork("judgement"), outcome);
    }
    idle_.push(std::move(model));
    return outcome;
  }

  [[nodiscard]] std::string senses() const override {
    std::vector<std::string> senses;
    if (needs_.images) senses.emplace_back("the rig's two images");
    if (needs_.vergence_noise_half_deg) senses.emplace_back("the noisy vergence angle of the fixated target");
    if (needs_.retina_separation_mm) senses.emplace_back("wide-field retinas cast from its own eyes");
    return senses.empty() ? "nothing" : join(senses, " and ");
  }

  [[nodiscard]] bool is_exact(const Task& task) const override {
    return !answers_itself(task) && !needs_.vergence_noise_half_deg;
  }

 private:
  [[nodiscard]] bool answers_itself(const Task& task) const {
    return std::ranges::count(needs_.tasks, task.type->name) > 0;
  }

  // Returns vergence at the start of every frame, and on until the last command has taken effect.
  std::vector<Vergence> look(Model& model, Renderer& renderer, const Task& task, Rng rng,
                             Outcome& outcome) const {
    const std::size_t phases = renderer.shown().phases.size();
    const auto time_us = [&](int frame) { return std::llround(1e6 * renderer.time_s(frame)); };
    int total = 0;
    for (std::size_t phase = 0; phase < phases; ++phase) {
      outcome.onsets_us.emplace_back(time_us(total));
      total += renderer.model_frames(phase);
    }
    const int delay =
        needs_.eyes ? static_cast<int>(std::lround(needs_.eyes->delay_ms / 1000 / renderer.time_s(1))) : 0;
    // Later frames could not move the eyes before the trial ends.
    const int looked_at = answers_itself(task) || is_near_or_far(task) ? total : total - delay;
    std::vector<Vergence> eyes(static_cast<std::size_t>(delay) + 1);
    const Viewing& viewing = renderer.apparatus().viewing;
    std::shared_ptr<const StereoImage> images;
    std::optional<Retinas> retinas;
    Glimpse glimpse{0, true, {}, viewing.ipd_mm, viewing.px_per_deg(), nullptr, std::nullopt, nullptr};
    int n = 0;
    for (std::size_t phase = 0; phase < phases; ++phase) {
      for (int frame = 0, frames = renderer.model_frames(phase); frame < frames; ++frame, ++n) {
        const Moment moment{phase, frame};
        if (needs_.eyes) outcome.frames.push_back({static_cast<int>(phase), time_us(n), time_us(n)});
        glimpse.changed = renderer.starts_picture(moment);
        if (n >= looked_at || !(glimpse.changed || needs_.eyes)) continue;
        if (glimpse.changed && needs_.images) glimpse.images = (images = renderer.seen(moment)).get();
        if (glimpse.changed && needs_.retina_separation_mm) {
          retinas = retinas_of(renderer, moment, *needs_.retina_separation_mm);
        }
        glimpse.retinas = retinas ? &*retinas : nullptr;
        // One measurement for each phase, so that a long look does not average the noise away.
        const auto target_mm = frame == 0 && needs_.vergence_noise_half_deg
                                   ? fixation_point_mm(renderer.shown().phases[phase])
                                   : std::nullopt;
        glimpse.half_vergence_rad.reset();
        if (target_mm) {
          const AngleNoise angle{half_vergence_rad(viewing.ipd_mm, glm::length(*target_mm)),
                                 radians(*needs_.vergence_noise_half_deg)};
          glimpse.half_vergence_rad = angle.quantile(rng.uniform());
        }
        glimpse.time_s = renderer.time_s(n);
        if (needs_.eyes) glimpse.eyes = eyes[static_cast<std::size_t>(n)];
        const EyeVelocity velocity = model.step(glimpse);
        eyes.push_back({eyes.back().horizontal_deg + velocity.horizontal_deg * renderer.time_s(1),
                        eyes.back().vertical_deg + velocity.vertical_deg * renderer.time_s(1)});
      }
    }
    for (int frame = 0; needs_.eyes && frame <= total; ++frame) {
      const Vergence& v = eyes[static_cast<std::size_t>(frame)];
      outcome.gaze.push_back({time_us(frame),
                              {v.horizontal_deg / 2, -v.horizontal_deg / 2},
                              {v.vertical_deg / 2, -v.vertical_deg / 2}});
    }
    return eyes;
  }

  // Rules on eye position: the model does not look at the lines, and a flash is over before it could respond.
  void judge_from_eyes(const Renderer& renderer, const Task& task, const std::vector<Vergence>& eyes, Rng rng,
                       Outcome& outcome) const {
    const EyeControl& control = *needs_.eyes;
    double evidence_arcmin = eyes.back().horizontal_deg * arcmin_per_deg + control.judgement_bias_arcmin;
    if (task.is("nonius")) {
      const NoniusLines lines = find_nonius(renderer);
      double point_arcmin = control.judgement_bias_arcmin;
      for (std::size_t n = 0; n < outcome.frames.size(); ++n) {
        if (outcome.frames[n].phase == static_cast<int>(lines.phase)) {
          point_arcmin += eyes[n].horizontal_deg * arcmin_per_deg / renderer.model_frames(lines.phase);
        }
      }
      outcome.measures[nonius_point_measure] = point_arcmin;
      evidence_arcmin = lines.offset_arcmin - point_arcmin;
    }
    const double chance = control.lapse / 2 +
                          (1 - control.lapse) * normal_cdf(evidence_arcmin / control.judgement_noise_arcmin);
    const std::vector<std::string> options = names_of(task.keys);  // left, right; or far, near
    outcome.measures[std::string(probability_prefix) + options[1]] = chance;
    outcome.response = options[rng.chance(chance) ? 1 : 0];
  }

  ModelFactory factory_;
  Needs needs_;
  tbb::concurrent_queue<std::unique_ptr<Model>> idle_;
};

}  // namespace

std::unique_ptr<Observer> make_harness(ModelFactory factory) {
  return std::make_unique<Harness>(std::move(factory));
}

}  // namespace panum
