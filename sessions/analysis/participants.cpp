#include "sessions/analysis/participants.hpp"

#include "sessions/store/queries.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

struct ReadSession {
  std::filesystem::path file;
  Study study;
  Dataset dataset;
};

std::size_t attempts_in(const Dataset& dataset) {
  std::size_t count = dataset.trials.size();
  for (const auto& entry : dataset.excluded) count += entry.second.size();
  return count;
}

// An external model's simulation can be run twice, and with the same seed and code gives the same answers.
bool is_same_simulation(const Dataset& one, const Dataset& other) {
  const auto is_same = [](const Observation& a, const Observation& b) {
    return a.response == b.response && a.values == b.values;
  };
  return !one.session.is_human() && one.session.job_hash && one.session.job_hash == other.session.job_hash &&
         std::ranges::equal(one.trials, other.trials, is_same);
}

// The longer one, or else the original, which has the stimuli.
bool is_better_copy(const Dataset& one, const Dataset& other) {
  const auto merit = [](const Dataset& dataset) {
    return std::pair(attempts_in(dataset), dataset.session.id == dataset.session.original_id());
  };
  return merit(one) > merit(other);
}

std::vector<ReadSession> read_session_data(const std::vector<std::filesystem::path>& files,
                                           const Selection& selection, std::vector<std::string>& notices) {
  std::vector<ReadSession> all;
  std::map<std::shared_ptr<const Design>, Study> studies;
  for (const StoredSession& stored : select_sessions(files, selection, read_originals)) {
    const Session& session = stored.session;
    const Database database(stored.file);
    if (!studies.contains(stored.design)) {
      studies.emplace(stored.design, StoredStudies(database).of(session).with_design(stored.design));
    }
    const Study study = studies.at(stored.design).with_ipd(session.ipd_mm);
    ReadSession data{.file = stored.file,
                     .study = study,
                     .dataset = read_dataset(database, session, study.analysis_plan(), &study.experiment(),
                                             Measures::planned)};
    // Copies of one session count once.
    const auto copy = std::ranges::find(
        all, session.original_id(), [](const auto& other) { return other.dataset.session.original_id(); });
    const auto is_twin = [&](const ReadSession& other) {
      return is_same_simulation(data.dataset, other.dataset);
    };
    if (data.dataset.trials.empty()) {
      notices.push_back(
          fmt::format("A session of {} has no usable trial, and was left out.", session.label()));
    } else if (copy == all.end() && std::ranges::any_of(all, is_twin)) {
      notices.push_back(fmt::format(
          "A session of {} only repeats another, and was left out; a new --seed gives a new observer.",
          session.label()));
    } else if (copy == all.end()) {
      all.push_back(std::move(data));
    } else if (is_better_copy(data.dataset, copy->dataset)) {
      *copy = std::move(data);
    }
  }
  if (all.empty()) refuse("there is no usable trial to compare");
  const auto is_human = [](const auto& data) { return data.dataset.session.is_human(); };
  if (std::ranges::any_of(all, is_human) && std::erase_if(all, std::not_fn(is_human)) > 0) {
    notices.emplace_back(
        "Files with no people were left out, so that simulated observers are never pooled with people.");
  }
  return all;
}

[[noreturn]] void refuse_to_pool(const Study& one, const Study& other) {
  const std::string title = one.design().title;
  if (one.design().has_stimuli && title != other.design().title) {
    refuse(
        R"("{}" and "{}" differ in task or analysis, so they cannot be pooled; choose one with --experiment)",
        title, other.design().title);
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

const Session& Participant::session_of(const Observation& trial) const {
  auto place = static_cast<std::size_t>(&trial - trials.data());
  auto session = data.begin();
  for (; place >= session->trials; ++session) place -= session->trials;
  return session->session;
}

void Participant::add(const std::filesystem::path& file, const Study& study, Dataset dataset) {
  const auto move_into = [](auto& to, auto& from) {
    if (to.empty()) to.swap(from);
    std::ranges::move(from, std::back_inserter(to));
  };
  const Database database(file);
  const Session& session = sessions.emplace_back(dataset.session);
  data.push_back({.file = file, .study = study, .session = session, .trials = dataset.trials.size()});
  std::ranges::move(read_sittings(database, session.id), std::back_inserter(sittings));
  move_into(trials, dataset.trials);
  move_into(catches, dataset.catches);
  move_into(traces, dataset.traces);
  for (auto& [reason, left_out] : dataset.excluded) move_into(excluded[reason], left_out);
  // Runs of trials stand in for blocks, and go on from one file to the next.
  for (std::size_t i = 0; !study.design().has_blocks && i < trials.size(); ++i) {
    trials[i].block = stand_in_block(i);
  }
  frames += database.count("SELECT count(*) FROM frame WHERE session = ?", session.id);
  // Format 1 has one time for both eyes.
  late_frames += database.count(
      "SELECT count(*) FROM frame WHERE session = ? AND coalesce(left_missed + right_missed, shown_us - "
      "due_us > ?)",
      session.id, study.apparatus().rig.refresh_us() / 2);
  for (auto row = database.query(
           "SELECT DISTINCT lag_us FROM frame WHERE session = ? AND left_missed + right_missed = 0 "
           "AND lag_us NOT NULL",
           session.id);
       row.executeStep();) {
    const double ms = row.getColumn(0).getDouble() / 1000;
    lag_ms = Range{.low = lag_ms ? std::min(lag_ms->low, ms) : ms,
                   .high = lag_ms ? std::max(lag_ms->high, ms) : ms};
  }
  for (const char* kind : {"check", "note", "gamma_ramp"}) {
    for (const Event& event : read_events(database, session.id, kind)) {
      remarks.push_back(event.kind + " " + event.detail);
      if (event.facts.contains("overridden")) failed_checks.insert(to_text(event.facts.at("check")));
    }
  }
}

std::vector<Participant> read_participants(const std::vector<std::filesystem::path>& files,
                                           const Selection& selection, std::vector<std::string>& notices) {
  std::vector<ReadSession> all = read_session_data(files, selection, notices);
  const Study first = all.front().study;
  const AnalysisPlan& plan = first.analysis_plan();
  std::vector<Participant> people;
  for (ReadSession& data : all) {
    const Session& session = data.dataset.session;
    if (!data.study.analysis_plan().can_pool_with(plan)) {
      refuse_to_pool(first, data.study);
    }
    auto person = std::ranges::find_if(people, [&](const Participant& p) {
      return session.is_human() && p.sessions[0].observer == session.observer;
    });
    if (person == people.end()) person = people.emplace(people.end());
    if (!is_finished(Database(data.file), session.id)) {
      notices.push_back(fmt::format("A session of {} is unfinished.", session.label()));
    }
    person->add(data.file, data.study, std::move(data.dataset));
  }
  add_pooling_notices(people, notices);
  return people;
}

}  // namespace panum
