#pragma once

#include <functional>

#include "engine/present/frame_timing.hpp"
#include "engine/trial/renderer.hpp"

namespace panum {

/// Called in the frame loop as soon as a frame has been shown, so it must neither wait, allocate nor write.
using FlipListener = std::function<void(const FrameRecord& frame, bool begins_phase)>;

/// Kinds of event. The first marks a phase that late frames lengthened, whether or not that spoilt the trial.
inline constexpr const char* late_frames_event = "late_frames";
inline constexpr const char* untimed_frames_event = "untimed_frames";

/// Shows one trial to a person and takes the answer. Pictures are drawn and loaded first; from the first flip
/// to the end of the last phase, this thread neither draws, allocates nor writes.
Outcome present(const Renderer& renderer, const Task& task, Screen& screen, Timing timing, Controls& controls,
                const std::vector<FlipListener>& listeners = {});

}  // namespace panum
