#include "engine/rig/apparatus.hpp"

namespace panum {

const Apparatus& reference_apparatus() {
  static const Apparatus apparatus = [] {
    const EmbeddedFile& file = find_named(embedded_rigs(), default_rig, "rig");
    return Apparatus(parse_rig(*Asset::make(fmt::format("{}.toml", file.name), std::string(file.bytes)), {}),
                     default_ipd_mm);
  }();
  return apparatus;
}

}  // namespace panum
