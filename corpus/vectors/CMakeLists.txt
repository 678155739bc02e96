find_package(nlohmann_json 3.11 REQUIRED)

file(GLOB topics CONFIGURE_DEPENDS topics/*.vec)
add_custom_command(OUTPUT embedded.cc
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=embedded.cc -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake common.vec confirmations.txt ${topics}
  COMMENT "Embedding the sources of the vectors")

add_library(perfref_vectors STATIC
  catalog.cc content.cc form.cc output.cc stretch.cc topic.cc
  ${CMAKE_CURRENT_BINARY_DIR}/embedded.cc)
target_include_directories(perfref_vectors PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(perfref_vectors
  PUBLIC perfref::base PRIVATE perfref_harness perfref::text nlohmann_json::nlohmann_json)

# Every run of a program that lists the vectors expands them.
target_compile_options(perfref_vectors PRIVATE -O1)

if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
  find_package(GTest REQUIRED)
  include(GoogleTest)
  file(GLOB tests CONFIGURE_DEPENDS *_test.cc)
  add_executable(vector-tests ${tests})
  target_compile_options(vector-tests PRIVATE -O0)
  target_compile_definitions(vector-tests PRIVATE PERFREF_SOURCE="${PROJECT_SOURCE_DIR}")
  target_link_libraries(vector-tests PRIVATE perfref_vectors perfref_harness perfref::check
    perfref::text nlohmann_json::nlohmann_json GTest::gtest_main)
  gtest_discover_tests(vector-tests TEST_PREFIX vectors. DISCOVERY_MODE PRE_TEST)
endif()
