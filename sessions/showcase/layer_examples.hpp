// Each layer type's own example, drawn and timed.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace panum {

/// Writes NAME.png for each layer type, with the left eye's image on the left.
void write_layer_pictures(const std::filesystem::path& folder, bool overwrite);

/// The median time to draw a changing stereo frame this wide at 60 px/deg, by layer type. The first, "fill",
/// is the time to write one value to every pixel of two such images.
std::vector<std::pair<std::string, double>> time_layers_ms(double width_deg);

}  // namespace panum
