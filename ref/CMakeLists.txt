find_package(fmt 9 REQUIRED)
find_package(tl-expected REQUIRED)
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
  target_include_directories(perfref_${folder} PUBLIC ${include_root})
  target_compile_features(perfref_${folder} PUBLIC cxx_std_20)
  target_compile_definitions(perfref_${folder} PRIVATE _FILE_OFFSET_BITS=64)
  target_compile_options(perfref_${folder} PRIVATE
    -Wall -Wextra -Wconversion -Wshadow -Wno-missing-field-initializers
    $<$<BOOL:${PERFREF_WERROR}>:-Werror>)
  target_link_libraries(perfref_${folder} ${ARGN})
endfunction()

perfref_library(base PUBLIC fmt::fmt tl::expected Threads::Threads)
perfref_library(format PUBLIC perfref::base)
perfref_library(file PUBLIC perfref::format PRIVATE PkgConfig::zstd)
target_compile_definitions(perfref_file PRIVATE PERFREF_VERSION="${PROJECT_VERSION}")
perfref_library(record PUBLIC perfref::file PRIVATE PkgConfig::elf)
perfref_library(check PUBLIC perfref::file)
perfref_library(text PUBLIC perfref::file PRIVATE nlohmann_json::nlohmann_json)
perfref_library(rewrite PUBLIC perfref::check)
perfref_library(cli PUBLIC perfref::record perfref::rewrite perfref::text
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(perfref)
target_link_libraries(perfref PRIVATE perfref::cli)
target_sources(perfref PRIVATE $<TARGET_OBJECTS:perfref_cli>)
install(TARGETS perfref)
