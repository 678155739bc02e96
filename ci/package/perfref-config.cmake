include(${CMAKE_CURRENT_LIST_DIR}/perfref-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/perfref-conformance.cmake)

# A project that only runs the suite needs none of what the library does.
set(perfref_library_FOUND FALSE)
if(CMAKE_CXX_COMPILER_LOADED)
  find_package(Threads QUIET)
  find_package(PkgConfig QUIET)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(zstd QUIET IMPORTED_TARGET libzstd)
    pkg_check_modules(elf QUIET IMPORTED_TARGET libelf)
  endif()
  if(Threads_FOUND AND zstd_FOUND AND elf_FOUND)
    include(${CMAKE_CURRENT_LIST_DIR}/perfref-library-targets.cmake)
    set(perfref_library_FOUND TRUE)
  endif()
endif()

if(perfref_FIND_REQUIRED_library AND NOT perfref_library_FOUND)
  set(perfref_FOUND FALSE)
  set(perfref_NOT_FOUND_MESSAGE "The library needs the language CXX, pkg-config, and the \
development files of zstd and libelf.")
endif()
