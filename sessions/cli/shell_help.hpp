#pragma once

#include <string>
#include <vector>

#include "models/api/registry.hpp"

namespace panum {

struct CommandHelp {
  /// Such as "sweep run"; empty for the program itself.
  std::string path;
  std::string about;
  std::vector<std::string> subcommands;
  /// Names, and what each does. An option's name starts with "--".
  std::vector<std::pair<std::string, std::string>> arguments;
};

std::string manual_page(const std::vector<CommandHelp>& commands);
std::string bash_completion(const std::vector<CommandHelp>& commands, const Registry& registry);

}  // namespace panum
