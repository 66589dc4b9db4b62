#include "sessions/render/stimulus_set.hpp"

#include <fmt/ranges.h>

#include <tbb/task_arena.h>
#include <ranges>

#include "stimuli/base/count_up.hpp"
#include "stimuli/base/io/files.hpp"
#include "stimuli/base/job.hpp"
#include "stimuli/base/parallel.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

constexpr std::size_t most_trial_megabytes = 4000;

void check_request(const RenderRequest& request) {
  if (request.trials && (*request.trials == 0 || *request.trials > RenderRequest::most_trials)) {
    refuse("the trials must number from 1 to {}", RenderRequest::most_trials);
  }
  if (request.pictures.frame < 0 || request.pictures.frame > PicturesWanted::most_frames) {
    refuse("the first frame must be from 0 to {}", PicturesWanted::most_frames);
  }
  if (request.pictures.frames &&
      (*request.pictures.frames < 1 || *request.pictures.frames > PicturesWanted::most_frames)) {
    refuse("the frames must number from 1 to {}", PicturesWanted::most_frames);
  }
  if (!request.channels.empty()) {
    std::ignore = Parameter::choice("channels", "rgb", {"luminance", "rgb"}, "").checked(request.channels);
  }
}

void require_only_for_experiments(const RenderRequest& request) {
  const StudyRequest& study = request.study;
  const StudyRequest usual;
  if (study.rig != usual.rig || study.ipd_mm != usual.ipd_mm || !study.overrides.empty() ||
      !study.about.empty() || request.test_trials) {
    refuse("a database holds its own trials, rig and eye separation, and they cannot be changed");
  }
}

// Of the phases that were asked for, those that the trial skipped.
constexpr const char* skipped_column = "phases_skipped";

}  // namespace

StimulusSet::StimulusSet(RenderRequest request) : request_(std::move(request)) {
  check_request(request_);
  open_source();
  constexpr std::size_t looked_at = 256;
  const std::vector<LabelledTrial> first = source_->at(count_up(std::min(size_, looked_at)));

  const auto has_colour = [](const LabelledTrial& one) { return one.trial.shown.has_colour(); };
  is_rgb_ = request_.channels.empty() ? std::ranges::any_of(first, has_colour) : request_.channels == "rgb";
  shape_ = shape_of(Cropper(request_.crop, first[0].apparatus.viewing),
                    request_.pictures.moments_of(first[0]).size());
  if (trial_floats() * sizeof(float) > most_trial_megabytes * megabyte) {
    refuse("one trial would take over {} MB, which is the limit; ask for fewer frames or pixels",
           most_trial_megabytes);
  }

  columns_ = source_->columns();
  text_columns_ = source_->text_columns();
  text_columns_.emplace("right_answer");
  for (const LabelledTrial& one : first) {
    fingerprint_ = hash(to_text(one.labels), fingerprint_);
    for (const auto& [name, value] : one.labels) {
      if (is_word(value)) text_columns_.insert(name);
    }
  }
  if (study_) fingerprint_ = derive_seed(fingerprint_, "rig", study_->rig_hash());
  if (std::ranges::any_of(
          first, [&](const LabelledTrial& one) { return !request_.pictures.skipped_in(one).empty(); })) {
    text_columns_.insert(columns_.emplace_back(skipped_column));
    notes_.push_back(fmt::format("some trials skip a phase, which is drawn as the background; {} names it",
                                 skipped_column));
  }
  if (request_.pictures.phases.empty()) note_other_phases(first[0]);
  if (study_ && !request_.test_trials && !study_->experiment().is_adaptive()) {
    note_if_not_fresh(*study_, first);
  }
}

void StimulusSet::open_source() {
  const std::filesystem::path file = request_.study.folder / request_.study.experiment;
  if (is_database(file)) {
    require_only_for_experiments(request_);
    source_ = stored_trials(file, request_.observer);
  } else {
    if (!request_.observer.empty()) refuse("only a database has observers, and this is an experiment");
    const Study& study = study_.emplace(request_.study.open());
    const std::size_t count = request_.trials.value_or(study.experiment().main_trials());
    source_ =
        request_.test_trials ? test_trials(study, request_.seed) : fresh_trials(study, count, request_.seed);
  }
  size_ = request_.trials.value_or(source_->size());
  if (size_ > source_->size()) {
    refuse("{} were asked for, and there are only {}", count_of(size_, "trial"), source_->size());
  }
}

std::size_t StimulusSet::trial_floats() const {
  return std::ranges::fold_left(shape_, 1UZ, std::multiplies());
}

std::size_t StimulusSet::trials_at_once() const {
  const auto threads = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
  return std::clamp(4 * megabyte / (trial_floats() * sizeof(float)), 1UZ, 32UZ) * threads;
}

// The main phase may be a mask after the target, or one of two intervals.
void StimulusSet::note_other_phases(const LabelledTrial& one) {
  const Phase& main = one.trial.shown.phases[one.main_phase];
  std::vector<std::string> names;
  for (const Phase& phase : one.trial.shown.phases) {
    const auto matters = [&](const Layer& layer) {
      return is_stimulus(layer) &&
             (&phase < &main || std::ranges::contains(main.layers, layer.type, &Layer::type));
    };
    const bool is_within_trial = phase.until_key.empty() && !phase.follows_answer;
    if (is_within_trial && std::ranges::any_of(phase.layers, matters)) names.push_back(phase.name);
  }
  if (names.size() < 2) return;
  notes_.push_back(
      fmt::format(R"(only phase "{}" is drawn, and the stimulus is in {}; name the phases that you want)",
                  main.name, join(names, ", ")));
}

// Both lists have the same conditions in the same order, so only random numbers can tell their pictures
// apart.
void StimulusSet::note_if_not_fresh(const Study& study, std::span<const LabelledTrial> fresh) {
  constexpr std::size_t compared = 12;
  const std::unique_ptr<TrialSource> source = test_trials(study, request_.seed);
  const std::vector<LabelledTrial> tested =
      source->at(count_up(std::min({compared, source->size(), fresh.size()})));
  const Cropper cropper(request_.crop, study.apparatus().viewing);
  const auto last_picture = [&](const LabelledTrial& one) {
    std::vector<float> light(trial_floats() / (has_moments() ? shape_.front() : 1));
    draw_moment(one, request_.pictures.moments_of(one).back(), cropper, light);
    return light;
  };
  const auto is_the_same = [&](std::size_t place) {
    const std::vector<float> light = last_picture(fresh[place]);
    const std::ptrdiff_t guns = is_rgb_ ? 3 : 1;
    const bool is_blank = std::equal(light.begin() + guns, light.end(), light.begin());
    return !is_blank && light == last_picture(tested[place]);
  };
  if (!std::ranges::any_of(count_up(tested.size()), is_the_same)) return;
  notes_.emplace_back(
      "too little is random in these pictures, so participants see some of the very same ones");
}

std::vector<std::size_t> StimulusSet::shape_of(const Cropper& cropper, std::size_t moments) const {
  std::vector<std::size_t> shape;
  if (has_moments()) shape.push_back(moments);
  shape.append_range(std::array{2UZ, static_cast<std::size_t>(cropper.size_px().y),
                                static_cast<std::size_t>(cropper.size_px().x)});
  if (is_rgb_) shape.push_back(3);
  return shape;
}

void StimulusSet::draw_moment(const LabelledTrial& one, const std::optional<Moment>& moment,
                              const Cropper& cropper, std::span<float> light) const {
  std::optional<Presentation> blank;
  if (!moment) blank = one.trial.shown.backdrop();
  // A renderer keeps what it has drawn, so each picture has its own.
  Renderer renderer(blank ? *blank : one.trial.shown, one.apparatus);
  const std::size_t eye_floats = light.size() / 2;
  if (!is_rgb_) {
    const std::shared_ptr<const StereoImage> images = renderer.seen(moment.value_or({}));
    for (const Eye eye : both_eyes) cropper.read((*images)[eye], light.subspan(eye * eye_floats, eye_floats));
    return;
  }
  const std::shared_ptr<const Channels> channels = renderer.seen_channels(moment.value_or({}));
  std::vector<float> plane(eye_floats / 3);
  for (const Eye eye : both_eyes) {
    for (std::size_t gun = 0; gun < 3; ++gun) {
      cropper.read((*channels)[gun % channels->size()][eye], plane);
      for (std::size_t i = 0; i < plane.size(); ++i) light[eye * eye_floats + 3 * i + gun] = plane[i];
    }
  }
}

void StimulusSet::draw_trial(const LabelledTrial& one, std::span<float> light) const {
  const Cropper cropper(request_.crop, one.apparatus.viewing);
  const std::vector<std::optional<Moment>> moments = request_.pictures.moments_of(one);
  if (const std::vector<std::size_t> shape = shape_of(cropper, moments.size()); shape != shape_) {
    refuse(
        "its array would be {}, and the first trial's is {}. Give a number of frames for films of unequal "
        "length, and a size in pixels for unequal rigs",
        fmt::join(shape, " x "), fmt::join(shape_, " x "));
  }
  if (!is_rgb_ && request_.channels.empty() && one.trial.shown.has_colour()) {
    refuse("it has colour, and the first trials have none; say whether the channels are rgb or luminance");
  }
  const Renderer timing(one.trial.shown, one.apparatus);
  const auto is_unchanged = [&](const std::optional<Moment>& before, const std::optional<Moment>& now) {
    const bool follows = before && now && before->phase == now->phase && before->frame + 1 == now->frame;
    return follows && one.showing.moments.empty() && !timing.starts_picture(*now);
  };
  const std::size_t floats = light.size() / moments.size();
  for (std::size_t i = 0; i < moments.size(); ++i) {
    stop_if_asked();
    const std::span picture = light.subspan(i * floats, floats);
    if (i > 0 && is_unchanged(moments[i - 1], moments[i])) {
      std::ranges::copy(light.subspan((i - 1) * floats, floats), picture.begin());
    } else {
      draw_moment(one, moments[i], cropper, picture);
    }
  }
}

Values StimulusSet::labels_for(const LabelledTrial& one) const {
  Values labels = one.labels;
  for (auto& [name, value] : labels) {
    if (text_columns_.contains(name)) value = to_text(value);
  }
  if (const std::string skipped = request_.pictures.skipped_in(one); !skipped.empty()) {
    if (!text_columns_.contains(skipped_column)) {
      refuse(R"(it skips phase "{}", as none of the first trials does)", skipped);
    }
    labels[skipped_column] = skipped;
  }
  return labels;
}

std::vector<Values> StimulusSet::draw(std::span<const std::size_t> places, std::span<float> light) const {
  for (const std::size_t place : places) {
    if (place >= size_) throw std::out_of_range(fmt::format("there are only {}", count_of(size_, "trial")));
  }
  const std::vector<LabelledTrial> trials = source_->at(places);
  return make_each(trials.size(), [&](std::size_t i) {
    return at_place(fmt::format("trial {}", places[i] + 1), [&] {
      draw_trial(trials[i], light.subspan(i * trial_floats(), trial_floats()));
      return labels_for(trials[i]);
    });
  });
}

}  // namespace panum
