#include "sessions/cli/command_line.hpp"

int main(int argc, char** argv) { return panum::run_command_line(argc, argv, panum::standard_models()); }
