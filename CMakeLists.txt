cmake_minimum_required(VERSION 4.4)
project(perfref VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "The reference implementation of perf.data, and the suite that verifies it")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build" FORCE)
endif()
option(BUILD_TESTING "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(PERFREF_WERROR "Treat warnings in the source as errors" OFF)
set(PERFREF_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(oldest_GNU 16)
set(oldest_Clang 22)
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_CXX_COMPILER_ID}}")
  message(FATAL_ERROR "perfref needs GCC ${oldest_GNU} or clang ${oldest_Clang}, and "
    "${CMAKE_CXX_COMPILER} is version ${CMAKE_CXX_COMPILER_VERSION}.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # There are none, and a scan costs time and one more tool.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
include(GNUInstallDirs)
# Under share/, since a project with no compiled language does not search lib/ARCH/.
set(PERFREF_PACKAGE_DIR ${CMAKE_INSTALL_DATADIR}/cmake/perfref)

if(PERFREF_SANITIZE)
  add_compile_options(-fsanitize=${PERFREF_SANITIZE} -fno-sanitize-recover=all
    -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${PERFREF_SANITIZE})
else()
  # The programs then start sooner, and run where the system's C++ library is older.
  add_link_options(-static-libstdc++ -static-libgcc)
endif()

# Each target compiles as one unit, several times as fast: most of a file's time goes to headers.
option(PERFREF_UNITY "Compile the files of each target together" ON)
set(CMAKE_UNITY_BUILD ${PERFREF_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

add_subdirectory(ref)

if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
  enable_testing()
  add_subdirectory(property)
  add_subdirectory(integration)
endif()

add_subdirectory(corpus)
add_subdirectory(fuzz)
add_subdirectory(ci/package)
