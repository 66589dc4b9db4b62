# find_package(Panum) gives Panum::sessions, and the libraries under it such as Panum::models_api.
include("${CMAKE_CURRENT_LIST_DIR}/options.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/PanumTargets.cmake")
