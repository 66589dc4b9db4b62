#include "sessions/exchange/earlier_imports.hpp"

#include <numeric>
#include <set>

#include "sessions/store/queries.hpp"

namespace panum {
namespace {

std::vector<Seed> hash_rows(const Table& table, const std::vector<const Row*>& rows,
                            const std::vector<std::string>& columns) {
  std::vector<Seed> hashes(rows.size());
  for (const std::string& name : columns) {
    const std::size_t column = table.column(name);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Cell& cell = rows[i]->cells[column];
      hashes[i] = derive_seed(hashes[i], cell.is_missing() ? "" : to_text(cell.value()));
    }
  }
  return hashes;
}

// Whether nine in ten of the shorter list's rows are in the longer one.
bool are_one_session(std::vector<Seed> shorter, std::vector<Seed> longer) {
  if (shorter.size() > longer.size()) std::swap(shorter, longer);
  const auto most = [&](std::ptrdiff_t rows) { return 10 * rows >= 9 * std::ssize(shorter); };
  const std::set distinct(shorter.begin(), shorter.end());
  if (shorter.size() < 10 || distinct.size() == 1) return false;
  if (most(std::ssize(distinct))) {
    const std::set others(longer.begin(), longer.end());
    if (most(std::ranges::count_if(shorter, [&](Seed row) { return others.contains(row); }))) return true;
  }
  // Rows with no time or number in them recur by chance, so they count only in their places.
  const auto at_the_start =
      std::mismatch(shorter.begin(), shorter.end(), longer.begin()).first - shorter.begin();
  const auto at_the_end =
      std::mismatch(shorter.rbegin(), shorter.rend(), longer.rbegin()).first - shorter.rbegin();
  return most(at_the_start + at_the_end) ||
         most(std::inner_product(shorter.begin(), shorter.end(), longer.begin(), std::ptrdiff_t{0},
                                 std::plus(), std::equal_to()));
}

}  // namespace

EarlierImports::EarlierImports(const Database& database, std::string participant_column)
    : database_(database), participant_column_(std::move(participant_column)) {
  for (Session& session : read_sessions(database)) {
    if (session.params.contains("imported_from")) {
      sessions_of_[session.observer].push_back(std::move(session));
    }
  }
}

EarlierImports::Source& EarlierImports::source_of(const Session& session) {
  const auto [entry, is_new] = sources_.try_emplace(read_assets_key(database_, session.id));
  Source& source = entry->second;
  if (!is_new) return source;
  source.table =
      read_table(read_import_source(database_, session.id), to_text(session.params.at("imported_from")));
  const auto column = source.table.find(participant_column_);
  for (const Row& row : source.table.rows) {
    source.rows_of[column ? row.cells[*column].text : ""].push_back(&row);
  }
  return source;
}

void EarlierImports::refuse_repeat(const std::string& participant, const Table& table,
                                   const std::vector<const Row*>& rows) {
  for (const Session& session : sessions_of_[participant]) {
    Source& old = source_of(session);
    std::vector<std::string> shared = table.columns;
    std::erase_if(shared, [&](const std::string& name) { return !old.table.find(name); });
    const auto& old_rows = old.rows_of[old.table.find(participant_column_) ? participant : ""];
    if (!are_one_session(hash_rows(table, rows, shared), hash_rows(old.table, old_rows, shared))) continue;
    refuse(
        "{}'s rows are largely those already imported from {}, and would count twice, so nothing was "
        "imported. For a corrected or longer table, use a new database. If it really is another session, "
        "import it into one and `panum merge` them",
        participant, old.table.file_name);
  }
}

}  // namespace panum
