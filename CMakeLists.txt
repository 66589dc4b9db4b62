cmake_minimum_required(VERSION 3.22)
project(Panum VERSION 0.2.0 DESCRIPTION "Experiments in binocular vision, for people and models" LANGUAGES C CXX)

option(PANUM_DISPLAY "Show trials to people (SDL2 and OpenGL). Turn off for cluster nodes." ON)
option(PANUM_MESHES "Sample distances from scanned meshes, if Assimp and Embree 3 or 4 are installed" OFF)
option(PANUM_TESTS "Build the tests and benchmarks" OFF)
option(PANUM_FUZZ "Build the fuzzer (Clang)" OFF)
option(PANUM_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
# Without contraction every compiler and processor rounds alike, so stimuli are the same to the last bit.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                    -Wno-missing-field-initializers "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/="
                    $<$<BOOL:${PANUM_WERROR}>:-Werror>)

include(GNUInstallDirs)
include(scripts/cmake/dependencies.cmake)
include(scripts/cmake/embed.cmake)
find_path(UTF8_INCLUDE utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
file(GLOB conda_fonts "$ENV{CONDA_PREFIX}/lib/python3*/site-packages/matplotlib/mpl-data/fonts/ttf")
find_file(PANUM_FONT DejaVuSans.ttf REQUIRED PATHS /usr/share/fonts ${conda_fonts}
          PATH_SUFFIXES truetype/dejavu dejavu-sans-fonts dejavu TTF)
include_directories(SYSTEM "${UTF8_INCLUDE}")

# panum_library(NAME FOLDER...) builds every source file in the folders as Panum::NAME.
function(panum_library name)
  list(TRANSFORM ARGN APPEND "/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(panum_${name} STATIC ${sources})
  add_library(Panum::${name} ALIAS panum_${name})
  set_property(GLOBAL APPEND PROPERTY PANUM_LIBRARIES panum_${name})
  set_target_properties(panum_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(panum_${name} PUBLIC cxx_std_20)
  target_include_directories(panum_${name} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>"
                                                  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/panum>")
endfunction()

function(panum_embed_folder target name pattern)
  file(GLOB files CONFIGURE_DEPENDS "${pattern}")
  panum_embed(${target} ${name} ${files})
endfunction()

# One library, until each folder's includes allow it one of its own.
file(GLOB folders LIST_DIRECTORIES true RELATIVE "${PROJECT_SOURCE_DIR}" stimuli/* engine/* models/* paradigms/* sessions/*)
list(REMOVE_ITEM folders sessions/cli engine/display)
panum_library(sessions ${folders} stimuli/base/io stimuli/base/platform)
target_link_libraries(panum_sessions
  PUBLIC fmt::fmt glm::glm Eigen3::Eigen Boost::headers hwy::hwy TBB::tbb Threads::Threads
         nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus SQLiteCpp PkgConfig::sqlite3
  PRIVATE PkgConfig::libutf8proc PkgConfig::libxxhash PkgConfig::libzip PkgConfig::muparser pugixml::pugixml
          PNG::PNG ZLIB::ZLIB Freetype::Freetype PkgConfig::fribidi PkgConfig::harfbuzz PkgConfig::nlopt)
target_compile_definitions(panum_sessions PRIVATE PANUM_VERSION="${PROJECT_VERSION}")
panum_embed(panum_sessions fonts "${PANUM_FONT}")
panum_embed_folder(panum_sessions rigs engine/rig/library/*.toml)
panum_embed_folder(panum_sessions experiments paradigms/library/*.toml)
panum_embed_folder(panum_sessions checks paradigms/library/opening_checks/*.toml)
panum_embed_folder(panum_sessions loaders sessions/exchange/loaders/*.*)
file(GLOB display_sources engine/display/*.cpp)
target_sources(panum_sessions PRIVATE ${display_sources} sessions/showcase/meshes/absent/no_meshes.cpp)
target_link_libraries(panum_sessions PRIVATE SDL2::SDL2 GLEW::GLEW OpenGL::GL X11::X11)

find_package(CLI11 REQUIRED CONFIG)
file(GLOB command_line CONFIGURE_DEPENDS sessions/cli/*.cpp)
add_executable(panum ${command_line})
target_link_libraries(panum PRIVATE Panum::sessions CLI11::CLI11)

if(PANUM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PANUM_FUZZ)
  add_executable(panum_fuzz tests/fuzz/readers.cpp sessions/exchange/recordings.cpp sessions/exchange/eyelink.cpp
                            sessions/exchange/pupil_labs.cpp)
  target_link_libraries(panum_fuzz PRIVATE Panum::models Panum::paradigms -fsanitize=fuzzer)
endif()
include(scripts/cmake/install.cmake)
