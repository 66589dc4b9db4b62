pkg_check_modules(wayland-protocols REQUIRED QUIET wayland-protocols)
pkg_get_variable(wayland_protocols wayland-protocols pkgdatadir)
find_program(WAYLAND_SCANNER wayland-scanner REQUIRED)

# panum_wayland_protocol(TARGET NAME SIDE) gives a target <NAME-SIDE.h>, where SIDE is client or server.
function(panum_wayland_protocol target name side)
  set(xml "${wayland_protocols}/stable/${name}/${name}.xml")
  set(folder "${PROJECT_BINARY_DIR}/protocols")
  set(stem "${folder}/${name}-${side}")
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(OUTPUT "${stem}.h" "${stem}.c" DEPENDS "${xml}"
                     COMMAND "${WAYLAND_SCANNER}" ${side}-header "${xml}" "${stem}.h"
                     COMMAND "${WAYLAND_SCANNER}" private-code "${xml}" "${stem}.c")
  target_sources(${target} PRIVATE "${stem}.h" "${stem}.c")
  target_include_directories(${target} SYSTEM PRIVATE "${folder}")
endfunction()
