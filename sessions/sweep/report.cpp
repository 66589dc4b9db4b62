#include <tbb/parallel_for.h>

#include <set>
#include <sstream>

#include "sessions/analysis/fits.hpp"
#include "sessions/exchange/csv.hpp"
#include "sessions/report/page.hpp"
#include "sessions/store/queries.hpp"
#include "sessions/store/stored_studies.hpp"
#include "sessions/sweep/sweep.hpp"
#include "sessions/sweep/yoked_score.hpp"
#include "stimuli/base/io/files.hpp"
#include "stimuli/base/statistics.hpp"

namespace panum {
namespace {

constexpr std::string_view fit_to_person = "loglik_per_trial";

// What was measured: the experiment or the person followed, the condition, and the quantity.
using Measured = std::array<std::string, 3>;
// For each model, a value from each repeat.
using Results = std::map<Measured, std::map<std::size_t, std::vector<double>>>;

// One experiment, or one person's session, with each model's repeats of it.
struct SweptStudy {
  std::shared_ptr<const Design> design;
  std::vector<std::vector<Session>> repeats;
};

// From the merged file, so that no model is started.
std::vector<SweptStudy> read_swept_studies(const Sweep& sweep) {
  const Database merged(sweep.folder() / "results.db");
  StoredStudies stored(merged);
  std::map<std::string, std::size_t> model_labelled;
  for (std::size_t m = 0; m < sweep.models().size(); ++m) model_labelled[sweep.models()[m].label] = m;
  std::map<std::string, std::size_t> index_of;
  std::vector<SweptStudy> studies;
  for (const Session& session : read_sessions(merged)) {
    if (!model_labelled.contains(session.observer)) continue;
    const auto [entry, is_new] =
        index_of.emplace(session.yoked_to.value_or(read_assets_key(merged, session.id)), studies.size());
    if (is_new) {
      studies.push_back(
          {stored.design_of(session), std::vector<std::vector<Session>>(sweep.models().size())});
    }
    studies[entry->second].repeats[model_labelled.at(session.observer)].push_back(session);
  }
  return studies;
}

std::vector<std::pair<Measured, double>> analyse(const Sweep& sweep, const Design& design,
                                                 const std::vector<Session>& repeats) {
  const Database merged(sweep.folder() / "results.db");
  const AnalysisPlan& plan = design.plan;
  std::vector<std::pair<Measured, double>> values;
  for (const std::filesystem::path& file : sweep.yoked_files()) {
    const Database people(file);
    for (const Session& person : read_originals(people)) {
      if (person.id != repeats[0].yoked_to) continue;
      const auto score =
          yoked_score(people, read_dataset(people, person, plan), plan, merged, repeats, sweep.registry());
      if (score) {
        values.push_back({{person.label(), "session " + person.id, std::string(fit_to_person)}, *score});
      }
    }
  }
  for (const Session& repeat : repeats) {
    if (repeat.yoked_to) continue;
    const Fits fits =
        fit_observer(read_dataset(merged, repeat, plan).trials, plan, repeat.ipd_mm, sweep.registry());
    for (const FittedValue& value : fits.values) {
      if (value.interval) {
        values.push_back({{design.name, value.condition, value.name}, value.value});
      }
    }
  }
  return values;
}

// x is a model's first swept parameter that is a number, or else its first; the others make separate lines.
void add_panels(const Measured& quantity, const std::map<std::size_t, std::vector<double>>& by_model,
                const std::vector<SweepModel>& models, std::map<std::string, std::size_t>& colours,
                Figure& figure) {
  std::map<std::string, Panel> panels;
  for (const auto& [index, values] : by_model) {
    Values rest = models[index].swept;
    auto along = std::ranges::find_if(
        rest, [](const auto& entry) { return std::holds_alternative<double>(entry.second); });
    if (along == rest.end()) along = rest.begin();
    const auto [x_name, x] = rest.empty() ? std::pair<std::string, Value>("model", models[index].label)
                                          : std::pair<std::string, Value>(*along);
    rest.erase(x_name);
    Panel& panel =
        panels
            .try_emplace(
                x_name, Panel{quantity[2] == fit_to_person || quantity[1].empty() ? quantity[0] : quantity[1],
                              x_name, quantity[2]})
            .first->second;
    const std::string name = models[index].label.substr(0, models[index].label.find(':')) +
                             (rest.empty() ? "" : ": " + to_text(rest));
    auto series = std::ranges::find(panel.series, name, &Series::name);
    if (series == panel.series.end()) {
      series = panel.series.insert(
          series, {name, Series::joined_points, colours.emplace(name, colours.size() + 1).first->second, {}});
    }
    auto tick = std::ranges::find(panel.ticks, to_text(x), [](const auto& t) { return t.first; });
    const auto* number = std::get_if<double>(&x);
    if (number == nullptr && tick == panel.ticks.end()) {
      tick = panel.ticks.emplace(tick, to_text(x), static_cast<double>(panel.ticks.size()));
    }
    series->add(number != nullptr ? *number : tick->second, estimate_mean(values, Rng(index)));
  }
  for (auto& entry : panels) figure.panels.push_back(std::move(entry.second));
}

}  // namespace

void report_sweep(const Sweep& sweep, const Progress& progress) {
  const std::vector<SweptStudy> studies = read_swept_studies(sweep);
  Results results;
  for (const SweptStudy& one : studies) {
    progress("analysing the sweep", static_cast<std::size_t>(&one - studies.data()), studies.size());
    const std::vector<std::vector<Session>>& repeats = one.repeats;
    std::vector<std::vector<std::pair<Measured, double>>> values(repeats.size());
    tbb::parallel_for(std::size_t{0}, repeats.size(), [&](std::size_t m) {
      if (!repeats[m].empty()) values[m] = analyse(sweep, *one.design, repeats[m]);
    });
    for (std::size_t m = 0; m < values.size(); ++m) {
      for (const auto& [quantity, value] : values[m]) results[quantity][m].push_back(value);
    }
  }
  progress("analysing the sweep", studies.size(), studies.size());

  std::set<std::string> swept;
  for (const SweepModel& model : sweep.models()) {
    for (const auto& entry : model.swept) swept.insert(entry.first);
  }
  std::ostringstream csv;
  CsvWriter writer(csv, {});
  std::vector<std::string> header{"source", "condition", "quantity", "model", "value", "sd", "n"};
  header.insert(header.end(), swept.begin(), swept.end());
  writer.header(header);
  Page page("Parameter sweep");
  TextRows rows{{"Source", "Condition", "Quantity", "Model", "Value"}};
  Figure figure{"sweep",
                "Each result against the swept parameters, with 95% intervals over repeats. All models are "
                "simulations.",
                3,
                {}};
  const bool lacks_repeats = std::ranges::any_of(studies, [&](const SweptStudy& one) {
    return std::ranges::any_of(one.repeats, [&](const auto& repeats) {
      return !repeats.empty() && are_too_few(repeats, sweep.registry());
    });
  });
  if (lacks_repeats) {
    page.notice(
        "A noisy model had too few showings to be scored, so no setting is named the best. Plan again with "
        "repeats = 20.");
  }
  std::map<std::string, std::size_t> colours;
  for (const auto& [quantity, by_model] : results) {
    for (const auto& [index, values] : by_model) {
      const SweepModel& model = sweep.models()[index];
      std::vector<Field> fields{quantity[0],
                                quantity[1],
                                quantity[2],
                                model.label,
                                mean(values),
                                values.size() > 1 ? Field(standard_deviation(values)) : Field(),
                                static_cast<double>(values.size())};
      for (const std::string& name : swept) {
        fields.push_back(model.swept.contains(name) ? Field(model.swept.at(name)) : Field());
      }
      writer.row(fields);
      rows.push_back({quantity[0], quantity[1], quantity[2], model.label, rounded(mean(values))});
    }
    if (figure.panels.size() < 36) add_panels(quantity, by_model, sweep.models(), colours, figure);
    if (quantity[2] != fit_to_person || lacks_repeats) continue;
    const auto best =
        std::ranges::max_element(by_model, {}, [](const auto& entry) { return entry.second[0]; });
    page.finding(
        fmt::format("{} fits {} best, with a log likelihood of {} per trial. The best of many settings "
                    "flatters itself; `panum compare --fit` chooses on held-out trials.",
                    sweep.models()[best->first].label, quantity[0], rounded(best->second[0])));
  }
  if (results.size() > 36) page.notice("Only the first 36 results are drawn; results.csv has them all.");
  page.figure(std::move(figure));
  page.table(rows);
  write_file(sweep.folder() / "results.csv", csv.str());
  page.save(sweep.folder() / "results.html");
}

}  // namespace panum
