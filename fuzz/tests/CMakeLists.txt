find_package(GTest REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
add_custom_target(fuzz-programs ALL DEPENDS perfref-replay fuzzers)

# Replaying leaves the seeds in a folder, where the burst starts from them.
get_property(targets GLOBAL PROPERTY PERFREF_FUZZ_TARGETS)
foreach(target ${targets})
  set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds/${target})
  add_test(NAME fuzz.replay.${target}
    COMMAND perfref-replay ${target} ${seeds} ${PROJECT_SOURCE_DIR}/corpus/finds/${target})
  set_tests_properties(fuzz.replay.${target} PROPERTIES LABELS fuzz FIXTURES_SETUP seeds.${target})
  if(PERFREF_FUZZ_ENGINE)
    set(program ${PROJECT_BINARY_DIR}/fuzzers/perfref_${target})
    add_test(NAME fuzz.burst.${target}
      COMMAND ${program} -seed=1 -runs=5000 -print_funcs=0 -max_total_time=2 -max_len=16384 -timeout=25
        -rss_limit_mb=1024 -artifact_prefix=${target}- -dict=${program}.dict ${seeds})
    set_tests_properties(fuzz.burst.${target} PROPERTIES
      LABELS fuzz FIXTURES_REQUIRED seeds.${target})
  endif()
endforeach()

add_compile_options(-O0 -Wno-conversion -Wno-shadow)

# It stands for a program that has no instrumentation.
add_executable(buggy-parser buggy_parser.cc)
target_link_libraries(buggy-parser PRIVATE PkgConfig::zstd)
target_compile_options(buggy-parser PRIVATE -fno-sanitize=all)
target_link_options(buggy-parser PRIVATE -fno-sanitize=all)

add_executable(fuzz_tests campaign_test.cc mutator_test.cc)
target_link_libraries(fuzz_tests PRIVATE perfref_campaign GTest::gtest_main GTest::gmock)
target_compile_definitions(fuzz_tests PRIVATE
  PERFREF_BIN="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/" PERFREF_SOURCE="${PROJECT_SOURCE_DIR}/"
  PERFREF_BUILD="${PROJECT_BINARY_DIR}/" PERFREF_CMAKE="${CMAKE_COMMAND}"
  PERFREF_COMPILER="${CMAKE_CXX_COMPILER}" PERFREF_HAS_LIBFUZZER=$<TARGET_EXISTS:perfref-libfuzzer>)
add_dependencies(fuzz_tests perfref perfref-fuzz perfref-mutator buggy-parser)

if(PERFREF_FUZZ_ENGINE)
  add_executable(buggy-fuzzer buggy_parser.cc)
  target_compile_definitions(buggy-fuzzer PRIVATE AS_FUZZ_TARGET)
  target_link_libraries(buggy-fuzzer PRIVATE perfref-mutator PkgConfig::zstd ${PERFREF_FUZZ_ENGINE})
  add_dependencies(fuzz_tests buggy-fuzzer)
endif()

# The tests build it as its users do. This is for the linters.
add_library(mutator_example OBJECT EXCLUDE_FROM_ALL ../example/count_samples.cc)

include(GoogleTest)
gtest_discover_tests(fuzz_tests TEST_PREFIX fuzz. DISCOVERY_MODE PRE_TEST PROPERTIES LABELS fuzz)
