#pragma once

#include "engine/present/screen.hpp"
#include "engine/trial/renderer.hpp"

namespace panum {

enum class Timing {
  verified,    // the monitor paces the frames, and a late one spoils the trial
  unverified,  // the clock paces them, and late ones are only logged
};

/// Shows one trial to a person and takes the answer. Pictures are drawn and loaded first; from the first flip
/// to the end of the last phase, this thread neither draws, allocates nor writes.
Outcome present(const Renderer& renderer, const Task& task, Screen& screen, Timing timing,
                Controls& controls);

}  // namespace panum
