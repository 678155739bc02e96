find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# These tests take longer to optimize than to run. The libraries under test keep their own flags.
add_compile_options(-O0 -Wall -Wextra -Wno-missing-field-initializers
  $<$<BOOL:${PERFREF_WERROR}>:-Werror>)

# The witness links nothing of perfref's, so it cannot include any of its headers.
file(GLOB witness_sources CONFIGURE_DEPENDS witness*.cc)
add_library(witness STATIC ${witness_sources})
target_include_directories(witness PUBLIC .)
target_link_libraries(witness PRIVATE PkgConfig::zstd)

get_directory_property(libraries DIRECTORY ${PROJECT_SOURCE_DIR}/ref BUILDSYSTEM_TARGETS)
list(FILTER libraries INCLUDE REGEX "^perfref_")
list(REMOVE_ITEM libraries perfref_cli)

file(GLOB tests CONFIGURE_DEPENDS *_test.cc rule_cases_*.cc)
add_executable(property_tests ${tests} field_tables.cc probes.cc support.cc)
target_compile_options(property_tests PRIVATE -Wno-deprecated-declarations)  # In RapidCheck.
target_compile_definitions(property_tests PRIVATE PERFREF_SOURCE="${PROJECT_SOURCE_DIR}")
target_link_libraries(property_tests PRIVATE
  witness perfref_laws ${libraries} PkgConfig::zstd GTest::gmock GTest::gtest_main rapidcheck)

# See probes.h.
foreach(symbol ZSTD_createCCtx ZSTD_createDCtx ZSTD_compress2 ZSTD_decompressStream
    _Znwm _Znam _Znwj _Znaj)
  target_link_options(property_tests PRIVATE LINKER:--wrap=${symbol})
endforeach()

include(GoogleTest)
gtest_discover_tests(property_tests TEST_PREFIX property. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
