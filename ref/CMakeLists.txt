find_package(Threads REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(elf REQUIRED IMPORTED_TARGET libelf)

# Makes a folder into the library perfref::FOLDER. Its headers are visible as perfref/FOLDER/*.h
# only to the targets that link it, so an include that goes the wrong way does not build.
function(perfref_library folder)
  set(include_root ${PROJECT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${include_root}/perfref)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${include_root}/perfref/${folder} SYMBOLIC)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)

  add_library(perfref_${folder} STATIC ${sources})
  add_library(perfref::${folder} ALIAS perfref_${folder})
  target_include_directories(perfref_${folder} PUBLIC $<BUILD_INTERFACE:${include_root}>)
  target_compile_features(perfref_${folder} PUBLIC cxx_std_23)
  target_compile_definitions(perfref_${folder} PRIVATE _FILE_OFFSET_BITS=64)
  target_compile_options(perfref_${folder} PRIVATE
    -Wall -Wextra -Wconversion -Wshadow -Wno-missing-field-initializers
    $<$<BOOL:${PERFREF_WERROR}>:-Werror>)
  # g++ would pack neighbouring fields into vectors, which stalls the loads that follow.
  target_compile_options(perfref_${folder} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
  target_link_libraries(perfref_${folder} ${ARGN})
  set_property(TARGET perfref_${folder} PROPERTY EXPORT_NAME ${folder})
endfunction()

perfref_library(base PUBLIC Threads::Threads)
perfref_library(format PUBLIC perfref::base)
perfref_library(file PUBLIC perfref::format PRIVATE PkgConfig::zstd)
target_compile_definitions(perfref_file PRIVATE PERFREF_VERSION="${PROJECT_VERSION}")
perfref_library(record PUBLIC perfref::file PRIVATE PkgConfig::elf)
perfref_library(check PUBLIC perfref::file)
perfref_library(text PUBLIC perfref::file PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
perfref_library(rewrite PUBLIC perfref::check)
perfref_library(cli PUBLIC perfref::record perfref::rewrite perfref::text
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(perfref)
target_link_libraries(perfref PRIVATE perfref::cli)
target_sources(perfref PRIVATE $<TARGET_OBJECTS:perfref_cli>)
install(TARGETS perfref)

# All of the library, for other projects.
set(folders base format file record check text rewrite)
list(TRANSFORM folders PREPEND perfref_ OUTPUT_VARIABLE libraries)
add_library(perfref-library INTERFACE)
add_library(perfref::perfref ALIAS perfref-library)
set_property(TARGET perfref-library PROPERTY EXPORT_NAME perfref)
target_link_libraries(perfref-library INTERFACE ${libraries})
install(TARGETS perfref-library ${libraries} EXPORT perfref-library-targets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${folders} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/perfref FILES_MATCHING PATTERN *.h)
install(EXPORT perfref-library-targets NAMESPACE perfref:: DESTINATION ${PERFREF_PACKAGE_DIR})
