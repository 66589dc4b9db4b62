#include "tests/support/testing.hpp"

#include <cstdlib>

#include "stimuli/base/io/files.hpp"
#include "stimuli/base/statistics.hpp"

namespace panum::testing {

void check_near(double actual, double expected, double tolerance, int line) {
  INFO(fmt::format("line {}: {} should be {} +- {}", line, actual, expected, tolerance));
  CHECK(std::abs(actual - expected) <= tolerance);
}

std::string refusal(const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

Study study_of(const std::string& experiment, const std::vector<std::string>& overrides,
               const std::string& rig) {
  return {{Asset::make("test.toml", experiment)},
          overrides,
          rig.empty() ? shipped_rig(default_rig) : Source{Asset::make("rig.toml", rig)},
          default_ipd_mm};
}

StereoImage draw(const std::vector<Layer>& layers, double background, Seed seed, int frame) {
  StereoImage images;
  Renderer({background, seed, {{"test", 1000, "", layers}}}, reference_apparatus()).draw({0, frame}, images);
  return images;
}

std::vector<Dataset> run_models(const Study& study, const std::vector<std::string>& models,
                                const SimulationOptions& options) {
  return simulate_in_memory(plan_simulation(study, make_simulants(parse_models(models), study, {}), options));
}

double mean_of(const Dataset& dataset, const std::string& column, const Values& where) {
  const std::vector<double> values = column_where(dataset.trials, column, where);
  REQUIRE(!values.empty());
  return mean(values);
}

std::filesystem::path scratch_file(const std::string& name, std::string_view bytes) {
  static const ScratchFolder folder;
  static int files = 0;
  std::filesystem::path path = folder.path() / std::to_string(++files) / name;
  write_file(path, bytes);
  return path;
}

std::optional<std::string> reference_file(const std::string& name) {
  const char* folder = std::getenv("PANUM_REFERENCE_DATA");
  if (folder != nullptr) return read_file(std::filesystem::path(folder) / name, 100 * megabyte);
  WARN("skipped " << name << ": PANUM_REFERENCE_DATA is not set");
  return std::nullopt;
}

std::string case_file(const std::string& name) {
  return read_file(std::filesystem::path(PANUM_FIXTURES) / "cases" / name, megabyte);
}

Json cases_in(const std::string& name, const std::vector<std::string>& references) {
  Json cases = Json::parse(case_file(name)).at("cases");
  REQUIRE(!cases.empty());
  for (const std::string& reference : references) {
    if (const auto text = reference_file(reference)) {
      const Json more = Json::parse(*text).at("cases");
      cases.insert(cases.end(), more.begin(), more.end());
    }
  }
  return cases;
}

}  // namespace panum::testing
