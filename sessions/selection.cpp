#include "sessions/selection.hpp"

#include <set>

#include "sessions/store/queries.hpp"

namespace panum {

std::vector<StoredSession> select_sessions(const std::vector<std::filesystem::path>& files,
                                           const Selection& selection,
                                           std::vector<Session> (*read)(const Database&)) {
  std::vector<StoredSession> selected;
  std::set<std::string> experiments;
  std::set<std::string> observers;
  std::set<std::string> unmatched(selection.exclude.begin(), selection.exclude.end());
  for (const std::filesystem::path& file : files) {
    const Database database(file);
    StoredStudies studies(database);
    std::map<std::string, Study> analysed;
    for (Session& session : read(database)) {
      observers.insert(session.observer);
      const auto names_it = [&](const std::string& name) {
        return name == session.observer || name == session.id;
      };
      std::erase_if(unmatched, names_it);
      if (std::ranges::any_of(selection.exclude, names_it)) continue;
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
  const auto listed = [](const std::set<std::string>& names) {
    return std::vector(names.begin(), names.end());
  };
  if (!unmatched.empty()) {
    refuse("--exclude: {}", unknown_name("observer", *unmatched.begin(), listed(observers)));
  }
  if (experiments.empty()) refuse("--exclude leaves no session");
  if (selected.empty()) {
    refuse("--experiment: {}", unknown_name("experiment", selection.experiment, listed(experiments)));
  }
  return selected;
}

}  // namespace panum
