#include "sessions/exchange/import_messages.hpp"

#include <algorithm>
#include "engine/tasks/task_types.hpp"
#include "sessions/core/study.hpp"
#include "sessions/exchange/recordings.hpp"
#include "sessions/store/participant_ids.hpp"
#include "sessions/store/queries.hpp"
#include "sessions/store/store.hpp"
#include "stimuli/base/text.hpp"

#include <bit>

namespace panum {
namespace {

struct MarkedTrial {
  Microseconds start_us = 0;
  std::optional<Microseconds> onset_us;
  Values factors;
  std::vector<GazeSample> gaze;
  /// Of all its samples, which tells it in a trimmed copy of the file.
  Seed content = 0;
};

// With one space between its words.
std::string tidied(const std::string& message) {
  std::vector<std::string> words = split(replace_all(as_utf8(message), "\t", " "), ' ');
  std::erase(words, "");
  return join(words, " ");
}

bool has_words(const std::string& message, const std::string& words) {
  return (" " + folded(message) + " ").find(" " + folded(words) + " ") != std::string::npos;
}

std::vector<Measure> measures_in(const std::string& window_ms) {
  const std::vector<std::string> edges = split(window_ms, ',');
  const auto edge = [&](std::size_t i) {
    return edges.size() == 2 ? parse_number(trim(edges[i])).value_or(-1) : -1;
  };
  if (edge(0) < 0 || edge(1) <= edge(0) || edge(1) > 3.6e6) {
    refuse("give the times after the onset to measure between, as in --window-ms 400,480");
  }
  std::vector<Measure> measures;
  for (const auto& [type, unit] :
       {std::pair("vergence", "arcmin"), {"vergence_velocity", "arcmin_per_s"}, {"vergence_latency", "ms"}}) {
    measures.push_back({.name = fmt::format("{}_{}", type, unit),
                        .settings = Parameters(measure_parameters(), {{"type", type}}),
                        .from_ms = edge(0),
                        .to_ms = edge(1)});
  }
  // A response has begun before any window that measures its size.
  measures.back().from_ms = 0;
  return measures;
}

std::string factor_name(const std::string& variable) {
  const std::string name = usable_name(variable);
  static const std::vector<std::string> taken = gaze_measure_names(measures_in("0,1"));
  return std::ranges::contains(taken, name) ? "source_" + name : name;
}

// Data Viewer's form is "!V TRIAL_VAR name value".
void read_variable(const std::string& message, Values& factors) {
  constexpr std::string_view prefix = "!V TRIAL_VAR ";
  if (!message.starts_with(prefix)) return;
  const std::size_t space = std::min(message.find(' ', prefix.size()), message.size());
  const std::string text(trim(std::string_view(message).substr(space)));
  const Cell cell{text, parse_number(text)};
  factors[factor_name(message.substr(prefix.size(), space - prefix.size()))] =
      cell.is_missing() || text == "." ? Value("") : cell.value();
}

[[noreturn]] void refuse_onset(const Recording& recording, const std::string& problem) {
  std::map<std::string, std::size_t> counts;
  for (const Event& message : recording.messages) ++counts[tidied(message.detail)];
  std::erase_if(counts, [](const auto& entry) {
    return entry.first.starts_with('!') || entry.first.find(' ') != std::string::npos;
  });
  std::vector<std::string> common = names_of(counts);
  std::ranges::stable_sort(common, std::greater(), [&](const std::string& text) { return counts.at(text); });
  common.resize(std::min<std::size_t>(common.size(), 15));
  refuse("{}{}", problem, common.empty() ? "" : "; its messages include " + join(common, ", "));
}

std::vector<MarkedTrial> trials_in(const Recording& recording, const MessageMapping& mapping,
                                   const std::string& file) {
  const std::string start = folded(tidied(mapping.trial_start)) + " ";
  const std::string onset = tidied(mapping.onset);
  // "step onset" does not mean "waiting for step onset", unless no message starts with it.
  const auto starts_with_onset = [&](const Event& event) {
    return (folded(tidied(event.detail)) + " ").starts_with(folded(onset) + " ");
  };
  const bool must_start = std::ranges::any_of(recording.messages, starts_with_onset);
  std::vector<MarkedTrial> trials;
  Values before_any;
  for (const Event& event : recording.messages) {
    const std::string message = tidied(event.detail);
    if ((folded(message) + " ").starts_with(start)) trials.push_back({.start_us = event.time_us});
    read_variable(message, trials.empty() ? before_any : trials.back().factors);
    const bool is_onset =
        must_start ? starts_with_onset(event) : !message.starts_with("!V") && has_words(message, onset);
    if (is_onset && !trials.empty() && !trials.back().onset_us) trials.back().onset_us = event.time_us;
  }
  if (trials.empty()) {
    refuse_onset(recording, fmt::format("no message of {} starts with {}; name another with --trial-start",
                                        file, mapping.trial_start));
  }
  if (std::ranges::none_of(trials, [](const MarkedTrial& trial) { return trial.onset_us.has_value(); })) {
    refuse_onset(recording, fmt::format("no trial of {} has the message \"{}\"", file, onset));
  }
  for (const std::string& name : names_of(before_any)) {
    if (trials.front().factors.contains(name) && !trials.back().factors.contains(name)) {
      refuse(
          "{} gives {} before each {}, so it would go to the wrong trial; name an earlier message with "
          "--trial-start",
          file, name, mapping.trial_start);
    }
  }
  return trials;
}

void apply_where(const ColumnMapping& mapping, std::vector<MarkedTrial>& trials) {
  for (const std::string& test : mapping.where) {
    const std::size_t sign = test.find('=');
    if (sign == std::string::npos) refuse("--where {}: write NAME=VALUE", test);
    const std::string name = factor_name(test.substr(0, sign));
    const std::string text = test.substr(sign + 1);
    const std::string wanted = folded(to_text(Cell{text, parse_number(text)}.value()));
    std::erase_if(trials, [&](const MarkedTrial& trial) {
      return !trial.factors.contains(name) || folded(to_text(trial.factors.at(name))) != wanted;
    });
    if (trials.empty()) refuse("--where {} leaves no trial", test);
  }
}

// A value that is the same in every trial describes the person, and may name them. Returns those left out.
std::vector<std::string> drop_facts_of_person(const ColumnMapping& mapping,
                                              std::vector<MarkedTrial>& trials) {
  std::map<std::string, std::set<Value>> levels;
  for (const MarkedTrial& trial : trials) {
    for (const auto& [name, value] : trial.factors) levels[name].insert(value);
  }
  for (const auto& asked : {mapping.keep, mapping.by, {mapping.x}}) {
    for (const std::string& name : asked) levels.erase(factor_name(name));
  }
  std::erase_if(levels, [](const auto& entry) { return entry.second.size() > 1; });
  for (MarkedTrial& trial : trials) {
    std::erase_if(trial.factors, [&](const auto& entry) { return levels.contains(entry.first); });
  }
  return names_of(levels);
}

glm::dvec2 units_per_deg(const Recording& recording, const MessageMapping& mapping, const std::string& file) {
  if (!recording.screen_px) return glm::dvec2(1);
  if (mapping.px_per_deg) return glm::dvec2(*mapping.px_per_deg);
  if (recording.px_per_deg.empty()) refuse("{} does not give its pixels per degree; add --px-per-deg", file);
  std::array<std::vector<double>, 2> each;
  for (const glm::dvec2& block : recording.px_per_deg) {
    each[0].push_back(block.x);
    each[1].push_back(block.y);
  }
  return {median(each[0]), median(each[1])};
}

// From the baseline to the end of the window.
void take_gaze(const Recording& recording, glm::dvec2 per_deg, double to_ms,
               std::vector<MarkedTrial>& trials) {
  std::multimap<Microseconds, MarkedTrial*> by_onset;
  for (MarkedTrial& trial : trials) {
    if (trial.onset_us) by_onset.emplace(*trial.onset_us, &trial);
  }
  std::size_t binocular = 0;
  recording.for_each_sample([&](GazeSample sample) {
    const auto next = std::ranges::upper_bound(trials, sample.time_us, {}, &MarkedTrial::start_us);
    if (!std::isnan(sample.vergence_deg()) && next != trials.begin()) {
      ++binocular;
      Seed& content = std::prev(next)->content;
      content = derive_seed(content + static_cast<Seed>(sample.time_us), "",
                            std::bit_cast<Seed>(sample.vergence_deg()));
    }
    for (const Eye eye : both_eyes) {
      sample.horizontal_deg[eye] /= per_deg.x;
      sample.vertical_deg[eye] /= per_deg.y;
    }
    sample.lose_impossible_angles();
    const auto last = by_onset.upper_bound(sample.time_us + gaze_lead_us);
    for (auto entry = by_onset.lower_bound(sample.time_us - std::llround(1000 * to_ms)); entry != last;
         ++entry) {
      std::vector<GazeSample>& gaze = entry->second->gaze;
      if (gaze.empty() || sample.time_us > gaze.back().time_us) gaze.push_back(sample);
    }
  });
  if (binocular == 0) refuse("the recording has no sample with both eyes, so it holds no vergence");
}

// Those that were imported from this recording, or from a longer or a shorter copy of it.
std::vector<Session> earlier_imports(std::vector<Session> sessions,
                                     const std::vector<std::string>& contents) {
  std::erase_if(sessions, [&](const Session& session) {
    if (!session.params.contains("trial_hashes")) return true;
    const std::vector<std::string> stored = split(to_text(session.params.at("trial_hashes")), ' ');
    const auto shared = std::ranges::count_if(
        contents, [&](const std::string& one) { return std::ranges::contains(stored, one); });
    return 2 * shared < std::min(std::ssize(stored), std::ssize(contents));
  });
  return sessions;
}

Design design_for(const std::vector<MarkedTrial>& trials, std::span<const Measure> measures,
                  const ColumnMapping& mapping, const std::string& file) {
  Design design{.name = file, .title = file, .has_stimuli = false, .has_blocks = false};
  design.set_task(no_question());
  for (const Measure& measure : measures) design.measures.push_back({measure.name, measure.describe()});
  std::map<std::string, std::set<Value>> levels;
  for (const MarkedTrial& trial : trials) {
    for (const auto& [name, value] : trial.factors) levels[name].insert(value);
  }
  for (const auto& [name, values] : levels) {
    design.columns.push_back({.name = name});
    if (values.size() > 1 && 2 * values.size() <= trials.size()) design.possible_conditions.push_back(name);
  }
  const auto column = [&](const std::string& typed) {
    return find_named(design.columns, factor_name(typed), "TRIAL_VAR").name;
  };
  for (const std::string& name : mapping.by) design.condition_columns.push_back(column(name));
  design.analysis.by = design.condition_columns;
  design.analysis.given["log_x"] = mapping.log_x;
  if (!mapping.x.empty()) {
    design.analysis.given["x"] = design.condition_columns.emplace_back(column(mapping.x));
  }
  design.plan = plan_for(design);
  return design;
}

// Returns whether it was measured.
bool store_trial(MarkedTrial marked, std::size_t number, std::span<const Measure> measures,
                 const std::string& session, Store& store) {
  ScheduledTrial scheduled{
      .slot = number,
      .block = stand_in_block(number),
      .trial = {.shown = Presentation(), .task = no_question(), .answer_key = {.factors = marked.factors}}};
  scheduled.trial.shown.seed = number;
  scheduled.trial.shown.phases.push_back({.name = "recording", .duration_ms = measures[0].to_ms});
  scheduled.record = record_of(scheduled.trial, Assets());
  Outcome outcome{.fate = marked.onset_us ? Fate::ok : Fate::aborted,
                  .onsets_us = {marked.onset_us},
                  .gaze = std::move(marked.gaze)};
  if (marked.onset_us) {
    outcome.frames.push_back({.phase = 0, .due_us = *marked.onset_us, .shown_us = *marked.onset_us});
  }
  outcome.measures = measure_gaze(measures, marked.factors, outcome, false);
  if (marked.onset_us && outcome.gaze.empty()) outcome.measures["gaze_rejected"] = "no_samples";
  store.attempt(session, number + 1, scheduled);
  store.outcome(session, number + 1, scheduled, outcome);
  return outcome.measures.contains(measures[0].name);
}

}  // namespace

Imported import_by_messages(const std::filesystem::path& file, const MessageMapping& messages,
                            const ColumnMapping& columns, const std::filesystem::path& database) {
  const std::string name = as_utf8(file.filename().string());
  const std::vector<Measure> measures = measures_in(messages.window_ms);
  const Recording recording = read_asc(file);
  std::vector<MarkedTrial> trials = trials_in(recording, messages, name);
  const glm::dvec2 per_deg = units_per_deg(recording, messages, name);
  take_gaze(recording, per_deg, measures[0].to_ms, trials);
  std::vector<std::string> contents;
  for (const MarkedTrial& trial : trials) {
    if (trial.content != 0) contents.push_back(hex(trial.content));
  }
  const std::string content = join(contents, " ");
  apply_where(columns, trials);
  const std::vector<std::string> left_out = drop_facts_of_person(columns, trials);
  const Study study(design_for(trials, measures, columns, name), columns.ipd_mm.value_or(default_ipd_mm));

  require_utf8(columns.id, "--id");
  const std::string observer = columns.id.empty() ? name.substr(0, name.find('.')) : columns.id;
  const std::string reading = hex(hash(fmt::format(
      "{} {} {} {} {} {} {} {} {}", content, join(columns.where, ","), observer, folded(messages.trial_start),
      folded(messages.onset), per_deg.x, per_deg.y, columns.ipd_mm.value_or(0), study.design().to_stored())));
  Store store(database, Store::Commits::at_the_end);
  std::vector<Session> others = read_current_sessions(store);
  const std::vector<Session> outdated = earlier_imports(others, contents);
  if (std::ranges::contains(outdated, reading, &Session::job_hash)) return {.skipped = 1};
  const auto differs = [&](const Session& one) {
    return one.observer != observer || one.params.at("trial_hashes") != Value(content);
  };
  if (std::ranges::any_of(outdated, differs) && !columns.supersede) {
    refuse(
        "this recording, or much of it, was imported as {}'s, and would count twice; for a corrected ID or "
        "file, add --supersede",
        outdated.front().observer);
  }
  std::erase_if(others,
                [&](const Session& one) { return std::ranges::contains(outdated, one.id, &Session::id); });
  require_distinct_id(observer, ids_of_people(others), database.string());

  Session session{.id = "s" + hex(fresh_seed()),
                  .kind = std::string(kind::human),
                  .observer = observer,
                  .params = {{"imported_from", name},
                             {"trial_hashes", content},
                             {"onset", tidied(messages.onset)},
                             {"units_per_deg", per_deg.x}},
                  .job_hash = reading};
  session.set_ipd(columns.ipd_mm);
  Imported done{.sessions = 1, .trials = trials.size(), .superseded = outdated.size()};
  store.begin(session, study.assets(), Sitting::now());
  std::size_t unmeasured = 0;
  for (std::size_t number = 0; number < trials.size(); ++number) {
    if (!store_trial(std::move(trials[number]), number, measures, session.id, store)) ++unmeasured;
  }
  if (unmeasured > 0) {
    done.notes.push_back(count_of(unmeasured, "trial") +
                         " had no onset, or a blink, a saccade or no samples in the window");
  }
  if (!left_out.empty()) {
    done.notes.push_back("not stored, as facts about the whole session, unless --keep names them: " +
                         join(left_out, ", "));
  }
  store.finish(session.id);
  for (const Session& earlier : outdated) store.supersede(earlier.id, session.id);
  store.commit();
  if (recording.screen_px) {
    done.notes.push_back(fmt::format("a degree is taken as {:.4g} x {:.4g} px", per_deg.x, per_deg.y));
  }
  return done;
}

}  // namespace panum
