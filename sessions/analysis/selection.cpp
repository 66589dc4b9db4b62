#include "sessions/analysis/selection.hpp"

#include <set>

#include "sessions/store/participant_ids.hpp"
#include "sessions/store/queries.hpp"

namespace panum {

std::vector<StoredSession> select_sessions(const std::vector<std::filesystem::path>& files,
                                           const Selection& selection,
                                           std::vector<Session> (*read)(const Database&)) {
  std::vector<StoredSession> selected;
  std::set<std::string> experiments;
  std::vector<Session> everyone;
  for (const std::filesystem::path& file : files) {
    if (!selection.exclude.empty()) {
      std::ranges::move(read_sessions(Database(file)), std::back_inserter(everyone));
    }
  }
  const std::set<std::string> excluded = excluded_sessions(everyone, selection.exclude);
  for (const std::filesystem::path& file : files) {
    const Database database(file);
    StoredStudies studies(database);
    std::map<std::string, Study> analysed;
    for (Session& session : read(database)) {
      if (excluded.contains(session.id)) continue;
      const Study study = studies.of(session);
      const std::string& name = *experiments.insert(study.experiment().name).first;
      const std::string& wanted = selection.experiment;
      if (!wanted.empty() && wanted != study.experiment().title() && wanted != name &&
          wanted + ".toml" != name) {
        continue;
      }
      const std::string key = read_assets_key(database, session.id);
      if (!analysed.contains(key)) {
        analysed.emplace(key, at_place("the sessions of " + name + " (--experiment chooses among several)",
                                       [&] { return study.with_analysis(selection.analysis); }));
      }
      selected.push_back({file, session, analysed.at(key).with_ipd(session.ipd_mm)});
    }
  }
  if (experiments.empty()) refuse("--exclude leaves no session");
  if (selected.empty()) {
    refuse("--experiment: {}", unknown_name("experiment", selection.experiment,
                                            std::vector(experiments.begin(), experiments.end())));
  }
  return selected;
}

}  // namespace panum
