#include "sessions/analysis/participants.hpp"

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
                                          const Selection& selection, std::vector<std::string>& notices) {
  std::vector<Participant::Part> parts;
  for (const StoredSession& stored : select_sessions(files, selection, read_originals)) {
    const Session& session = stored.session;
    Participant::Part part{stored.file, stored.study,
                           read_dataset(Database(stored.file), session, stored.study, true)};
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
                     FrameRecord::grace_us(part.study.apparatus().rig.frame_hz()));
  for (const char* kind : {"check", "note"}) {
    for (const Event& event : read_events(database, session.id, kind)) {
      person.remarks.push_back(event.kind + " " + event.detail);
      if (event.kind == "check" && event.detail.ends_with("regardless")) {
        person.failed_checks.insert(event.detail.substr(0, event.detail.find(':')));
      }
    }
  }
  if (!is_finished(database, session.id)) {
    notices.push_back(fmt::format("A session of {} is unfinished.", session.label()));
  }
  person.parts.push_back(std::move(part));
}

[[noreturn]] void refuse_to_pool(const Study& one, const Study& other) {
  const std::string title = one.experiment().title();
  if (title != other.experiment().title()) {
    refuse(
        R"("{}" and "{}" differ in task or analysis, so they cannot be pooled; choose one with --experiment)",
        title, other.experiment().title());
  }
  const auto describe = [](const AnalysisPlan& plan) {
    return fmt::format("{} task, {} against {}, by [{}]", plan.task, plan.y_label(), plan.x,
                       join(plan.by, ", "));
  };
  refuse(
      "sessions of \"{}\" differ in task or analysis, so they cannot be pooled: ({}) and ({}). Give one "
      "analysis for all with --x and --by (or --set analysis.by=[]), or leave sessions out with --exclude",
      title, describe(one.analysis_plan()), describe(other.analysis_plan()));
}

}  // namespace

std::vector<Participant> read_participants(const std::vector<std::filesystem::path>& files,
                                           const Selection& selection, std::vector<std::string>& notices) {
  std::vector<Participant::Part> parts = read_parts(files, selection, notices);
  const Study first = parts.front().study;
  const AnalysisPlan plan = first.analysis_plan();
  std::set<Seed> checked;
  std::vector<Participant> people;
  for (Participant::Part& part : parts) {
    const Session& session = part.dataset.session;
    if (checked.insert(part.study.experiment_hash()).second && part.study.analysis_plan() != plan) {
      refuse_to_pool(first, part.study);
    }
    auto person = std::ranges::find_if(people, [&](const Participant& p) {
      return session.is_human() && p.sessions[0].observer == session.observer;
    });
    if (person == people.end()) person = people.emplace(people.end());
    add_part(std::move(part), *person, notices);
  }
  add_pooling_notices(people, notices);
  return people;
}

}  // namespace panum
