find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Threads REQUIRED)

# A sanitizer would add page faults and frames to those that are expected.
add_executable(perfref-workload workload/workload.cc)
target_compile_options(perfref-workload PRIVATE
  -O1 -fno-sanitize=all -fno-omit-frame-pointer -fno-optimize-sibling-calls)
target_link_options(perfref-workload PRIVATE -fno-sanitize=all)
target_link_libraries(perfref-workload PRIVATE Threads::Threads)

# The program finds the workload and the adapters from its own place, installed or not.
set(bundle ${CMAKE_INSTALL_LIBEXECDIR}/perfref)
file(RELATIVE_PATH from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/perfref)
cmake_path(SET built_bundle NORMALIZE ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${from_program})
file(MAKE_DIRECTORY ${built_bundle})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/corpus/adapters ${built_bundle}/adapters SYMBOLIC)
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/perfref-workload ${built_bundle}/perfref-workload
  SYMBOLIC)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(perfref-conform ${sources})
add_executable(perfref::conform ALIAS perfref-conform)
target_compile_definitions(perfref-conform PRIVATE PERFREF_BUNDLE="${from_program}")
target_compile_options(perfref-conform PRIVATE -O0)  # Its time goes to the programs that it runs.
target_link_libraries(perfref-conform PRIVATE perfref_harness perfref_vectors perfref::check
  CLI11::CLI11 nlohmann_json::nlohmann_json)
add_dependencies(perfref-conform perfref perfref-workload)

set_property(TARGET perfref-conform PROPERTY EXPORT_NAME conform)
install(TARGETS perfref-conform EXPORT perfref-targets)
install(TARGETS perfref-workload DESTINATION ${bundle})
install(DIRECTORY ../adapters DESTINATION ${bundle} USE_SOURCE_PERMISSIONS)
install(EXPORT perfref-targets NAMESPACE perfref:: DESTINATION ${PERFREF_PACKAGE_DIR})
install(FILES cmake/perfref-conformance.cmake DESTINATION ${PERFREF_PACKAGE_DIR})

include(cmake/perfref-conformance.cmake)
if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(tests)
endif()
