cmake_minimum_required(VERSION 3.25)
project(perfref VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "The reference implementation of perf.data, and the suite that verifies it")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build" FORCE)
endif()
option(BUILD_TESTING "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(PERFREF_WERROR "Treat warnings in the source as errors" OFF)
set(PERFREF_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
include(GNUInstallDirs)
# Under share/, since a project with no compiled language does not search lib/ARCH/.
set(PERFREF_PACKAGE_DIR ${CMAKE_INSTALL_DATADIR}/cmake/perfref)

if(PERFREF_SANITIZE)
  add_compile_options(-fsanitize=${PERFREF_SANITIZE} -fno-sanitize-recover=all
    -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${PERFREF_SANITIZE})
endif()

# Each target compiles as one unit, several times as fast: most of a file's time goes to headers.
option(PERFREF_UNITY "Compile the files of each target together" ON)
set(CMAKE_UNITY_BUILD ${PERFREF_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

# clang reports that libstdc++ 12's own std::stable_sort calls a deprecated function.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

add_subdirectory(ref)

if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
  enable_testing()
  add_subdirectory(property)
  add_subdirectory(integration)
endif()

add_subdirectory(corpus)
add_subdirectory(fuzz)
add_subdirectory(ci/package)
