#include "sessions/store/participant_ids.hpp"

#include "stimuli/base/text.hpp"

namespace panum {

void require_distinct_id(const std::string& id, const std::set<std::string>& known,
                         const std::string& holder) {
  if (known.contains(id)) return;
  const auto alike = std::ranges::find(known, folded(id), folded);
  if (alike == known.end()) return;
  refuse(
      R"({} has a participant "{}"; write that for the same person, or a more distinct ID than "{}" for another)",
      holder, *alike, id);
}

std::set<std::string> ids_of_people(const std::vector<Session>& sessions) {
  std::set<std::string> ids;
  for (const Session& session : sessions) {
    if (session.is_human()) ids.insert(session.observer);
  }
  return ids;
}

std::vector<std::string> lookalike_ids(const std::vector<Session>& sessions) {
  std::map<std::string, std::string> first_spelling;
  std::vector<std::string> lines;
  for (const std::string& id : ids_of_people(sessions)) {
    const auto [first, is_new] = first_spelling.emplace(folded(id), id);
    if (!is_new) lines.push_back(fmt::format(R"("{}" and "{}" count as two people.)", first->second, id));
  }
  return lines;
}

std::set<std::string> excluded_sessions(const std::vector<Session>& sessions,
                                        const std::vector<std::string>& names) {
  std::set<std::string> excluded;
  for (const std::string& name : names) {
    std::set<std::string> others;
    bool is_known = false;
    for (const Session& session : sessions) {
      if (name != session.id && folded(name) != folded(session.observer)) {
        others.insert(session.observer);
        continue;
      }
      excluded.insert(session.id);
      is_known = true;
    }
    if (!is_known) {
      refuse("--exclude: {}", unknown_name("observer", name, std::vector(others.begin(), others.end())));
    }
  }
  for (const Session& session : sessions) {
    if (session.yoked_to && excluded.contains(*session.yoked_to)) excluded.insert(session.id);
  }
  return excluded;
}

}  // namespace panum
