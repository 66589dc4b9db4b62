#pragma once

#include "sessions/exchange/pictures.hpp"
#include "sessions/lab/console.hpp"

namespace panum {

/// Plays one trial over and over in an ordinary window, until that is closed. Keys choose the trial and the
/// frame. The experiment is read again whenever its file is saved. Of `first`, only the trial and `anaglyph`
/// count.
void show_trials(const StudyRequest& study, Seed seed, const PreviewRequest& first, const Tell& tell);

}  // namespace panum
