#include "sessions/analysis/fit.hpp"

#include <tbb/parallel_for.h>
#include <atomic>
#include "paradigms/procedures/procedure_types.hpp"
#include "sessions/analysis/dataset.hpp"
#include "sessions/store/queries.hpp"

namespace panum {

namespace {

// Tells a fresh procedure what it was told during the session.
std::vector<ProcedureEstimate> estimates_of(const Database& database, const Session& session,
                                            const Design& design, const Procedure& fresh) {
  const std::unique_ptr<Procedure> procedure = fresh.clone();
  for_each_result(database, session.id, [&](const Result& result) {
    if (result.role != Role::main || result.fate == Fate::interrupted) return true;
    const AnswerKey key{.factors = values_of(Json::parse(result.trial.factors)),
                        .answer = result.trial.answer};
    for (const auto& [name, level] : procedure->levels(result.condition)) {
      if (key.factors.at(name) != level) {
        fail("attempt {} is not at the level that this Panum would have chosen", result.seq);
      }
    }
    procedure->record(
        as_shown(result.condition, key, design.success, result.outcome(design.options.empty())));
    return true;
  });
  return procedure->estimates();
}

void add_estimates(const std::vector<ProcedureEstimate>& estimates, Fits& fits) {
  for (const ProcedureEstimate& estimate : estimates) {
    for (const auto& [name, value] : estimate.values) {
      fits.values.push_back({estimate.condition, name, std::get<double>(value)});
    }
    for (const std::string& warning : estimate.warnings) {
      fits.notes.push_back(fmt::format("{}: {}", estimate.condition, warning));
    }
  }
}

// `procedure` is null if it has no estimates.
SessionFits fit_session(const StoredSession& stored, const Procedure* procedure, const Registry& registry) {
  const Database database(stored.file);
  const Session& session = stored.session;
  AnalysisPlan plan = stored.design->plan;
  plan.uses_known_points = session.yoked_to.has_value();
  const Dataset dataset = read_dataset(database, session, plan);
  Fits fits = fit_observer(dataset.trials, plan, session.ipd_mm, registry);
  if (rests_on_assumed_ipd(session, plan)) {
    fits.notes.push_back(fmt::format("the eye separation is unknown, and is taken as {} mm", session.ipd_mm));
  }
  for (const auto& [reason, trials] : dataset.excluded) {
    fits.notes.push_back(fmt::format("{} left out as {}", trials.size(), reason));
  }
  if (fits.values.empty() && fits.notes.empty()) {
    fits.notes.emplace_back("there is no response or measure to fit");
  }
  if (procedure != nullptr && !session.yoked_to && !dataset.trials.empty()) {
    try {
      add_estimates(estimates_of(database, session, *stored.design, *procedure), fits);
    } catch (const std::runtime_error& error) {
      // The fits above need only the stored levels and answers.
      fits.notes.push_back(std::string("the tracks' own estimates are left out: ") + error.what());
    }
  }
  return {.session = session,
          .experiment = stored.design->name,
          .trials = dataset.trials.size(),
          .fits = std::move(fits)};
}

}  // namespace

SessionFits fit_session(const StoredSession& stored, const Registry& registry) {
  const Design& design = *stored.design;
  const auto procedure =
      design.procedure.is_adaptive ? make_procedure(design.procedure, design.conditions) : nullptr;
  return fit_session(stored, procedure.get(), registry);
}

std::vector<SessionFits> fit_sessions(const FitRequest& request, const Registry& registry,
                                      const Progress& progress) {
  const std::vector<StoredSession> stored =
      select_sessions(request.files, request.selection, read_current_sessions);
  std::map<const Design*, std::unique_ptr<Procedure>> procedures;
  for (const StoredSession& one : stored) {
    const Design& design = *one.design;
    std::unique_ptr<Procedure>& procedure = procedures[&design];
    if (!procedure && design.procedure.is_adaptive) {
      procedure = make_procedure(design.procedure, design.conditions);
    }
  }
  std::vector<SessionFits> sessions(stored.size());
  std::atomic<std::size_t> done = 0;
  tbb::parallel_for(std::size_t{0}, sessions.size(), [&](std::size_t i) {
    sessions[i] = fit_session(stored[i], procedures.at(stored[i].design.get()).get(), registry);
    progress("fitting sessions", ++done, sessions.size());
  });
  return sessions;
}

Json to_json(const std::vector<SessionFits>& sessions) {
  Json observers = Json::array();
  for (const SessionFits& one : sessions) {
    observers.push_back({{"session", one.session.id},
                         {"observer", one.session.observer},
                         {"kind", one.session.kind},
                         {"experiment", one.experiment},
                         {"trials", one.trials},
                         {"fits", to_json(one.fits)},
                         {"notes", one.fits.notes}});
  }
  return {{"observers", observers}};
}

}  // namespace panum
