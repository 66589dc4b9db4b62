#include "sessions/exchange/withdrawal.hpp"

#include <set>

#include "sessions/store/queries.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

// Whether a text has an ID as whole words. A bare number is too likely to mean something else.
bool mentions(const std::string& text, const std::string& id) {
  const std::vector<std::string> words = words_in(folded(text));
  const std::vector<std::string> of_id = words_in(folded(id));
  if (parse_number(id) || id.size() < 2 || of_id.empty()) return false;
  return std::search(words.begin(), words.end(), of_id.begin(), of_id.end()) != words.end();
}

}  // namespace

Extract extract_without(const Database& database, const std::vector<std::string>& sessions,
                        const std::vector<std::string>& ids) {
  Extract extract{.sessions = sessions};
  for (const std::string& session : ids.empty() ? std::vector<std::string>() : sessions) {
    for (const Event& note : read_events(database, session, "note")) {
      const auto is_mentioned = [&](const std::string& id) { return mentions(note.detail, id); };
      if (std::ranges::any_of(ids, is_mentioned)) extract.withheld_notes.push_back(note.detail);
    }
  }
  return extract;
}

std::vector<std::string> remaining_mentions(const Database& database,
                                            const std::vector<std::string>& sessions,
                                            const std::vector<std::string>& ids) {
  std::set<std::string> file_names;
  for (const std::string& session : ids.empty() ? std::vector<std::string>() : sessions) {
    for (auto row = database.query(
             "SELECT name FROM session_asset JOIN asset ON hash = asset WHERE session = ?1 UNION "
             "SELECT json_extract(params, '$.imported_from') FROM session WHERE id = ?1",
             session);
         row.executeStep();) {
      file_names.insert(row.getColumn(0).getString());
    }
  }
  std::vector<std::string> warnings;
  for (const std::string& name : file_names) {
    for (const std::string& id : ids) {
      if (mentions(name, id)) {
        warnings.push_back(
            fmt::format("other sessions came from a file called {}, whose name mentions {}", name, id));
      }
    }
  }
  return warnings;
}

void copy_sessions(const Database& database, const Extract& extract, const std::filesystem::path& target) {
  database.require_intact();
  Store copy(target, Store::Commits::at_the_end);
  copy.merge(database, extract);
  copy.commit();
}

}  // namespace panum
