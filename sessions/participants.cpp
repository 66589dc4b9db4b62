#include "sessions/participants.hpp"

#include <set>

#include "sessions/store/queries.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

std::size_t attempts_in(const Dataset& dataset) {
  std::size_t count = dataset.trials.size();
  for (const auto& entry : dataset.excluded) count += entry.second.size();
  return count;
}

std::vector<Participant::Part> read_parts(const std::vector<std::filesystem::path>& files,
                                          const std::string& experiment, std::vector<std::string>& notices) {
  std::vector<Participant::Part> parts;
  for (const std::filesystem::path& file : files) {
    const Database database(file);
    StoredStudies studies(database);
    for (const Session& session : read_originals(database)) {
      const Study study = studies.of(session);
      const std::string& name = study.experiment().name;
      if (!experiment.empty() && experiment != study.experiment().title() && experiment != name &&
          experiment + ".toml" != name) {
        continue;
      }
      Participant::Part part{file, study, read_dataset(database, session, study, true)};
      // Copies of one session count once.
      const auto copy =
          std::ranges::find(parts, session.id, [](const auto& other) { return other.dataset.session.id; });
      if (part.dataset.trials.empty()) {
        notices.push_back(
            fmt::format("A session of {} has no usable trial, and was left out.", session.label()));
      } else if (copy == parts.end()) {
        parts.push_back(std::move(part));
      } else if (attempts_in(part.dataset) > attempts_in(copy->dataset)) {
        *copy = std::move(part);
      }
    }
  }
  if (parts.empty()) refuse("there is no usable trial to compare");
  const auto is_human = [](const auto& part) { return part.dataset.session.is_human(); };
  if (std::ranges::any_of(parts, is_human) && std::erase_if(parts, std::not_fn(is_human)) > 0) {
    notices.emplace_back(
        "Files with no people were left out, so that simulated observers are never pooled with people.");
  }
  return parts;
}

void add_part(Participant::Part part, Participant& person, std::vector<std::string>& notices) {
  const Database database(part.file);
  const Session& session = person.sessions.emplace_back(part.dataset.session);
  for (Sitting& sitting : read_sittings(database, session.id)) person.sittings.push_back(std::move(sitting));
  person.trials.insert(person.trials.end(), part.dataset.trials.begin(), part.dataset.trials.end());
  for (Trace& trace : part.dataset.traces) person.traces.push_back(std::move(trace));
  for (const auto& [reason, trials] : part.dataset.excluded) {
    person.excluded[reason].insert(person.excluded[reason].end(), trials.begin(), trials.end());
  }
  person.frames += database.count("SELECT count(*) FROM frame WHERE session = ?", session.id);
  person.late_frames +=
      database.count("SELECT count(*) FROM frame WHERE session = ? AND shown_us - due_us > ?", session.id,
                     FrameRecord::grace_us(part.study.setup().rig.frame_hz()));
  for (const char* kind : {"check", "note"}) {
    for (const Event& event : read_events(database, session.id, kind)) {
      person.remarks.push_back(event.kind + " " + event.detail);
      if (event.kind == "check" && event.detail.ends_with("regardless")) {
        notices.push_back(fmt::format("{} failed an opening check ({}).", session.label(), event.detail));
      }
    }
  }
  if (!is_finished(database, session.id)) {
    notices.push_back(fmt::format("A session of {} is unfinished.", session.label()));
  }
  person.parts.push_back(std::move(part));
}

}  // namespace

std::vector<Participant> read_participants(const std::vector<std::filesystem::path>& files,
                                           const std::string& experiment, std::vector<std::string>& notices) {
  std::vector<Participant::Part> parts = read_parts(files, experiment, notices);
  const Study first = parts.front().study;
  const AnalysisPlan plan = first.analysis_plan();
  std::map<Seed, std::set<std::string>> by_experiment;
  std::map<Seed, std::set<std::string>> by_rig;
  std::vector<Participant> people;
  for (Participant::Part& part : parts) {
    const Session& session = part.dataset.session;
    if (!by_experiment.contains(part.study.experiment_hash()) && part.study.analysis_plan() != plan) {
      refuse(
          R"("{}" and "{}" differ in task or analysis, so they cannot be pooled; choose one with --experiment)",
          first.experiment().title(), part.study.experiment().title());
    }
    by_experiment[part.study.experiment_hash()].insert(session.observer);
    by_rig[part.study.rig_hash()].insert(session.observer);
    auto person = std::ranges::find_if(people, [&](const Participant& p) {
      return session.is_human() && p.sessions[0].observer == session.observer;
    });
    if (person == people.end()) person = people.emplace(people.end());
    add_part(std::move(part), *person, notices);
  }
  for (const auto& [what, groups] :
       {std::pair("versions of the experiment", &by_experiment), {"rigs", &by_rig}}) {
    std::vector<std::string> lists;
    for (const auto& entry : *groups) {
      lists.push_back("(" + join(std::vector(entry.second.begin(), entry.second.end()), ", ") + ")");
    }
    if (lists.size() > 1) {
      notices.push_back(fmt::format("This pools {} different {}: {}. The methods describe the first.",
                                    lists.size(), what, join(lists, " and ")));
    }
  }
  for (const Participant& person : people) {
    if (person.sessions.size() > 1) {
      notices.push_back(fmt::format("{} sessions of {} are pooled.", person.sessions.size(), person.label()));
    }
  }
  return people;
}

}  // namespace panum
