#include "sessions/report/sample_sections.hpp"

#include "sessions/exchange/pictures.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

void add_exclusions(const StudySample& sample, Page& page) {
  page.heading("Trials and exclusions");
  TextRows rows{{"Observer", "Used", "Left out, by reason", "Catch trials right"}};
  std::map<Value, std::array<double, 2>> unfused;
  for (const Participant& person : sample.people) {
    std::vector<std::string> reasons;
    const auto right = std::ranges::count_if(person.catches, &Observation::is_correct);
    const std::string catches =
        person.catches.empty() ? "" : fmt::format("{} of {}", right, person.catches.size());
    for (const auto& [reason, trials] : person.excluded) {
      reasons.push_back(fmt::format("{} {}", trials.size(), reason));
      for (const Observation& trial : trials) {
        if (reason == name_of(Fate::unfused) && trial.values.contains(sample.plan.x)) {
          ++unfused[trial.values.at(sample.plan.x)][0];
        }
      }
    }
    std::map<std::string, std::size_t> rejected;
    for (const Observation& trial : person.trials) {
      if (trial.values.contains("gaze_rejected")) ++rejected[to_text(trial.values.at("gaze_rejected"))];
      if (trial.values.contains(sample.plan.x)) ++unfused[trial.values.at(sample.plan.x)][1];
    }
    for (const auto& [reason, count] : rejected) {
      reasons.push_back(fmt::format("{} {} (from gaze measures only)", count, reason));
    }
    rows.push_back({person.label(), std::to_string(person.trials.size()),
                    reasons.empty() ? "none" : join(reasons, ", "), catches});
  }
  page.table(rows);
  if (std::ranges::none_of(unfused, [](const auto& entry) { return entry.second[0] > 0; })) return;
  TextRows rates{{sample.plan.x, "Seen double"}};
  for (const auto& [x, counts] : unfused) {
    rates.push_back({to_text(x), fmt::format("{} of {}", counts[0], counts[0] + counts[1])});
  }
  page.table(rates);
}

void add_sittings(const StudySample& sample, Page& page) {
  if (!sample.of_people || sample.imported) return;
  page.heading("Timing, checks and notes");
  TextRows rows{{"Participant", "Sitting began (UTC)", "Timing", "Path", "Clock", "Graphics"}};
  TextRows frames{{"Participant", "Frames", "Late", "Right eye's lag (ms)", "Opening checks and notes"}};
  for (const Participant& person : sample.people) {
    for (const Sitting& sitting : person.sittings) {
      rows.push_back({person.label(), sitting.started_utc,
                      sitting.overrides.empty()
                          ? fmt::format("{:.2f} Hz, verified", sitting.measured_hz.value_or(0))
                          : "unverified: " + sitting.fact_or("timing_problem", "on request"),
                      sitting.fact_or("timing_path", "not recorded"), sitting.clock_source.value_or(""),
                      sitting.gl_renderer.value_or("")});
    }
    frames.push_back({person.label(), std::to_string(person.frames), std::to_string(person.late_frames),
                      person.lag_ms ? fmt::format("{:.1f} to {:.1f}", person.lag_ms->low, person.lag_ms->high)
                                    : "not recorded",
                      person.remarks.empty() ? "none" : join(person.remarks, "; ")});
  }
  page.table(rows);
  page.table(frames);
}

void add_stimulus(const StudySample& sample, Page& page) {
  page.heading("Stimulus");
  Renderer renderer(sample.example.shown, sample.study.apparatus());
  try {
    page.picture(stereo_pair_png(*renderer.seen_channels({main_phase(sample.example.shown)})),
                 fmt::format("The left and the right eye's image, cropped, in the first usable trial ({}).",
                             to_brief_text(sample.example.answer_key.factors)));
  } catch (const InputError& error) {
    page.paragraph(fmt::format("This rig cannot show the stimulus: {}.", error.what()));
  }
}

void add_provenance(const StudySample& sample, Page& page) {
  page.heading("Provenance");
  TextRows sessions{{"Observer", "Session", "Recorded by"}};
  for (const Participant& person : sample.people) {
    for (const Session& session : person.sessions) {
      sessions.push_back({person.label(), session.id, person.sittings.front().build});
    }
  }
  page.table(sessions);
  if (sample.imported) return;
  const Study& study = sample.study;
  page.paragraph(fmt::format("Experiment {} (content {}), rig {} (content {}).", study.experiment().name,
                             hex(study.experiment_hash()), study.apparatus().rig.name,
                             hex(study.rig_hash())));
}

}  // namespace

std::string group_name(const StudySample& sample) {
  const std::string& first = sample.people[0].sessions[0].observer;
  if (sample.people.size() == 1) {
    return sample.of_people ? "participant " + first : "a simulated stand-in (" + first + ")";
  }
  return count_of(sample.people.size(), sample.of_people ? "participant" : "simulated stand-in");
}

void add_sample_sections(const StudySample& sample, const std::string& analysis, Page& page) {
  if (!sample.imported) add_stimulus(sample, page);
  add_exclusions(sample, page);
  add_sittings(sample, page);
  page.heading("Methods");
  page.paragraph(methods_of(sample) + analysis);
  add_provenance(sample, page);
}

}  // namespace panum
