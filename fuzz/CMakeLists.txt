find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wno-missing-field-initializers
  $<$<BOOL:${PERFREF_WERROR}>:-Werror>)
include(${PROJECT_SOURCE_DIR}/property/generator.cmake)

add_subdirectory(mutator)

file(GLOB campaign_sources CONFIGURE_DEPENDS campaign/*.cc)
add_library(perfref_campaign STATIC ${campaign_sources})
target_link_libraries(perfref_campaign PUBLIC perfref_mutation perfref_harness perfref_laws
  PRIVATE nlohmann_json::nlohmann_json)

add_executable(perfref-fuzz cli/generate.cc cli/main.cc cli/reduce.cc)
target_link_libraries(perfref-fuzz PRIVATE perfref_campaign CLI11::CLI11)
install(TARGETS perfref-fuzz)

# Their time goes to the mutator, the validator and the programs that they run.
target_compile_options(perfref_campaign PRIVATE -O0)
target_compile_options(perfref-fuzz PRIVATE -O0)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(targets EXCLUDE_FROM_ALL)
endif()
if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(tests)
endif()
