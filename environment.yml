# For clusters without root. It builds everything but the display; see docs/install.md.
name: panum
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  - catch2
  - cli11
  - eigen
  - fmt
  - freetype
  - fribidi
  - glm
  - gnuplot
  - harfbuzz
  - libboost-devel
  - libhwy
  - libpng
  - libutf8proc
  - libzip
  - matplotlib-base  # for its copy of DejaVu Sans
  - muparser
  - nlohmann_json
  - nlopt
  - pugixml
  - sqlitecpp
  - tbb-devel
  - tomlplusplus
  - utfcpp
  - xxhash
  - zlib
  - numpy
  - pandas
  - pytest
  - scipy
