# A sanitized program is slow to start, and the vectors' own tests read each one in one process.
if(PERFREF_SANITIZE)
  set(sample --shard 1/32)
endif()
perfref_add_conformance_test(NAME conform.reader ADAPTER perfref OPTIONS ${sample})
# The reader test has assembled every vector. ci/conformance runs the whole writer suite.
perfref_add_conformance_test(NAME conform.writer SUITE writer ADAPTER perfref OPTIONS --shard 1/16)
perfref_add_conformance_test(NAME conform.recorder SUITE recorder ADAPTER perfref)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS run)
file(STRINGS run tests REGEX "^test_[a-z]+")
list(TRANSFORM tests REPLACE "^test_([a-z]+).*" "\\1")
if(PERFREF_SANITIZE)
  list(REMOVE_ITEM tests installed perf usage vectors)  # They add little that a sanitizer watches.
endif()
foreach(test IN LISTS tests)
  add_test(NAME conform.tool.${test}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} ${test})
  set_tests_properties(conform.tool.${test} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
