// The table becomes an experiment with no stimulus, so that fits, comparisons and exports treat it like any
// other.
#include "sessions/exchange/import_trials.hpp"

#include <set>

#include "sessions/exchange/earlier_imports.hpp"
#include "sessions/store/store.hpp"
#include "stimuli/base/files.hpp"
#include "stimuli/base/json.hpp"
#include "stimuli/base/table.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

// A JSON string is also a TOML one.
std::string toml_text(const std::string& text) { return Json(text).dump(); }

std::string usable_name(const std::string& column) {
  std::string name = column_key(column).substr(0, 50);
  std::ranges::replace_if(
      name, [](unsigned char c) { return c > 127 || std::isalnum(c) == 0; }, '_');
  return Expression::is_free_name(name) && !is_reserved_name(name) ? name : "source_" + name;
}

class Importer {
 public:
  Importer(const Table& table, const ColumnMapping& mapping) : table_(table), mapping_(mapping) {
    if (mapping.correct.empty() == mapping.response.empty()) {
      refuse("name the column of answers with one of --correct and --response");
    }
    std::set<std::size_t> mapped;
    for (const std::string& name : {mapping.participant, mapping.correct, mapping.response, mapping.answer,
                                    mapping.rt_s, mapping.block}) {
      if (!name.empty()) mapped.insert(table.column(name));
    }
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
      if (!mapped.contains(column)) kept_[column] = usable_name(table.columns[column]);
    }
    std::set<std::string> options;
    std::set<double> numbers;
    bool numeric = !mapping.response.empty() && mapping.answer.empty();
    const bool x_is_numeric = !x().empty() && std::ranges::any_of(table.rows, [&](const Row& row) {
      return cell(row, x()).number.has_value();
    });
    for (const Row& row : table.rows) {
      if (x_is_numeric && !cell(row, x()).is_missing()) std::ignore = table.number(row, table.column(x()));
      if (row.cells.size() > 2 &&
          std::ranges::all_of(row.cells.begin() + 1, row.cells.end(), &Cell::is_missing)) {
        refuse("{}: this row has nothing else in it, so it is no trial; delete it", table.place(row, 0));
      }
      for (const std::string& name : {mapping.response, mapping.answer}) {
        if (name.empty() || cell(row, name).is_missing()) continue;
        options.insert(option_in(row, name));
        if (!mapping.distance_cm.empty()) std::ignore = table.number(row, table.column(name));
        numeric = numeric && cell(row, name).number;
        if (numeric) numbers.insert(*cell(row, name).number);
      }
    }
    if (!mapping.correct.empty()) options = {"correct", "wrong"};
    if (numeric && (numbers.size() > 2 || (!mapping.distance_cm.empty() && !numbers.empty()))) {
      range_ = Range{*numbers.begin(), *numbers.rbegin()};
    } else if (options.size() < 2 || options.size() > 26) {
      refuse("{}: column \"{}\" has {}; a choice needs from 2 to 26", table.file_name, mapping.response,
             count_of(options.size(), "different answer"));
    }
    options_.assign(options.begin(), options.end());
  }

  [[nodiscard]] std::string experiment() const {
    std::string text = fmt::format("title = {}\nchecks = []\n\n[factors]\n",
                                   toml_text(std::filesystem::path(table_.file_name).filename().string()));
    for (const auto& entry : kept_) text += entry.second + " = [0]\n";
    text += "\n[[phase]]\nname = \"imported\"\nduration_ms = 1000\n";
    if (!mapping_.distance_cm.empty()) {
      text += fmt::format("layer = [{{ type = \"disc\", fixate = true, distance_cm = \"= max(1, {})\" }}]\n",
                          factor(mapping_.distance_cm));
      if (!range_ || range_->low < 0.1) {
        refuse("{}: --distance-cm needs a --response column of distances above 0", table_.file_name);
      }
      text += fmt::format("\n[task]\ntype = \"distance\"\nmin_cm = {}\nmax_cm = {}\n",
                          std::min(1.0, range_->low), std::max(1000.0, range_->high));
    } else if (range_) {
      text += fmt::format("\n[task]\ntype = \"magnitude\"\nmin = {}\nmax = {}\n", range_->low, range_->high);
    } else {
      text += "\n[task]\ntype = \"choice\"\n";
      if (!mapping_.correct.empty() || !mapping_.answer.empty()) {
        text += fmt::format("answer = {}\n", toml_text(options_[0]));
      }
      for (std::size_t i = 0; i < options_.size(); ++i) {
        text += fmt::format("keys.{} = \"{:c}\"\n", toml_text(options_[i]), 'a' + static_cast<int>(i));
      }
    }
    text +=
        fmt::format("\n[analysis]\nlog_x = {}\nby = {}\n", mapping_.log_x, Json(factors(mapping_.by)).dump());
    if (!mapping_.distance_cm.empty()) {
      text += fmt::format("distance = \"{}\"\n", factor(mapping_.distance_cm));
    }
    if (!x().empty()) text += fmt::format("x = \"{}\"\n", factor(x()));
    return text;
  }

  [[nodiscard]] std::string participant_of(const Row& row) const {
    if (mapping_.participant.empty()) return std::filesystem::path(table_.file_name).stem().string();
    if (cell(row, mapping_.participant).text.empty()) {
      refuse("{}: the participant is missing", table_.place(row, table_.column(mapping_.participant)));
    }
    return cell(row, mapping_.participant).text;
  }

  // `number` counts the participant's rows from 0.
  std::pair<Planned, Outcome> read(const Row& row, std::size_t number, const Experiment& experiment) {
    TrialChoice choice{{}, {}, "imported", row.number};
    for (const auto& [column, name] : kept_) {
      choice.condition[name] = row.cells[column].is_missing() ? Value("") : row.cells[column].value();
    }
    if (!mapping_.distance_cm.empty()) std::ignore = table_.number(row, table_.column(mapping_.distance_cm));
    Trial trial = resolve(experiment, choice);
    Outcome outcome;
    if (!mapping_.answer.empty()) {
      trial.key.answer = cell(row, mapping_.answer).is_missing()
                             ? std::nullopt
                             : std::optional(option_in(row, mapping_.answer));
    }
    if (cell(row, mapping_.correct + mapping_.response).is_missing()) {
      outcome.status = status::timeout;
    } else {
      outcome.response =
          mapping_.correct.empty() ? option_in(row, mapping_.response) : options_[is_correct(row) ? 0 : 1];
    }
    if (!mapping_.rt_s.empty() && !cell(row, mapping_.rt_s).is_missing()) {
      outcome.rt_s = table_.number(row, table_.column(mapping_.rt_s));
    }

    std::vector<Value> condition;
    for (const std::string& name : mapping_.by) condition.push_back(cell(row, name).value());
    if (!x().empty()) condition.push_back(cell(row, x()).value());
    const std::size_t track = tracks_.emplace(condition, tracks_.size()).first->second;
    // With no blocks given, runs of twenty trials are held out together.
    const std::size_t block =
        mapping_.block.empty()
            ? number / 20
            : blocks_.emplace(cell(row, mapping_.block).text, blocks_.size()).first->second;
    TrialRecord record = record_of(trial, *experiment.assets);
    return {Planned{number, block + 1, track, std::string(status::ok), std::move(trial), std::move(record)},
            std::move(outcome)};
  }

 private:
  [[nodiscard]] const std::string& x() const {
    return mapping_.x.empty() ? mapping_.distance_cm : mapping_.x;
  }
  [[nodiscard]] const Cell& cell(const Row& row, const std::string& name) const {
    return row.cells[table_.column(name)];
  }
  [[nodiscard]] std::string option_in(const Row& row, const std::string& name) const {
    return to_text(cell(row, name).value());
  }

  [[nodiscard]] std::string factor(const std::string& name) const {
    const auto found = kept_.find(table_.column(name));
    if (found == kept_.end()) refuse("the column \"{}\" is given two meanings", name);
    return found->second;
  }

  [[nodiscard]] std::vector<std::string> factors(std::vector<std::string> names) const {
    for (std::string& name : names) name = factor(name);
    return names;
  }

  [[nodiscard]] bool is_correct(const Row& row) const {
    const std::string word = lower_case(option_in(row, mapping_.correct));
    if (word == "1" || word == "true" || word == "yes" || word == "correct") return true;
    if (word == "0" || word == "false" || word == "no" || word == "incorrect" || word == "wrong") {
      return false;
    }
    refuse("{}: \"{}\" is neither 1 nor 0", table_.place(row, table_.column(mapping_.correct)), word);
  }

  const Table& table_;
  const ColumnMapping& mapping_;
  std::map<std::size_t, std::string> kept_;
  std::vector<std::string> options_;
  std::optional<Range> range_;
  std::map<std::vector<Value>, std::size_t> tracks_;
  std::map<std::string, std::size_t> blocks_;
};

// From the values alone, so that a table saved again, or grown by more people, repeats nobody.
std::string session_id(const Table& table, const std::string& participant,
                       const std::vector<const Row*>& rows) {
  std::uint64_t id = hash(participant);
  for (const Row* row : rows) {
    std::map<std::string, std::string> values;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
      const Cell& cell = row->cells[column];
      if (!cell.is_missing()) values[column_key(table.columns[column])] = to_text(cell.value());
    }
    id = derive_seed(id, Json(values).dump());
  }
  return "s" + hex(id);
}

}  // namespace

Imported import_trials(const std::filesystem::path& table_file, const ColumnMapping& mapping,
                       const std::filesystem::path& database) {
  const AssetPointer source = Asset::make(table_file.string(), read_file(table_file, Table::max_bytes));
  const Table table = read_table(source->bytes, source->name);
  Importer importer(table, mapping);
  const Study study({Asset::make("imported.toml", importer.experiment())}, {}, shipped_rig(default_rig),
                    mapping.ipd_mm);
  std::map<std::string, std::vector<const Row*>> people;
  for (const Row& row : table.rows) {
    importer.read(row, 0, study.experiment());  // so that a bad row is found before the database is touched
    people[importer.participant_of(row)].push_back(&row);
  }
  SessionAssets assets = study.assets();
  assets["source"] = source;
  Store store(database, Store::Commits::at_the_end);
  EarlierImports earlier(store, mapping.participant);
  Imported imported;
  for (const auto& [participant, rows] : people) {
    const Session session{session_id(table, participant, rows),
                          std::string(kind::human),
                          participant,
                          {{"imported_from", table_file.filename().string()}},
                          mapping.ipd_mm,
                          0,
                          0,
                          {},
                          hex(hash(study.assets().at("experiment")->bytes))};
    if (!store.begin(session, assets, Sitting::now())) {
      ++imported.skipped;
      continue;
    }
    earlier.refuse_repeat(participant, table, rows);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto [planned, outcome] = importer.read(*rows[i], i, study.experiment());
      store.attempt(session.id, i + 1, planned);
      store.outcome(session.id, i + 1, planned, outcome);
    }
    store.finish(session.id);
    ++imported.sessions;
    imported.trials += rows.size();
  }
  store.commit();
  return imported;
}

}  // namespace panum
