#include "sessions/analysis/outside_predictions.hpp"

#include "stimuli/base/text.hpp"

namespace panum {

namespace {

std::string key_of(const std::string& session, double seq) {
  return fmt::format("session {}, seq {}", session, seq);
}

}  // namespace

std::vector<OutsideModel> OutsideModel::read(const std::filesystem::path& file) {
  const auto table =
      std::make_shared<const Table>(read_table(read_file(file, Table::max_bytes), file.string()));
  const bool is_by_session = table->find("session") && table->find("seq");
  if (!is_by_session && !table->find("trial_id")) {
    refuse("{} needs the columns session and seq, or trial_id, as `panum export` writes them",
           table->file_name);
  }
  std::vector<OutsideModel> models;
  const auto labels = table->find("model");
  const std::size_t ids = table->column(is_by_session ? "session" : "trial_id");
  for (const Row& row : table->rows) {
    const std::string label = labels ? row.cells[*labels].text : file.stem().string();
    auto model = std::ranges::find(models, label, &OutsideModel::label_);
    if (model == models.end()) model = models.emplace(model);
    model->label_ = label;
    model->table_ = table;
    model->is_by_session_ = is_by_session;
    const std::string& id = table->usable(row, ids).text;
    const std::string key = is_by_session ? key_of(id, table->number(row, table->column("seq"))) : id;
    const auto [entry, is_new] = model->rows_.emplace(key, &row);
    if (!is_new && !std::ranges::equal(entry->second->cells, row.cells, {}, &Cell::text, &Cell::text)) {
      refuse("{}: {} has another prediction in row {}", table->place(row, ids), key, entry->second->number);
    }
  }
  if (models.empty()) refuse("{} has no predictions", table->file_name);
  return models;
}

Eigen::ArrayXf OutsideModel::expectation_in(const Row& row, const AnalysisPlan& plan) const {
  if (!is_discrete(plan)) {
    const std::size_t column = table_->column("prediction");
    const double number = table_->number(row, column);
    if (plan.log_response && number <= 0) refuse("{}: it must be above 0", table_->place(row, column));
    return Eigen::ArrayXf::Constant(1, static_cast<float>(number));
  }
  std::map<std::string, double> given;
  for (const std::string& option : plan.options) {
    if (const auto column = table_->find(std::string(probability_prefix) + option)) {
      given[option] = table_->number(row, *column);
    }
  }
  if (given.empty()) {
    refuse("{} needs a column {}OPTION for each of {}", table_->file_name, probability_prefix,
           join(plan.options, ", "));
  }
  given = at_place(fmt::format("{}: row {}", table_->file_name, row.number),
                   [&] { return checked_probabilities(given, plan.options); });
  Eigen::ArrayXf probabilities(plan.options.size());
  std::ranges::transform(plan.options, probabilities.begin(),
                         [&](const std::string& option) { return static_cast<float>(given.at(option)); });
  return probabilities;
}

HeldOut OutsideModel::score(const Participant& person, const ScoredTrials& scored) const {
  const AnalysisPlan& plan = *scored.plan;
  const bool discrete = is_discrete(plan);
  if (!is_by_session_ && !person.data.front().study.design().has_stimuli) {
    refuse("{}: imported trials are known by session and seq, and not by trial_id", table_->file_name);
  }
  const bool has_densities = !discrete && table_->find("density");
  ModelRun run{.trials = std::make_shared<Places>(scored.some()),
               .outputs = Outputs(scored.size(), 1),
               .expectations = Eigen::ArrayXXf(scored.size(), discrete ? plan.options.size() : 1),
               .measures = Eigen::ArrayXf::Constant(scored.size(), NAN)};
  for (Eigen::Index i = 0; i < scored.size(); ++i) {
    const Observation& trial = scored.at(i);
    const std::string key =
        is_by_session_ ? key_of(person.session_of(trial).id, static_cast<double>(trial.seq)) : trial.trial_id;
    const auto row = rows_.find(key);
    if (row == rows_.end()) {
      refuse("{} has no prediction by {} for {}, a trial of {}", table_->file_name, label_, key,
             person.label());
    }
    run.expectations.row(i) = expectation_in(*row->second, plan);
    run.outputs(i, 0) =
        discrete ? probability_output(run.expectations(i, static_cast<Eigen::Index>(scored.given[i])))
                 : static_cast<float>(scored.on_scale(run.expectations(i, 0)));
    if (!has_densities) continue;
    const double density = table_->number(*row->second, table_->column("density"));
    if (density < 0) {
      refuse("{}: a density cannot be below 0", table_->place(*row->second, table_->column("density")));
    }
    run.outputs(i, 0) =
        density_output(density * (plan.log_response ? scored.off_scale(scored.given[i]) : 1), scored);
  }
  const Decision decision(discrete ? Basis::probability : (has_densities ? Basis::density : Basis::number),
                          scored);
  const FitProblem problem{.scored = scored,
                           .decision = decision,
                           .trials = *run.trials,
                           .outputs = [&](std::span<const double> /*places*/) { return run.outputs; }};
  const FoldFits fits = fit_folds(problem);
  HeldOut result = score_runs(scored, decision, fits, {&run, 1});
  result.fitted = with_intervals(problem, fits.back().places);
  return result;
}

}  // namespace panum
