#include <set>

#include "sessions/lab/rig_tools.hpp"
#include "stimuli/base/io/files.hpp"

namespace panum {

CalibrationReport report_calibration(const std::vector<std::filesystem::path>& readings, const Rig& rig) {
  Rig calibrated = rig;
  CalibrationReport report{{{"Eye", "Levels", "Outliers", "Black", "White", "Gamma", "Residual", "Columns"}},
                           "",
                           Page("Luminance calibration")};
  Panel curves{"Readings and fitted curves", "drive level", "luminance"};
  Panel errors{"Readings less the curve", "drive level", "% of the range"};
  std::set<std::string> notes;
  for (const Eye eye : both_eyes) {
    const std::filesystem::path& file = eye == left_eye ? readings.front() : readings.back();
    const Table table = read_table(read_file(file, Table::max_bytes), file.string());
    notes.insert(table.notes.begin(), table.notes.end());
    const Calibration& fit = calibrated.eyes[eye].calibration.emplace(table, eye, rig.eyes[eye].guns);
    const std::string name = fmt::format("{} eye", eye_name(eye));
    report.rows.push_back({std::string(eye_name(eye)), std::to_string(fit.readings().size()),
                           std::to_string(fit.outliers()), rounded(fit.black()), rounded(fit.white()),
                           rounded(fit.gamma()), fmt::format("{:.2f}%", 100 * fit.residual()),
                           fit.columns()});
    Series measured{name, Series::points, eye + 1, {}};
    Series error = measured;
    Series fitted{"", Series::line, eye + 1, {}};
    for (const Calibration::Reading& reading : fit.readings()) {
      measured.add(reading.level, reading.luminance);
      error.add(reading.level,
                100 * (reading.luminance - fit.luminance(reading.level)) / (fit.white() - fit.black()));
    }
    for (int level = 0; level <= 255; ++level) fitted.add(level / 255.0, fit.luminance(level / 255.0));
    curves.series.insert(curves.series.end(), {measured, fitted});
    errors.series.push_back(error);
  }
  const glm::dvec2 range = *calibrated.shared_luminance();
  if (range.x >= range.y) refuse("the two eyes' readings share no luminance; are they in the same unit?");
  report.summary = fmt::format(
      "Both eyes share {} to {}, in the photometer's unit. Luminances 0 and 1 in an experiment stand for "
      "these.",
      rounded(range.x), rounded(range.y));
  for (const std::string& note : notes) report.summary += "\nnote: " + note;
  report.page.finding(report.summary);
  report.page.table(report.rows);
  report.page.figure({"calibration",
                      "The curve passes through every reading that is not an outlier and keeps it rising. "
                      "The residual is the RMS error in predicting each level from its neighbours.",
                      2,
                      {curves, errors}});
  return report;
}

}  // namespace panum
