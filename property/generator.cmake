# The generator is part of perfref-fuzz, so it is built without the tests too.
add_library(perfref_generator STATIC
  ${CMAKE_CURRENT_LIST_DIR}/generator_files.cc
  ${CMAKE_CURRENT_LIST_DIR}/generator_filler.cc ${CMAKE_CURRENT_LIST_DIR}/generator_form.cc
  ${CMAKE_CURRENT_LIST_DIR}/generator_metadata.cc ${CMAKE_CURRENT_LIST_DIR}/generator_records.cc)
target_include_directories(perfref_generator PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(perfref_generator PUBLIC perfref::file)

add_library(perfref_laws STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/generator_laws.cc
  ${CMAKE_CURRENT_LIST_DIR}/rewrite_laws.cc)
target_link_libraries(perfref_laws PUBLIC perfref_generator perfref::rewrite perfref::text)
