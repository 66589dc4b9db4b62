// Reads what decides which trials there are: the factors and the procedure.
#include "paradigms/reader/reading.hpp"
#include "stimuli/base/io/table.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

using P = Parameter;

Grid grid_of(const toml::node& node, const std::string& name) {
  Grid grid{name, {}};
  for (const Value& value : levels_of(node, name)) {
    if (!std::holds_alternative<double>(value)) refuse_at(node, "{} must be numbers", name);
    grid.values.push_back(std::get<double>(value));
  }
  return grid;
}

}  // namespace

Parameter practice_parameter() { return P::whole("trials", P::required, 0, 1e4, "how many come first"); }
Parameter catch_parameter() {
  return P::whole("one_in", P::required, 2, 1e4, "one trial in this many is a catch trial");
}

const ParameterTable& quest_parameters() {
  static const ParameterTable keys{
      P::whole("trials", P::required, 1, 1e5, "for each condition"),
      P::text("function", P::required, "the chance of a success: a name, or an expression")};
  return keys;
}

std::vector<Value> levels_of(const toml::node& node, const std::string& name) {
  std::vector<Value> levels;
  if (const auto* table = node.as_table()) {
    static const ParameterTable keys{P::number("from", P::required, -1e12, 1e12, "the first value"),
                                     P::number("to", P::required, -1e12, 1e12, "the last"),
                                     P::number("step", P::required, 1e-12, 1e12, "between values")};
    const Parameters range = read_parameters(*table, keys);
    const double steps =
        std::floor((range.number("to") - range.number("from")) / range.number("step") + 1e-9);
    if (steps >= max_conditions) {
      refuse_at(node, "{} has {:.0f} values and the limit is {}", name, steps + 1, max_conditions);
    }
    for (int i = 0; i <= steps; ++i) {
      levels.emplace_back(std::round((range.number("from") + i * range.number("step")) * 1e12) / 1e12 + 0.0);
    }
  } else {
    for (const toml::node* item : items_of(&node)) levels.push_back(value_of(*item, name));
  }
  if (levels.empty()) refuse_at(node, "{} has no values", name);
  return levels;
}

void ExperimentReader::add_column(const std::string& name, const std::string& place, bool must_be_usable) {
  if (must_be_usable && !Expression::is_free_name(name)) {
    refuse(R"({}: "{}" cannot be a name; use letters, digits and _, starting with a letter)", place, name);
  }
  if (is_reserved_name(name)) refuse(R"({}: Panum uses the name "{}" itself; choose another)", place, name);
  if (std::ranges::count(experiment_.columns, column_key(name), column_key) > 0) {
    refuse(R"({}: the name "{}" is used twice)", place, name);
  }
  if (experiment_.columns.size() >= Table::max_columns) {
    refuse("{}: the limit is {} names", place, Table::max_columns);
  }
  experiment_.columns.push_back(name);
}

std::string ExperimentReader::column_named(const toml::node& node) const {
  const std::string name = to_text(value_of(node, "a name"));
  const auto found = std::ranges::find(experiment_.columns, column_key(name), column_key);
  if (found == experiment_.columns.end()) {
    refuse_at(node, "{}", unknown_name("name", name, experiment_.columns));
  }
  return *found;
}

std::vector<std::string> ExperimentReader::columns_named(const toml::node* list) const {
  std::vector<std::string> names;
  for (const toml::node* item : items_of(list)) names.push_back(column_named(*item));
  return names;
}

void ExperimentReader::read_conditions() {
  double conditions = 1;
  if (const toml::node* factors = root_.get("factors")) {
    for (const auto& [name, node] : entries_of(table_of(*factors, "factors"))) {
      // A name in another script is a label: it is exported and analysed, and no expression can use it.
      add_column(name, place_of(*node), is_ascii(name));
      const std::vector<Value> levels = levels_of(*node, name);
      experiment_.factors.push_back({name, levels, count_copies(levels)});
      conditions *= static_cast<double>(levels.size());
      if (conditions > max_conditions) {
        refuse_at(*node, "the factors make over {} conditions, which is the limit", max_conditions);
      }
    }
  }
  // By name, so that moving a line in the file changes no participant's order.
  std::ranges::sort(experiment_.factors, {}, &Factor::name);
  read_table_columns();
  experiment_.block_by = columns_named(root_.get("block_by"));
}

void ExperimentReader::read_quest(const toml::table& table, const std::vector<std::string>& varied) {
  const toml::node& function = required_key(table, "function", "function = \"weibull_db\"");
  const Expression chance = at_place(place_of(function), [&] {
    const std::string text = to_text(value_of(function, "function"));
    return Expression(text.starts_with('=') ? text.substr(1)
                                            : find_named(quest_functions(), text, "function").formula);
  });
  if (chance.is_random()) refuse_at(function, "the function cannot draw random numbers");
  const toml::node& levels = required_key(table, "levels", "levels = { from = -40, to = 0, step = 1 }");
  std::vector<Grid> stimuli;
  for (const std::string& name : varied) {
    const bool named = varied.size() > 1 || (levels.is_table() && levels.as_table()->contains(name));
    stimuli.push_back(grid_of(
        named ? required_key(table_of(levels, "levels"), name, name + " = [1, 2, 3]") : levels, name));
  }
  std::vector<Grid> parameters;
  std::vector<std::string> others{"type", "vary", "levels", "success"};
  for (const std::string& name : chance.names()) {
    if (name != "x" && std::ranges::count(varied, name) == 0) others.push_back(name);
  }
  const Parameters settings = read_parameters(table, quest_parameters(), others);
  for (const std::string& name : std::span(others).subspan(4)) {
    parameters.push_back(grid_of(required_key(table, name, name + " = [1, 2, 3]"), name));
  }
  experiment_.track = at_place(place_of(table), [&] {
    return make_quest(std::move(stimuli), std::move(parameters), chance,
                      static_cast<std::size_t>(settings.whole("trials")));
  });
}

void ExperimentReader::read_procedure() {
  const toml::node* node = root_.get("procedure");
  if (node == nullptr) return;
  const toml::table& table = table_of(*node, "procedure");
  const std::string type =
      to_text(value_of(required_key(table, "type", "type = \"staircase\""),
                       P::choice("type", P::required, {"constant", "staircase", "quest+"}, "")));
  if (type == "constant") {
    static const ParameterTable none;
    read_parameters(table, none, {"type"});
    return;
  }
  for (const char* key : {"repeats", "passes"}) {
    if (experiment_.count(key) != 1) {
      refuse_at(*root_.get(key),
                "{} is for constant stimuli; for several tracks, add a factor such as track = [1, 2]", key);
    }
  }
  std::vector<std::string> varied;
  for (const toml::node* item : items_of(&required_key(table, "vary", "vary = \"level\""))) {
    add_column(varied.emplace_back(to_text(value_of(*item, "vary"))), place_of(*item));
  }
  if (varied.empty() || (type == "staircase" && varied.size() > 1)) {
    refuse_at(*table.get("vary"), "vary needs one name; only QUEST+ takes several");
  }
  if (const toml::node* success = table.get("success")) {
    experiment_.success = to_text(value_of(*success, "success"));
  }
  if (type == "quest+") return read_quest(table, varied);
  const Parameters settings =
      read_parameters(table, staircase_parameters(), {"type", "vary", "step_sizes", "success"});
  auto steps = numbers_of(required_key(table, "step_sizes", "step_sizes = [0.1, 0.05]"),
                          P::number("step_sizes", P::required, 1e-12, 1e9, "one for each reversal"));
  experiment_.track =
      at_place(place_of(table), [&] { return make_staircase(varied[0], settings, std::move(steps)); });
}

void ExperimentReader::read_extras() {
  const auto read = [&](const char* key, const Parameter& count, Extras& extras) {
    const toml::node* node = root_.get(key);
    if (node == nullptr) return;
    const ParameterTable keys{count};
    const auto* table = node->as_table();
    extras.count =
        static_cast<std::size_t>(table != nullptr ? read_parameters(*table, keys, {"set"}).number(count.name)
                                                  : std::get<double>(value_of(*node, count)));
    if (table == nullptr || !table->contains("set")) return;
    for (const auto& [name, value] : entries_of(table_of(*table->get("set"), "set"))) {
      if (std::ranges::count(experiment_.columns, name) == 0) {
        refuse_at(*value, "{}", unknown_name("name", name, experiment_.columns));
      }
      extras.values[name] = value_of(*value, name);
    }
  };
  read("practice", practice_parameter(), experiment_.practice);
  read("catch", catch_parameter(), experiment_.catches);
}

}  // namespace panum
