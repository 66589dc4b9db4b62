#pragma once

#include <set>

#include "sessions/analysis/dataset.hpp"
#include "sessions/analysis/fits.hpp"
#include "sessions/analysis/selection.hpp"

namespace panum {

/// One of a participant's sessions.
struct SessionData {
  std::filesystem::path file;
  Study study;
  Session session;
  /// How many of the participant's trials are its own. They follow those of the session before.
  std::size_t trials = 0;
};

/// One person, or one simulated stand-in, over all of their sessions.
struct Participant {
  std::vector<SessionData> data;

  std::vector<Session> sessions;
  std::vector<Sitting> sittings;
  Observations trials;
  std::vector<Trace> traces;
  std::map<std::string, Observations> excluded;
  Observations catches;
  std::size_t frames = 0, late_frames = 0;
  /// The right eye's time less the left's, over the frames that were on time.
  std::optional<Range> lag_ms;
  /// Opening checks and the operator's notes.
  std::vector<std::string> remarks;
  /// Those after which the operator went on regardless.
  std::set<std::string> failed_checks;
  Fits fits;

  [[nodiscard]] std::string label() const { return sessions.front().label(); }
  /// `trial` is one of `trials`.
  [[nodiscard]] const Session& session_of(const Observation& trial) const;
  void add(const std::filesystem::path& file, const Study& study, Dataset dataset);
};

/// The people in these files, or their unyoked observers if none has people. Adds a notice for whatever is
/// pooled that differs, and refuses experiments that cannot be analysed together.
std::vector<Participant> read_participants(const std::vector<std::filesystem::path>& files,
                                           const Selection& selection, std::vector<std::string>& notices);
/// What a reader should know before trusting these people's data as one set.
void add_pooling_notices(const std::vector<Participant>& people, std::vector<std::string>& notices);

}  // namespace panum
