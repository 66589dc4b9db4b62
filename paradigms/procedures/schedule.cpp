#include "paradigms/procedures/schedule.hpp"
#include "stimuli/base/count_up.hpp"

#include <numeric>

namespace panum {
namespace {

std::vector<std::vector<std::size_t>> ordered_groups(const Experiment& experiment, const Ordering& ordering) {
  if (experiment.block_by.empty()) return {count_up(experiment.conditions.size())};
  std::map<std::vector<Value>, std::size_t> group_of;
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t condition = 0; condition < experiment.conditions.size(); ++condition) {
    const Values values = experiment.conditions.at(condition);
    std::vector<Value> shared;
    shared.reserve(experiment.block_by.size());
    for (const std::string& name : experiment.block_by) shared.push_back(values.at(name));
    const auto [entry, is_new] = group_of.emplace(std::move(shared), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(condition);
  }
  const std::string& rule = experiment.settings.text("block_order");
  std::vector<std::size_t> order =
      rule == "latin" ? latin_order(groups.size(), ordering.latin_row) : count_up(groups.size());
  if (rule == "shuffled") Rng(ordering.seed, "groups").shuffle(order);
  std::vector<std::vector<std::size_t>> ordered;
  ordered.reserve(order.size());
  for (const std::size_t group : order) ordered.push_back(std::move(groups[group]));
  return ordered;
}

}  // namespace

std::vector<std::size_t> latin_order(std::size_t size, std::size_t row) {
  std::vector<std::size_t> order(size);
  for (std::size_t i = 0; i < size; ++i) {
    order[i] = (row % size + (i % 2 == 1 ? (i + 1) / 2 : size - i / 2)) % size;
  }
  if (size % 2 == 1 && row / size % 2 == 1) std::ranges::reverse(order);
  return order;
}

Seed variant_of(const Experiment& experiment, std::size_t condition, const Ordering& ordering) {
  const Seed of_session = derive_seed(ordering.draw_seed.value_or(ordering.seed), "draws");
  return experiment.conditions.copy_of(condition) + (experiment.has_own_draws() ? of_session : 0);
}

Schedule::Schedule(const Experiment& experiment, const Ordering& ordering)
    : experiment_(experiment),
      ordering_(ordering),
      groups_(ordered_groups(experiment, ordering)),
      procedure_(experiment.procedure->clone()) {
  queue_practice();
}

void Schedule::push(std::size_t condition, std::size_t repetition, Role role) {
  queue_.push_back({slots_++, block_, condition, repetition, role});
}

void Schedule::queue_practice() {
  std::vector<std::size_t> conditions = groups_.front();
  for (std::size_t i = 0; i < experiment_.practice.count; ++i) {
    if (i % conditions.size() == 0) Rng(ordering_.seed, "practice", i).shuffle(conditions);
    push(conditions[i % conditions.size()], i / conditions.size(), Role::practice);
  }
}

void Schedule::queue_block() {
  for (; group_ < groups_.size() * experiment_.count("passes"); ++group_, round_ = 0) {
    std::vector<std::size_t> conditions = procedure_->next_block(groups_[group_ % groups_.size()], round_);
    if (conditions.empty()) continue;
    Rng(ordering_.seed, "block", ++block_).shuffle(conditions);
    for (const std::size_t condition : conditions) {
      // One catch trial falls at random within each run of ordinary ones.
      if (const std::size_t run = experiment_.catches.count - 1; experiment_.catches.count > 0) {
        if (main_trials_ % run == Rng(ordering_.seed, "catch", main_trials_ / run).below(run)) {
          push(condition, main_trials_ / run, Role::catch_trial);
        }
      }
      push(condition, round_, Role::main);
      ++main_trials_;
    }
    ++round_;
    return;
  }
}

std::optional<Trial> Schedule::next_trial() {
  if (queue_.empty()) queue_block();
  if (queue_.empty()) return std::nullopt;
  const Slot& slot = queue_.front();
  TrialChoice choice{.condition = experiment_.conditions.at(slot.condition),
                     .stream = status_of(slot.role),
                     .repetition = slot.repetition,
                     .previous = &previous_,
                     .variant = variant_of(experiment_, slot.condition, ordering_),
                     .number = slot.number + 1,
                     .since_break = since_break_};
  if (slot.role == Role::practice) choice.overrides = experiment_.practice.values;
  if (slot.role == Role::catch_trial) choice.overrides = experiment_.catches.values;
  choice.overrides.merge(procedure_->levels(slot.condition));
  Trial trial = resolve(experiment_, choice);
  asked_ = trial.answer_key;
  return trial;
}

std::optional<ScheduledTrial> Schedule::next() {
  std::optional<Trial> trial = next_trial();
  if (!trial) return std::nullopt;
  const Slot& slot = queue_.front();
  TrialRecord record = record_of(*trial, *experiment_.assets);
  return ScheduledTrial{.slot = slot.number,
                        .block = slot.block,
                        .condition = slot.condition,
                        .role = slot.role,
                        .trial = std::move(*trial),
                        .record = std::move(record)};
}

// An aborted trial may have been cut short in its adaptation, so the next must give as much.
void Schedule::count_trial(const Slot& shown, Fate fate) {
  if (fate != Fate::aborted) ++since_break_;
  first_unshown_slot_ = std::max(first_unshown_slot_, shown.number + 1);
  const bool moves_on = queue_.empty() || queue_.front().number == first_unshown_slot_;
  if (moves_on && experiment_.has_break_before(first_unshown_slot_)) since_break_ = 1;
}

void Schedule::record(const Outcome& outcome) {
  Slot slot = queue_.front();
  queue_.pop_front();
  const bool was_not_seen_as_meant = outcome.fate == Fate::bad_timing || outcome.fate == Fate::voided;
  if (was_not_seen_as_meant && slot.role != Role::practice && slot.retries < ordering_.max_retries) {
    ++slot.retries;
    queue_.push_back(slot);
  }
  if (outcome.fate == Fate::aborted) queue_.push_back(slot);
  count_trial(slot, outcome.fate);
  if (slot.role == Role::main) {
    procedure_->record(as_shown(slot.condition, asked_, experiment_.success, outcome));
  }
  previous_ = std::move(asked_.factors);
}

ShownTrial as_shown(std::size_t condition, const AnswerKey& key, const std::optional<std::string>& success,
                    const Outcome& outcome) {
  ShownTrial trial{.condition = condition, .factors = key.factors, .outcome = outcome};
  const std::optional<std::string>& wanted = success ? success : key.answer;
  if (outcome.fate == Fate::ok && wanted) trial.is_success = outcome.response.option() == wanted;
  return trial;
}

}  // namespace panum
