// Where the trial loop puts its results: a database, or memory for an analysis.
#pragma once

#include <map>

#include "paradigms/procedures/schedule.hpp"

namespace panum {

/// Of the database. Raise it with any change to the schema, add a migration, and keep a file of the old
/// version in tests/fixtures.
inline constexpr int format_version = 2;

namespace kind {
inline constexpr std::string_view human = "human", model = "model", oracle = "oracle";
}

/// By role: "design", "experiment", "rig", "overrides", "format", "weights", an import's "rows", and
/// "experiment/NAME" or "rig/NAME" for the files that those two name.
using SessionAssets = std::map<std::string, AssetPointer>;

struct Session {
  std::string id, kind;
  /// The participant's ID or the model, as typed.
  std::string observer;
  Values params;
  double ipd_mm = 0;
  Seed order_seed = 0, noise_seed = 0;
  std::optional<std::string> yoked_to, job_hash;
  /// Whatever else is known of the observer, by name.
  Values facts;

  /// The participant's record is kept among the facts.
  [[nodiscard]] Values participant_values() const;
  void add_participant_values(const Values& values);

  [[nodiscard]] bool is_human() const { return kind == kind::human; }
  [[nodiscard]] bool is_imported() const { return params.contains("imported_from"); }
  /// Its own, unless it was imported from the export of another.
  [[nodiscard]] std::string original_id() const {
    return params.contains("exported_as") ? to_text(params.at("exported_as")) : id;
  }
  /// An import may not have been told it. Models then take the usual one.
  void set_ipd(std::optional<double> given_mm);
  [[nodiscard]] std::optional<double> known_ipd_mm() const;
  /// For reports, which must never let a simulation pass for a person.
  [[nodiscard]] std::string label() const {
    return is_human() ? observer : observer + (kind == kind::oracle ? " (simulated oracle)" : " (simulated)");
  }
};

/// One start or resume.
struct Sitting {
  std::string started_utc, build;
  std::optional<std::string> gl_renderer;
  std::optional<double> measured_hz;
  std::optional<std::string> clock_source;
  std::string overrides;
  /// Whatever else is known of it, by name.
  Values facts;

  [[nodiscard]] std::string fact_or(std::string_view name, const std::string& otherwise) const {
    const auto found = facts.find(name);
    return found == facts.end() ? otherwise : to_text(found->second);
  }
  static Sitting now();
};

inline constexpr std::string_view unverified_timing = "unverified-timing";
std::string version();

class Recorder {
 public:
  virtual ~Recorder() = default;
  /// Starts or continues a session, and returns how many attempts it has had. Nothing if it is already
  /// finished.
  virtual std::optional<std::size_t> begin(const Session& session, const SessionAssets& assets,
                                           const Sitting& sitting) = 0;
  /// `seq` counts attempts from 1.
  virtual void attempt(const std::string& session, std::size_t seq, const ScheduledTrial& scheduled) = 0;
  virtual void outcome(const std::string& session, std::size_t seq, const ScheduledTrial& scheduled,
                       const Outcome& outcome) = 0;
  virtual void finish(const std::string& session) = 0;
  virtual void commit() {}
};

}  // namespace panum
