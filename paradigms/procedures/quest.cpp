#include <tbb/parallel_for.h>

#include <Eigen/Core>
#include <ranges>

#include "paradigms/procedures/procedure_types.hpp"
#include "paradigms/procedures/track.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Grid, name, values)

namespace {

constexpr double max_cells = 2e7;

double cells_of(const std::vector<Grid>& grids) {
  double cells = 1;
  for (const Grid& grid : grids) cells *= static_cast<double>(grid.values.size());
  return cells;
}

// The last grid changes fastest.
void set_point(const std::vector<Grid>& grids, Eigen::Index cell, Values& values) {
  auto rest = static_cast<std::size_t>(cell);
  for (const auto& grid : grids | std::views::reverse) {
    values[grid.name] = grid.values[rest % grid.values.size()];
    rest /= grid.values.size();
  }
}

Values point(const std::vector<Grid>& grids, Eigen::Index cell) {
  Values values;
  set_point(grids, cell, values);
  return values;
}

double binary_entropy(double p) { return p <= 0 || p >= 1 ? 0 : -p * std::log(p) - (1 - p) * std::log1p(-p); }

struct Tables {
  std::vector<Grid> stimuli, parameters;
  Eigen::MatrixXd success, entropy;  // a row for each parameter set, a column for each stimulus
};

class Quest final : public Track {
 public:
  Quest(std::shared_ptr<const Tables> tables, std::size_t trials)
      : tables_(std::move(tables)),
        planned_(trials),
        posterior_(Eigen::VectorXd::Ones(tables_->success.rows())) {
    choose();
  }

  [[nodiscard]] std::unique_ptr<Track> clone() const override { return std::make_unique<Quest>(*this); }
  [[nodiscard]] Values levels() const override { return point(tables_->stimuli, next_); }

  void record(bool success) override {
    ++trials_;
    const auto chance = tables_->success.col(next_).array();
    // The floors keep an "impossible" answer from emptying the posterior, and keep out denormals.
    posterior_.array() *= (success ? chance.eval() : (1 - chance).eval()).max(1e-12);
    posterior_ = posterior_.cwiseMax(1e-250);
    choose();
  }

  [[nodiscard]] bool finished() const override { return trials_ >= planned_; }

  [[nodiscard]] TrackResult result() const override {
    Eigen::Index mode = 0;
    posterior_.maxCoeff(&mode);
    TrackResult result{point(tables_->parameters, mode), trials_, {}};
    for (const Grid& grid : tables_->parameters) {
      const auto [low, high] = std::ranges::minmax(grid.values);
      const double estimate = std::get<double>(result.estimates.at(grid.name));
      if (low < high && (estimate == low || estimate == high) && grid.name != "lapse") {
        result.warnings.push_back(fmt::format("the estimate of {} is at the edge of its grid", grid.name));
      }
    }
    return result;
  }

  [[nodiscard]] std::vector<Values> levels_to_check() const override {
    std::vector<Values> all;
    all.reserve(static_cast<std::size_t>(tables_->success.cols()));
    for (Eigen::Index cell = 0; cell < tables_->success.cols(); ++cell) {
      all.push_back(point(tables_->stimuli, cell));
    }
    return all;
  }

  [[nodiscard]] std::size_t expected_trials() const override { return planned_; }
  [[nodiscard]] std::size_t most_trials() const override { return 2 * planned_ + 10; }

  [[nodiscard]] std::string describe() const override {
    const auto sizes = [](const std::vector<Grid>& grids) {
      std::vector<std::string> parts;
      parts.reserve(grids.size());
      for (const Grid& grid : grids) {
        if (grid.values.size() > 1) {
          parts.push_back(fmt::format("{} ({})", grid.name, count_of(grid.values.size(), "value")));
        }
      }
      return join(parts, ", ");
    };
    return fmt::format("QUEST+ chooses {} to learn most about {}. It stops after {} with an answer.",
                       sizes(tables_->stimuli), sizes(tables_->parameters), count_of(planned_, "trial"));
  }

 private:
  // The least expected entropy of the posterior is the most information in the answer, and that is the
  // entropy of the mean chance less the mean entropy: two matrix products, with no logarithm for each cell.
  void choose() {
    posterior_ /= posterior_.sum();
    const Eigen::VectorXd chance = tables_->success.transpose() * posterior_;
    const Eigen::VectorXd information =
        chance.unaryExpr(&binary_entropy) - tables_->entropy.transpose() * posterior_;
    // The first of any that tie to rounding, so that a resumed run chooses alike on any processor.
    const double most = information.maxCoeff();
    for (next_ = 0; information[next_] < most - 1e-13;) ++next_;
  }

  std::shared_ptr<const Tables> tables_;
  std::size_t planned_, trials_ = 0;
  Eigen::VectorXd posterior_;
  Eigen::Index next_ = 0;
};

const ParameterTable& quest_parameters() {
  using P = Parameter;
  static const ParameterTable keys{
      P::whole("trials", P::required, 1, 1e5, "for each condition"),
      P::text("function", P::required, "the probability of a success: a name, or an expression")};
  return keys;
}

Grid grid_of(const toml::node& node, const std::string& name) {
  Grid grid{name, {}};
  for (const Value& value : levels_of(node, name)) {
    if (!std::holds_alternative<double>(value)) refuse_at(node, "{} must be numbers", name);
    grid.values.push_back(std::get<double>(value));
  }
  return grid;
}

Expression function_in(const toml::table& table) {
  const toml::node& node = required_key(table, "function", "function = \"weibull_db\"");
  const std::string text = to_text(value_of(node, "function"));
  Expression function = at_place(place_of(node), [&] {
    return Expression(text.starts_with('=') ? text.substr(1)
                                            : find_named(quest_functions(), text, "function").formula);
  });
  if (function.is_random()) refuse_at(node, "the function cannot draw random numbers");
  return function;
}

std::vector<Grid> levels_in(const toml::table& table, const std::vector<std::string>& varied) {
  const toml::node& levels = required_key(table, "levels", "levels = { from = -40, to = 0, step = 1 }");
  std::vector<Grid> grids;
  for (const std::string& name : varied) {
    const bool is_named = varied.size() > 1 || (levels.is_table() && levels.as_table()->contains(name));
    const toml::node& own =
        is_named ? required_key(table_of(levels, "levels"), name, name + " = [1, 2, 3]") : levels;
    grids.push_back(grid_of(own, name));
  }
  return grids;
}

Json read_quest_settings(const toml::table& table, const std::vector<std::string>& varied) {
  const Expression function = function_in(table);
  const std::vector<Grid> stimuli = levels_in(table, varied);
  std::vector<std::string> unknowns = function.names();
  std::erase_if(unknowns,
                [&](const std::string& name) { return name == "x" || std::ranges::contains(varied, name); });
  std::vector<std::string> others = common_procedure_keys();
  others.emplace_back("levels");
  others.insert(others.end(), unknowns.begin(), unknowns.end());
  const Parameters settings = read_parameters(table, quest_parameters(), others);
  std::vector<Grid> parameters;
  parameters.reserve(unknowns.size());
  for (const std::string& name : unknowns) {
    parameters.push_back(grid_of(required_key(table, name, name + " = [1, 2, 3]"), name));
  }
  return {{"function", function.formula()},
          {"stimuli", stimuli},
          {"parameters", parameters},
          {"trials", settings.whole("trials")}};
}

std::unique_ptr<Procedure> make_quest_procedure(const ProcedureSettings& settings,
                                                const Conditions& conditions) {
  const Json& own = settings.own;
  const auto track =
      make_quest(own.at("stimuli").get<std::vector<Grid>>(), own.at("parameters").get<std::vector<Grid>>(),
                 Expression(own.at("function").get<std::string>()), own.at("trials").get<std::size_t>());
  return track_for_each(*track, conditions);
}

}  // namespace

const std::vector<NamedFunction>& quest_functions() {
  static const std::vector<NamedFunction> functions{
      {"weibull_db", "1 - lapse - (1 - guess - lapse) * exp(-(10^(slope * (x - threshold) / 20)))"},
      {"weibull", "1 - lapse - (1 - guess - lapse) * exp(-((x / threshold)^slope))"},
      {"norm_cdf", "guess + (1 - guess - lapse) * phi((x - mean) / sd)"},
      {"norm_cdf_2", "lapse + (1 - 2 * lapse) * phi((x - mean) / sd)"},
      {"csf_db",
       "1 - lapse - (1 - guess - lapse) * exp(-(10^(slope * (x - max(min_thresh, c0 + cf * f)) / 20)))"},
  };
  return functions;
}

std::unique_ptr<Track> make_quest(std::vector<Grid> stimuli, std::vector<Grid> parameters,
                                  const Expression& chance_of_success, std::size_t trials) {
  const double cells = cells_of(stimuli) * cells_of(parameters);
  if (cells > max_cells) {
    refuse("the QUEST+ table has {:.3g} cells and the limit is {:.3g}; use coarser grids", cells, max_cells);
  }
  for (const Grid& grid : parameters) {
    if (grid.values.size() == 1 && (grid.name == "threshold" || grid.name == "mean")) {
      refuse(
          "{0} has only one value, so QUEST+ cannot estimate it; write {0} = {{ from = ..., to = ..., step = "
          "... }}",
          grid.name);
    }
  }
  if (cells_of(parameters) == 1 || cells_of(stimuli) == 1) {
    refuse("QUEST+ needs more than one level, and a parameter with more than one value");
  }
  auto tables = std::make_shared<Tables>(Tables{std::move(stimuli), std::move(parameters), {}, {}});
  tables->success.resize(std::lround(cells_of(tables->parameters)), std::lround(cells_of(tables->stimuli)));
  tbb::parallel_for(tbb::blocked_range<Eigen::Index>(0, tables->success.cols()), [&](const auto& range) {
    const Expression own_copy(chance_of_success.formula());
    for (Eigen::Index stimulus = range.begin(); stimulus < range.end(); ++stimulus) {
      Values scope = point(tables->stimuli, stimulus);
      scope.emplace("x", scope.at(tables->stimuli[0].name));
      for (Eigen::Index cell = 0; cell < tables->success.rows(); ++cell) {
        set_point(tables->parameters, cell, scope);
        const Value value = own_copy.evaluate_quickly(scope);
        const double* chance = std::get_if<double>(&value);
        if (chance == nullptr || *chance < -1e-12 || *chance > 1 + 1e-12) {
          refuse("the function gives {}, which is no probability, at {}", to_text(value), to_text(scope));
        }
        tables->success(cell, stimulus) = std::clamp(*chance, 0.0, 1.0);
      }
    }
  });
  tables->entropy = tables->success.unaryExpr(&binary_entropy);
  return std::make_unique<Quest>(std::move(tables), trials);
}

ProcedureType quest_procedure() {
  return {.name = "quest+",
          .summary =
              "`[procedure]` with this type, besides `vary`, `levels`, `success`, and a list of values for "
              "each of the function's parameters.",
          .parameters = quest_parameters(),
          .is_adaptive = true,
          .most_varied = 1000,
          .counts_successes = true,
          .read = read_quest_settings,
          .make = make_quest_procedure};
}

}  // namespace panum
