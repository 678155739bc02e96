include(${CMAKE_CURRENT_LIST_DIR}/perfref-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/perfref-conformance.cmake)
