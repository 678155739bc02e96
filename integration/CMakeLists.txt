find_package(GTest REQUIRED)
include(GoogleTest)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
  $<$<BOOL:${PERFREF_WERROR}>:-Werror>)

add_executable(perfref-bench EXCLUDE_FROM_ALL bench/closing.cc bench/main.cc bench/shapes.cc)
target_link_libraries(perfref-bench PRIVATE perfref::record)

file(GLOB tests CONFIGURE_DEPENDS *_test.cc)
add_executable(integration-tests recording.cc support.cc ${tests})
target_compile_definitions(integration-tests PRIVATE
  PERFREF_PROGRAM="$<TARGET_FILE:perfref>" PERFREF_WORKLOAD="$<TARGET_FILE:perfref-workload>"
  PERFREF_FUZZ="$<TARGET_FILE:perfref-fuzz>" PERFREF_SOURCE="${PROJECT_SOURCE_DIR}")
if(PERFREF_SANITIZE)
  target_compile_definitions(integration-tests PRIVATE PERFREF_SANITIZED)
endif()
target_include_directories(integration-tests PRIVATE ${PROJECT_SOURCE_DIR}/corpus/conform/workload)
# These tests take longer to optimize than to run.
target_compile_options(integration-tests PRIVATE -O0)
target_link_libraries(integration-tests PRIVATE perfref_generator perfref_harness
  perfref::record perfref::rewrite perfref_vectors GTest::gmock GTest::gtest_main)
add_dependencies(integration-tests perfref perfref-fuzz perfref-workload)
gtest_discover_tests(integration-tests DISCOVERY_MODE PRE_TEST TEST_FILTER "-Hardware.*"
  PROPERTIES LABELS integration)
gtest_discover_tests(integration-tests DISCOVERY_MODE PRE_TEST TEST_FILTER "Hardware.*"
  PROPERTIES LABELS hardware RUN_SERIAL ON)

# These use an installation, as a new user would. Other builds need flags that the guides lack.
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT PERFREF_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  file(GLOB guides CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/guides/*.md)
  foreach(guide IN LISTS guides)
    cmake_path(GET guide STEM name)
    add_test(NAME installed.${name}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/follow-guide ${guide} ${PROJECT_BINARY_DIR})
  endforeach()
  add_test(NAME installed.extras
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed-extras ${PROJECT_BINARY_DIR})
endif()

# The guide builds them as its users do. This is for the linters.
add_library(library_example OBJECT EXCLUDE_FROM_ALL ../docs/examples/library/busiest.cc)
add_library(writing_example OBJECT EXCLUDE_FROM_ALL ../docs/examples/library/tiny.cc)
target_link_libraries(writing_example PRIVATE perfref::perfref)
target_link_libraries(library_example PRIVATE perfref::perfref)
