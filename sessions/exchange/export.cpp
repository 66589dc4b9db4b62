#include "sessions/exchange/export.hpp"

#include <fstream>

#include "sessions/core/study.hpp"
#include "sessions/exchange/earlier_export.hpp"
#include "sessions/exchange/tables.hpp"
#include "sessions/exchange/withdrawal.hpp"
#include "sessions/store/participant_ids.hpp"
#include "sessions/store/queries.hpp"
#include "sessions/store/stored_studies.hpp"
#include "stimuli/base/io/files.hpp"
#include "stimuli/base/json.hpp"
#include "stimuli/base/platform/system.hpp"
#include "stimuli/base/text.hpp"

namespace panum {

EmbeddedFiles embedded_loaders();

namespace {

namespace fs = std::filesystem;

template <class Write>
void stream_to(const fs::path& path, Write write) {
  fs::create_directories(path.parent_path());
  std::ofstream out(path, std::ios::binary);
  write(out);
  out.close();
  if (!out) fail("cannot write {}; the disk may be full", path.string());
}

struct Exporter {
  const Database& database;
  fs::path folder;
  const Progress& progress;
  std::string_view file_start;
  std::vector<Session> sessions = read_sessions(database);
  std::vector<TidyTable> tables = tidy_tables(database);

  void for_each_row(const TidyTable& table, const TidyTable::Visit& visit) const {
    std::size_t done = 0;
    for (const Session& session : sessions) {
      table.rows(session.id, [&](const std::vector<Field>& fields) {
        visit(fields);
        if (++done % 10'000 == 0) progress("exporting " + table.name, done, 0);
      });
    }
  }

  void write_dictionary(const CsvStyle& style) const {
    stream_to(folder / "dictionary.csv", [&](std::ostream& out) {
      out << file_start;
      CsvWriter writer(out, style);
      writer.header({"table", "column", "type", "meaning"});
      for (const TidyTable& table : tables) {
        for (const Column& column : table.columns) {
          writer.row({table.name, column.name, column.type, column.meaning});
        }
      }
    });
  }

  void write_csv(const CsvStyle& style) const {
    for (const TidyTable& table : tables) {
      stream_to(folder / (table.name + ".csv"), [&](std::ostream& out) {
        out << file_start;
        CsvWriter writer(out, style);
        writer.header(table.names());
        for_each_row(table, [&](const std::vector<Field>& fields) { writer.row(fields); });
      });
    }
    write_dictionary(style);
    for (const EmbeddedFile& loader : embedded_loaders()) {
      const std::string script =
          replace_all(std::string(loader.bytes), "@SEPARATOR@",
                      style.separator == '\t' ? "\\t" : std::string(1, style.separator));
      write_file(folder / replace_all(std::string(loader.name), "_", "."),
                 replace_all(script, "@DECIMAL@", std::string(1, style.decimal_mark)));
    }
  }

  void write_json_lines() const {
    for (const TidyTable& table : tables) {
      stream_to(folder / (table.name + ".jsonl"), [&](std::ostream& out) {
        for_each_row(table, [&](const std::vector<Field>& fields) {
          char before = '{';
          for (std::size_t i = 0; i < fields.size(); ++i) {
            const Column& column = table.columns[i];
            Json value = fields[i] ? json_of(*fields[i]) : Json();
            if (fields[i] && column.type == "integer") value = std::llround(std::get<double>(*fields[i]));
            out << std::exchange(before, ',') << Json(column.name) << ':' << value;
          }
          out << "}\n";
        });
      });
    }
    write_dictionary({});
  }

  // Subjects are numbered, so that no ID becomes part of a file name; participants.tsv gives the IDs.
  void write_bids() const {
    const CsvStyle tsv{'\t', '.', "n/a"};
    const TidyTable& trials = tables.front();
    StoredStudies studies(database);
    std::vector<const Session*> subjects;
    std::vector<std::string> titles;
    std::map<std::string, int> runs;
    for (const Session& session : sessions) {
      auto subject = std::ranges::find_if(subjects, [&](const Session* s) {
        return session.is_human() && s->is_human() && s->observer == session.observer;
      });
      if (subject == subjects.end()) subject = subjects.insert(subject, &session);
      const std::string title = studies.design_of(session)->title;
      auto known = std::ranges::find(titles, title);
      if (known == titles.end()) known = titles.insert(known, title);
      std::string task = title.substr(0, 60);
      std::erase_if(task, [](unsigned char c) { return c > 127 || std::isalnum(c) == 0; });
      const std::string sub = fmt::format("sub-{:03}", subject - subjects.begin() + 1);
      const std::string prefix = fmt::format("{}_task-{}{}", sub, task, known - titles.begin() + 1);
      const std::string stem =
          (folder / sub / "beh" / fmt::format("{}_run-{}_beh", prefix, ++runs[prefix])).string();
      stream_to(stem + ".tsv", [&](std::ostream& out) {
        CsvWriter writer(out, tsv);
        writer.header(trials.names());
        trials.rows(session.id, [&](const std::vector<Field>& fields) { writer.row(fields); });
      });
      Json sidecar{{"TaskName", title}};
      for (const Column& column : trials.columns) sidecar[column.name]["Description"] = column.meaning;
      write_file(stem + ".json", sidecar.dump(2));
    }
    stream_to(folder / "participants.tsv", [&](std::ostream& out) {
      CsvWriter writer(out, tsv);
      writer.header({"participant_id", "observer", "kind", "ipd_mm"});
      for (std::size_t i = 0; i < subjects.size(); ++i) {
        writer.row({fmt::format("sub-{:03}", i + 1), subjects[i]->observer, subjects[i]->kind,
                    subjects[i]->known_ipd_mm()});
      }
    });
    const Json columns{{"observer", {{"Description", trials.columns[1].meaning}}},
                       {"kind", {{"Description", trials.columns[2].meaning}}},
                       {"ipd_mm", {{"Description", "eye separation"}, {"Units", "mm"}}}};
    write_file(folder / "participants.json", columns.dump(2));
    const Json description{{"Name", join(titles, "; ")},
                           {"BIDSVersion", "1.8.0"},
                           {"DatasetType", "raw"},
                           {"GeneratedBy", Json::array({{{"Name", "Panum"}, {"Version", version()}}})}};
    write_file(folder / "dataset_description.json", description.dump(2));
    write_file(folder / "README",
               "Behavioural data exported by Panum, with one row for each attempt at a trial. Analyse only "
               "the rows whose status is ok.\n"
               "A participant whose kind is not human is a simulation. Add the authors and the licence to "
               "dataset_description.json.\n");
  }
};

void write_tables(const Database& database, const std::string& format, const ExportOptions& options,
                  const fs::path& folder, const Progress& progress) {
  const bool has_mark = format == "csv" && (options.for_excel || options.style.separator == ';');
  database.execute("BEGIN");
  const Exporter exporter{database, folder, progress, has_mark ? "\ufeff" : ""};
  if (format == "csv") exporter.write_csv(options.style);
  if (format == "jsonl") exporter.write_json_lines();
  if (format == "bids") exporter.write_bids();
  database.execute("COMMIT");
}

}  // namespace

Exported export_database(const fs::path& file, const fs::path& folder, const ExportOptions& options,
                         const Progress& progress) {
  const std::string format = to_text(
      Parameter::choice("format", "csv", {"csv", "jsonl", "sqlite", "bids"}, "").checked(options.format));
  if (options.style.separator == options.style.decimal_mark) {
    refuse("with a decimal comma, add --separator ';' or --separator tab");
  }
  const Database database(file);
  if (fs::exists(folder) && !fs::is_directory(folder)) {
    refuse("{} is a file; --out names a folder", folder.string());
  }
  const fs::path first = format == "sqlite"
                             ? file.filename()
                             : fs::path(format == "bids" ? "participants.tsv" : "trials." + format);
  const std::vector<Session> everyone = read_sessions(database);
  const std::set<std::string> excluded = excluded_sessions(everyone, options.exclude);
  // A plain copy keeps superseded imports, as the database does. One may hold a person under another ID,
  // though.
  std::vector<std::string> wanted;
  for (const Session& session :
       format == "sqlite" && excluded.empty() ? everyone : read_current_sessions(database)) {
    if (!excluded.contains(session.id)) wanted.push_back(session.id);
  }
  if (wanted.empty()) refuse("--exclude leaves no session");

  const Extract extract = extract_without(database, wanted, options.exclude);

  ScratchFolder::clear_abandoned(folder);
  const bool replaces_a_copy = format == "sqlite" && options.overwrite && is_database(folder / first);
  if (replaces_a_copy) require_earlier_copy(folder / first, database);
  if (!replaces_a_copy) require_new(folder / first, options.overwrite);
  require_none_holds(folder, excluded, {file, folder / first});
  // Tables of another kind may stay beside this export, unless they could hold someone whom it leaves out.
  const std::vector<fs::path> earlier = files_of_earlier_export(folder, format, !excluded.empty());
  for (const fs::path& path : earlier) require_new(path, options.overwrite);

  const ScratchFolder scratch(folder);
  if (format == "sqlite") {
    excluded.empty() ? copy_database(database, scratch.path() / first)
                     : copy_sessions(database, extract, scratch.path() / first);
  } else if (excluded.empty() && wanted.size() == everyone.size()) {
    write_tables(database, format, options, scratch.path(), progress);
  } else {
    const ScratchFolder for_copy(folder);
    copy_sessions(database, extract, for_copy.path() / "wanted.db");
    write_tables(Database(for_copy.path() / "wanted.db"), format, options, scratch.path(), progress);
  }
  std::vector<fs::path> written;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(scratch.path())) {
    if (!entry.is_regular_file()) continue;
    written.push_back(entry.path().lexically_relative(scratch.path()));
    if (!replaces_a_copy) require_new(folder / written.back(), options.overwrite);
  }
  remove_earlier_export(folder, earlier);
  std::ranges::sort(written);
  for (const fs::path& name : written) {
    fs::create_directories((folder / name).parent_path());
    move_file(scratch.path() / name, folder / name);
  }
  return {written, remaining_mentions(database, wanted, options.exclude)};
}

}  // namespace panum
