// The one rule for commands that come from outside Panum: a command runs only if this user typed it, or has
// agreed to it on this computer. An agreement holds in one folder, because `python3 model.py` is another
// program in a colleague's.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "stimuli/base/platform/process.hpp"

namespace panum {

/// What the program knows of its user. Until it is set, nothing is typed and nobody can be asked.
struct User {
  /// Arguments that may hold a command, such as the values of --model and --set.
  std::vector<std::string> typed;
  /// Puts a question with a yes or no answer. Empty if there is no terminal.
  std::function<bool(const std::string& question)> ask;
};
void set_user(User user);

/// Returns the command, ready to start in `folder` or else the current one, or refuses. `purpose` completes
/// "... to run as". A command that was agreed for a `session` may start again for that session from any
/// folder, and then runs where it ran before. Any thread may call this.
Launch agreed_launch(const std::string& command, const std::string& purpose, const std::string& session = {},
                     const std::filesystem::path& folder = {});

/// The same for a script, which another program will run.
void require_agreed(const std::string& script, const std::string& purpose);

/// Remembers that this user agrees to a command in the current folder.
void agree_to(const std::string& command);

}  // namespace panum
