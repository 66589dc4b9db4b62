#include "sessions/analysis/participants.hpp"
#include "sessions/store/participant_ids.hpp"
#include "stimuli/base/json.hpp"
#include "stimuli/base/text.hpp"

namespace panum {
namespace {

std::string listed(const std::set<std::string>& names) {
  return join(std::vector(names.begin(), names.end()), ", ");
}

// The lines of a file, its --set values, and the files that it names. `role` is "experiment" or "rig".
std::set<std::string> lines_of(const Study& study, const std::string& role) {
  std::set<std::string> lines;
  for (const auto& [name, asset] : study.assets()) {
    if (name == role) {
      for (const std::string& line : split(asset->bytes, '\n')) lines.emplace(trim(line));
    }
    if (name == "overrides" && role == "experiment") {
      for (const Json& assignment : Json::parse(asset->bytes)) {
        lines.insert("--set " + assignment.get<std::string>());
      }
    }
    if (name.starts_with(role + "/")) {
      lines.insert(fmt::format("{} (content {})", asset->name, hex(asset->hash)));
    }
  }
  lines.erase("");
  return lines;
}

// Says who had which version, and how each differs from the first.
void note_versions(const std::vector<Participant>& people, const std::string& role,
                   std::vector<std::string>& notices) {
  std::vector<std::pair<const Study*, std::set<std::string>>> versions;
  const auto hash_of = [&](const Study& study) {
    return role == "rig" ? study.rig_hash() : study.experiment_hash();
  };
  for (const Participant& person : people) {
    for (const SessionData& data : person.data) {
      auto version =
          std::ranges::find(versions, hash_of(data.study), [&](const auto& v) { return hash_of(*v.first); });
      if (version == versions.end()) {
        version = versions.emplace(version, &data.study, std::set<std::string>());
      }
      version->second.insert(person.sessions[0].observer);
    }
  }
  if (versions.size() < 2) return;
  std::string text =
      fmt::format("This pools {} different {}. The methods describe that of {}.", versions.size(),
                  role == "rig" ? "rigs" : "versions of the experiment", listed(versions[0].second));
  const std::set<std::string> first = lines_of(*versions[0].first, role);
  for (const auto& [study, observers] : std::span(versions).subspan(1)) {
    std::vector<std::string> changed;
    std::ranges::set_symmetric_difference(first, lines_of(*study, role), std::back_inserter(changed));
    const std::size_t shown = std::min<std::size_t>(changed.size(), 6);
    text += fmt::format(" That of {} differs in: {}{}.", listed(observers),
                        changed.empty() ? "layout" : join(std::span(changed).first(shown), "; "),
                        shown < changed.size() ? "; and more" : "");
  }
  notices.push_back(std::move(text));
}

}  // namespace

void add_pooling_notices(const std::vector<Participant>& people, std::vector<std::string>& notices) {
  for (const char* role : {"experiment", "rig"}) {
    if (people.front().data.front().study.design().has_stimuli) note_versions(people, role, notices);
  }
  std::vector<Session> firsts;
  firsts.reserve(people.size());
  for (const Participant& person : people) firsts.push_back(person.sessions.front());
  std::ranges::move(lookalike_ids(firsts), std::back_inserter(notices));
  std::set<std::string> unmeasured;
  for (const Participant& person : people) {
    if (!person.failed_checks.empty()) {
      notices.push_back(fmt::format("{} failed an opening check ({}), and the operator went on.",
                                    person.label(), listed(person.failed_checks)));
    }
    std::set<std::string> ipds;
    for (const SessionData& data : person.data) {
      if (data.session.known_ipd_mm()) ipds.insert(to_text(Value(data.session.ipd_mm)));
      if (rests_on_assumed_ipd(data.session, data.study.analysis_plan())) unmeasured.insert(person.label());
    }
    if (person.sessions.size() > 1) {
      notices.push_back(fmt::format(
          "{} sessions of {} are pooled{}.", person.sessions.size(), person.label(),
          ipds.size() > 1 ? ", although their eye separations differ (" + listed(ipds) + " mm)" : ""));
    }
  }
  if (!unmeasured.empty()) {
    notices.push_back(fmt::format("The eye separation of {} is unknown, and is taken as {} mm.",
                                  listed(unmeasured), default_ipd_mm));
  }
}

}  // namespace panum
