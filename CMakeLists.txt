cmake_minimum_required(VERSION 4.4)
project(Panum VERSION 0.2.0 DESCRIPTION "Experiments in binocular vision, for people and models" LANGUAGES C CXX)

option(PANUM_DISPLAY "Show trials to people (SDL2 and OpenGL). Turn off for cluster nodes." ON)
option(PANUM_MESHES "Sample distances from scanned meshes, if Assimp and Embree 3 or 4 are installed" OFF)
option(PANUM_PYTHON "Build the Python module (pybind11)" OFF)
option(PANUM_TESTS "Build the tests and benchmarks" OFF)
option(PANUM_FUZZ "Build the fuzzer (Clang)" OFF)
option(PANUM_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# No later MinGW cross compiler is packaged.
set(oldest_gcc 16)
if(WIN32 AND CMAKE_CROSSCOMPILING)
  set(oldest_gcc 15)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest_gcc)
  message(FATAL_ERROR "Panum needs GCC ${oldest_gcc} or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
                      "See docs/install.md.")
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
# The Python module is made of the same libraries as the program.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
# Without contraction every compiler and processor rounds alike, so stimuli are the same to the last bit.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-semantic-interposition
                    -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                    -Wno-missing-field-initializers "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/="
                    $<$<BOOL:${PANUM_WERROR}>:-Werror>)

# Each folder with code for one operating system keeps it in a subfolder of this name.
string(TOLOWER "${CMAKE_SYSTEM_NAME}" system)
if(WIN32)
  include(scripts/cmake/windows.cmake)
endif()

include(GNUInstallDirs)
include(scripts/cmake/dependencies.cmake)
include(scripts/cmake/embed.cmake)
find_path(UTF8_INCLUDE utf8.h PATH_SUFFIXES utf8cpp REQUIRED)
file(GLOB conda_fonts "$ENV{CONDA_PREFIX}/lib/python3*/site-packages/matplotlib/mpl-data/fonts/ttf")
find_file(PANUM_FONT DejaVuSans.ttf REQUIRED PATHS /usr/share/fonts ${conda_fonts}
          PATH_SUFFIXES truetype/dejavu dejavu-sans-fonts dejavu TTF)
include_directories(SYSTEM "${UTF8_INCLUDE}")

# panum_library(FOLDER [USES FOLDER...] [PUBLIC LIBRARY...] [PRIVATE LIBRARY...]) builds sessions/store, say, as
# Panum::sessions_store. A folder may use only those declared before it, so there can be no cycle.
function(panum_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PUBLIC;PRIVATE;SOURCES_IN")
  string(REPLACE "/" "_" name "${folder}")
  if(NOT arg_SOURCES_IN)
    set(arg_SOURCES_IN "${folder}")
  endif()
  list(TRANSFORM arg_SOURCES_IN APPEND "/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${arg_SOURCES_IN})
  add_library(panum_${name} STATIC ${sources})
  foreach(source IN LISTS sources)
    # Highway includes such a file once for each processor, so it must be compiled alone.
    file(STRINGS "${source}" for_each_target REGEX "foreach_target\\.h")
    if(for_each_target)
      set_source_files_properties("${source}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
  add_library(Panum::${name} ALIAS panum_${name})
  set_target_properties(panum_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(panum_${name} PUBLIC cxx_std_23)
  target_include_directories(panum_${name} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>"
                                                  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/panum>")
  foreach(used IN LISTS arg_USES)
    string(REPLACE "/" "_" used_name "${used}")
    if(NOT TARGET panum_${used_name})
      message(FATAL_ERROR "${folder} uses ${used}, which must be declared before it")
    endif()
    target_link_libraries(panum_${name} PUBLIC Panum::${used_name})
  endforeach()
  target_link_libraries(panum_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  set_property(GLOBAL APPEND PROPERTY PANUM_FOLDERS ${folder})
  # The tests hold each folder's includes to this.
  file(APPEND "${PROJECT_BINARY_DIR}/folders.txt" "${folder};${arg_USES}\n")
endfunction()
file(REMOVE "${PROJECT_BINARY_DIR}/folders.txt")

function(panum_embed_folder target name pattern)
  file(GLOB files CONFIGURE_DEPENDS "${pattern}")
  panum_embed(${target} ${name} ${files})
endfunction()

string(REGEX MATCH "x86_64|AMD64" is_x86 "${CMAKE_SYSTEM_PROCESSOR}")
panum_library(stimuli/base
  PUBLIC fmt::fmt glm::glm Eigen3::Eigen Boost::headers hwy::hwy TBB::tbb Threads::Threads nlohmann_json::nlohmann_json
  PRIVATE PkgConfig::libutf8proc PkgConfig::libxxhash PkgConfig::muparser PkgConfig::nlopt $<$<BOOL:${is_x86}>:quadmath>)
panum_library(stimuli/base/platform USES stimuli/base SOURCES_IN stimuli/base/platform stimuli/base/platform/${system})
if(WIN32)
  set_source_files_properties(stimuli/base/platform/windows/launch.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(panum_stimuli_base_platform PUBLIC mswsock winmm ws2_32 $<TARGET_NAME_IF_EXISTS:Boost::process>)
endif()
panum_library(stimuli/base/io USES stimuli/base/platform PUBLIC tomlplusplus::tomlplusplus
  PRIVATE PkgConfig::libexif PkgConfig::libturbojpeg PkgConfig::libutf8proc PkgConfig::libzip pugixml::pugixml PNG::PNG ZLIB::ZLIB)
panum_library(stimuli/scene USES stimuli/base/io)
panum_library(stimuli/raster USES stimuli/scene)
panum_library(stimuli/layers USES stimuli/raster
  PRIVATE Freetype::Freetype PkgConfig::fribidi PkgConfig::harfbuzz PkgConfig::libutf8proc PkgConfig::tinyobjloader)
panum_embed(panum_stimuli_layers fonts "${PANUM_FONT}")

panum_library(engine/rig USES stimuli/scene)
panum_embed_folder(panum_engine_rig rigs engine/rig/library/*.toml)
panum_library(engine/trial USES engine/rig stimuli/raster)
panum_library(engine/tasks USES engine/trial)
panum_library(engine/present USES engine/trial stimuli/layers)
panum_library(engine/devices USES engine/present)
find_package(LSL QUIET CONFIG)
if(LSL_FOUND)
  add_executable(panum-lsl engine/devices/program/panum_lsl.cpp)
  target_link_libraries(panum-lsl PRIVATE LSL::lsl Threads::Threads)
  set_target_properties(panum-lsl PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  # Apart from the Debian package, since Debian has no liblsl.
  install(TARGETS panum-lsl COMPONENT lsl)
endif()
if(PANUM_DISPLAY)
  panum_library(engine/display USES engine/present SOURCES_IN engine/display engine/display/${system}
    PRIVATE SDL2::SDL2 GLEW::GLEW OpenGL::GL)
  if(WIN32)
    target_link_libraries(panum_engine_display PRIVATE dwmapi)
  else()
    target_link_libraries(panum_engine_display PRIVATE X11::X11 PkgConfig::wayland-client PkgConfig::xpresent PkgConfig::xrandr)
    include(scripts/cmake/wayland.cmake)
    panum_wayland_protocol(panum_engine_display presentation-time client)
  endif()
  # The macros of Xlib and of Windows clash with ordinary words.
  file(GLOB system_sources "engine/display/${system}/*.cpp")
  set_source_files_properties(${system_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
else()
  panum_library(engine/display USES engine/present SOURCES_IN engine/display/absent)
endif()

panum_library(paradigms/experiment USES engine/tasks stimuli/layers)
panum_embed_folder(panum_paradigms_experiment experiments paradigms/library/*.toml)
panum_embed_folder(panum_paradigms_experiment materials paradigms/library/materials/*.*)
panum_embed_folder(panum_paradigms_experiment checks paradigms/library/opening_checks/*.toml)
panum_library(paradigms/procedures USES paradigms/experiment)
panum_library(paradigms/reader USES paradigms/procedures)
panum_library(paradigms/checks USES paradigms/procedures)

panum_library(models/api USES engine/tasks)
panum_library(models/filters USES models/api)
panum_library(models/read_out USES models/api)
# Every other folder of C++ there is a model. It may draw its own training stimuli.
file(GLOB model_sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" models/*/*.cpp)
list(TRANSFORM model_sources REPLACE "/[^/]*$" "" OUTPUT_VARIABLE models)
list(REMOVE_DUPLICATES models)
list(REMOVE_ITEM models models/api models/filters models/library models/read_out)
foreach(model IN LISTS models)
  panum_library(${model} USES models/filters stimuli/layers)
endforeach()
panum_library(models/library USES ${models})

# These hold the loops over pixels that the compiler vectorises.
foreach(folder IN ITEMS stimuli/layers stimuli/raster models/api models/filters ${models})
  string(REPLACE "/" "_" name "${folder}")
  target_compile_options(panum_${name} PRIVATE $<$<CONFIG:Release>:-O3>)
endforeach()
# ASan still checks every access in these. Three more checks on each would make the tests take hours.
set_source_files_properties(stimuli/raster/tile.cpp models/v1/gabor_kernels.cpp models/beast/network.cpp
  models/beast/normals.cpp models/filters/plane.cpp models/stereo/match_kernel.cpp PROPERTIES
  COMPILE_OPTIONS "$<$<CONFIG:Sanitize>:-O2;-fno-sanitize=null,alignment,pointer-overflow>")

panum_library(sessions/statistics USES stimuli/base/platform)
panum_library(sessions/core USES paradigms/checks paradigms/reader sessions/statistics)
set_source_files_properties(sessions/core/recorder.cpp PROPERTIES COMPILE_DEFINITIONS PANUM_VERSION="${PROJECT_VERSION}")
panum_library(sessions/store USES sessions/core PUBLIC SQLiteCpp PkgConfig::sqlite3)
panum_library(sessions/simulate USES sessions/store models/library models/read_out)
panum_library(sessions/exchange USES sessions/store engine/devices models/library)
panum_embed_folder(panum_sessions_exchange loaders sessions/exchange/loaders/*.*)
panum_library(sessions/render USES sessions/exchange)
panum_library(sessions/analysis USES sessions/simulate sessions/exchange)
panum_library(sessions/report USES sessions/analysis)
panum_library(sessions/lab USES sessions/report engine/display)
panum_library(sessions/sweep USES sessions/report)
panum_library(sessions/benchmark USES sessions/report)
panum_embed_folder(panum_sessions_benchmark studies sessions/benchmark/studies/*/*.*)
if(PANUM_MESHES)
  panum_library(sessions/showcase USES sessions/benchmark sessions/lab sessions/sweep PRIVATE assimp::assimp embree
                SOURCES_IN sessions/showcase sessions/showcase/meshes)
  string(REGEX MATCH "^[0-9]+" embree_major "${embree_VERSION}")
  set_source_files_properties(sessions/showcase/meshes/meshes.cpp PROPERTIES
                              COMPILE_DEFINITIONS PANUM_EMBREE_VERSION=${embree_major})
else()
  panum_library(sessions/showcase USES sessions/benchmark sessions/lab sessions/sweep
                SOURCES_IN sessions/showcase sessions/showcase/meshes/absent)
endif()
panum_library(sessions/app USES sessions/showcase)
panum_embed_folder(panum_sessions_app pages sessions/app/pages/*.*)
# Asio is slow to compile, and only this file has it. Debian 12's Beast uses what C++23 deprecates.
set_source_files_properties(sessions/app/http.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_OPTIONS "-O1;-Wno-deprecated-declarations")
find_package(CLI11 REQUIRED CONFIG)
panum_library(sessions/cli USES sessions/app sessions/render PRIVATE $<BUILD_INTERFACE:CLI11::CLI11>)

# All of them, for a lab's own program.
add_library(panum_sessions INTERFACE)
add_library(Panum::sessions ALIAS panum_sessions)
set_target_properties(panum_sessions PROPERTIES EXPORT_NAME sessions)
target_link_libraries(panum_sessions INTERFACE Panum::sessions_cli)

add_executable(panum sessions/cli/program/main.cpp ${manifest})
target_link_libraries(panum PRIVATE Panum::sessions)

if(PANUM_PYTHON)
  include(scripts/cmake/python.cmake)
endif()
if(PANUM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PANUM_FUZZ)
  add_executable(panum_fuzz tests/fuzz/readers.cpp)
  target_link_libraries(panum_fuzz PRIVATE Panum::sessions_app -fsanitize=fuzzer)
endif()
if(WIN32)
  include(scripts/cmake/zip.cmake)
else()
  include(scripts/cmake/install.cmake)
endif()
