#include "paradigms/reader/format_1.hpp"

#include "stimuli/base/io/table.hpp"

namespace panum {
namespace {

// A layer whose old pixels were a fault has no such settings, and is drawn mended.
void restore_layer_versions(Experiment& experiment) {
  for (PhaseTemplate& phase : experiment.phases) {
    for (LayerTemplate& layer : phase.layers) {
      const std::optional<Revision>& revision = layer.fixed.type->revision;
      if (revision && revision->earlier_settings != nullptr) layer.fixed.version = 1;
    }
  }
}

// A cell that reads as a number, true or false was one, however it was used.
void restore_cell_values(Experiment& experiment, const Asset& file) {
  for (PhaseTemplate& phase : experiment.phases) {
    for (LayerTemplate& layer : phase.layers) {
      for (Formula& formula : layer.formulas) formula.spellings.clear();
    }
  }
  const Table table = read_table(file.bytes, file.name);
  for (const std::string& name : names_of(experiment.conditions.rows.front())) {
    const std::size_t column = table.column(name);
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
      Value& value = experiment.conditions.rows[i].at(name);
      if (std::holds_alternative<std::string>(value)) value = table.rows[i].cells[column].value();
    }
  }
}

// A workbook's cell was the number that the file holds, however the spreadsheet showed it.
void restore_workbook_numbers(Experiment& experiment, const Asset& file) {
  const std::vector<Row> typed_in = read_xlsx(file.bytes, file.name).rows;
  std::map<std::string, double> number_shown_as;
  for (const Row& row : typed_in) {
    for (const Cell& cell : row.cells) {
      if (cell.number) number_shown_as.emplace(cell.text, *cell.number);
    }
  }
  for (Values& row : experiment.conditions.rows) {
    for (auto& [name, value] : row) {
      const auto* text = std::get_if<std::string>(&value);
      if (text != nullptr && number_shown_as.contains(*text)) value = double{number_shown_as.at(*text)};
    }
  }
}

}  // namespace

void restore_format_1_settings(Experiment& experiment) {
  experiment.settings.set("track_draws", "shared");
  std::ranges::fill(experiment.conditions.row_copies, 0);
  for (Factor& factor : experiment.conditions.factors) std::ranges::fill(factor.copies, 0);
  restore_layer_versions(experiment);
  if (!experiment.settings.has("conditions")) return;
  const AssetPointer file = experiment.assets->get(experiment.settings.text("conditions"));
  restore_cell_values(experiment, *file);
  if (file->bytes.starts_with("PK")) restore_workbook_numbers(experiment, *file);
}

}  // namespace panum
