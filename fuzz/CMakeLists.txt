find_package(fmt 9 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wno-missing-field-initializers
  $<$<BOOL:${PERFREF_WERROR}>:-Werror>)
include(${PROJECT_SOURCE_DIR}/property/generator.cmake)

add_executable(perfref-fuzz main.cc)
target_link_libraries(perfref-fuzz PRIVATE perfref_generator CLI11::CLI11)
target_compile_options(perfref-fuzz PRIVATE -O0)  # CLI11 is slow to optimize, and runs once.
install(TARGETS perfref-fuzz)

if(NOT (BUILD_TESTING AND PROJECT_IS_TOP_LEVEL))
  return()
endif()

add_library(perfref_fuzz_targets STATIC seeds.cc targets.cc)
target_link_libraries(perfref_fuzz_targets PUBLIC perfref_laws perfref::record)
add_executable(perfref-replay replay.cc)
target_link_libraries(perfref-replay PRIVATE perfref_fuzz_targets)

if(PERFREF_SANITIZE MATCHES fuzzer)
  add_executable(perfref-libfuzzer libfuzzer.cc)
  target_link_libraries(perfref-libfuzzer PRIVATE perfref_fuzz_targets)
  target_link_options(perfref-libfuzzer PRIVATE -fsanitize=fuzzer)
endif()

# Replaying leaves the seeds in a folder, where the burst starts from them.
function(perfref_fuzz_target target dictionary runs)
  set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds/${target})
  add_test(NAME fuzz.replay.${target}
    COMMAND perfref-replay ${target} ${seeds} ${PROJECT_SOURCE_DIR}/corpus/finds/${target})
  set_tests_properties(fuzz.replay.${target} PROPERTIES LABELS fuzz FIXTURES_SETUP seeds.${target})
  if(NOT TARGET perfref-libfuzzer)
    return()
  endif()
  add_test(NAME fuzz.burst.${target}
    COMMAND perfref-libfuzzer --target=${target} -seed=1 -runs=${runs} -max_total_time=2
      -max_len=16384 -timeout=25 -rss_limit_mb=1024 -artifact_prefix=${target}-
      -dict=${CMAKE_CURRENT_SOURCE_DIR}/${dictionary}.dict ${seeds})
  set_tests_properties(fuzz.burst.${target} PROPERTIES
    LABELS fuzz FIXTURES_REQUIRED seeds.${target})
endfunction()

perfref_fuzz_target(decompressor binary 1000)
perfref_fuzz_target(file binary 1000)
perfref_fuzz_target(pipe binary 1000)
perfref_fuzz_target(sample binary 5000)
perfref_fuzz_target(feature binary 5000)
perfref_fuzz_target(validator binary 1000)
perfref_fuzz_target(round_trip binary 200)
perfref_fuzz_target(assemble text 500)
perfref_fuzz_target(events events 5000)
perfref_fuzz_target(generated binary 50)
