#include "engine/trial/responder.hpp"

namespace panum {

TaskType none_task() {
  return {.name = "none",
          .summary = "No question: the observer only looks, as with an eye tracker.",
          .responder = make_responder<Responder>};
}

}  // namespace panum
