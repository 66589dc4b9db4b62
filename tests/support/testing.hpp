#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include "sessions/analysis/dataset.hpp"
#include "stimuli/base/json.hpp"

namespace panum::testing {

/// The tolerance is absolute.
void check_near(double actual, double expected, double tolerance, int line);
#define CHECK_NEAR(actual, expected, tolerance) \
  ::panum::testing::check_near(actual, expected, tolerance, __LINE__)

/// The message of the InputError that `work` throws; empty if it throws none.
std::string refusal(const std::function<void()>& work);
#define CHECK_REFUSED(expression, words)                                                        \
  {                                                                                             \
    const std::string message = ::panum::testing::refusal([&] { std::ignore = (expression); }); \
    INFO(message);                                                                              \
    CHECK(message.find(words) != std::string::npos);                                            \
  }

Study study_of(const std::string& experiment, const std::vector<std::string>& overrides = {},
               const std::string& rig = "");
/// On the reference rig, at 28 px/deg.
StereoImage draw(const std::vector<Layer>& layers, double background = 0.5, Seed seed = 1, int frame = 0);

std::vector<Dataset> run_models(const Study& study, const std::vector<std::string>& models,
                                const SimulationOptions& options = {});
/// The mean of a column over the trials that have these values.
double mean_of(const Dataset& dataset, const std::string& column, const Values& where = {});

/// Writes a file into a folder that lasts as long as the tests, and returns its path.
std::filesystem::path scratch_file(const std::string& name, std::string_view bytes);

/// A file of the folder that PANUM_REFERENCE_DATA names. Without that, it says that the file was skipped.
std::optional<std::string> reference_file(const std::string& name);

/// A file of tests/fixtures/cases.
std::string case_file(const std::string& name);
/// The cases in a file of tests/fixtures/cases, and then those in any of the reference files that are there.
Json cases_in(const std::string& name, const std::vector<std::string>& references = {});

}  // namespace panum::testing
