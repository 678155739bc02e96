find_package(fmt 9 REQUIRED)
find_package(GTest REQUIRED)
include(GoogleTest)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
  $<$<BOOL:${PERFREF_WERROR}>:-Werror>)

add_executable(perfref-close-bench close_bench.cc)
target_link_libraries(perfref-close-bench PRIVATE perfref::record)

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
target_link_libraries(integration-tests PRIVATE perfref_generator
  perfref::record perfref::rewrite perfref_vectors GTest::gmock GTest::gtest_main)
add_dependencies(integration-tests perfref perfref-fuzz perfref-workload)
gtest_discover_tests(integration-tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS integration)
