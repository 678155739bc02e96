# Registers a suite of perfref-conform with ctest.
#
#   perfref_add_conformance_test(NAME name [SUITE reader|writer|recorder]
#     {COMMAND command [arg...] | ADAPTER name-or-path [PROGRAM program]}
#     [BASELINE file] [LACKS capability...] [ONLY id...] [SKIP id...] [OPTIONS flag...])
#
# A command, an adapter or a program may be an executable target. Relative paths start from the
# current source folder. NAME.xml, NAME.json and NAME.html appear in the current binary folder.
function(perfref_add_conformance_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg
    "" "NAME;SUITE;ADAPTER;PROGRAM;BASELINE" "COMMAND;LACKS;ONLY;SKIP;OPTIONS")
  if(NOT arg_NAME OR DEFINED arg_UNPARSED_ARGUMENTS OR NOT (arg_COMMAND OR arg_ADAPTER))
    message(FATAL_ERROR "perfref_add_conformance_test needs NAME, and COMMAND or ADAPTER. "
      "It does not know: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT arg_SUITE)
    set(arg_SUITE reader)
  endif()

  set(flags "")
  foreach(keyword IN ITEMS ADAPTER PROGRAM BASELINE LACKS ONLY SKIP)
    string(TOLOWER "--${keyword}" flag)
    foreach(value IN LISTS arg_${keyword})
      set(beside "${CMAKE_CURRENT_SOURCE_DIR}/${value}")
      if(NOT keyword MATCHES "^(ADAPTER|PROGRAM)$" OR "${flag}=${value}" STREQUAL "--adapter=perfref")
        # No path. In perfref's own tree, its adapter has the name of a target.
      elseif(TARGET "${value}")
        set(value "$<TARGET_FILE:${value}>")
      elseif(EXISTS "${beside}" AND NOT IS_DIRECTORY "${beside}")
        set(value "${beside}")
      endif()
      list(APPEND flags "${flag}" "${value}")
    endforeach()
  endforeach()
  if(arg_COMMAND)
    list(GET arg_COMMAND 0 program)
    if(TARGET "${program}")
      string(LENGTH "${program}" length)
      string(SUBSTRING "${arg_COMMAND}" ${length} -1 rest)
      set(arg_COMMAND "$<TARGET_FILE:${program}>${rest}")
    endif()
    set(arg_COMMAND "--;${arg_COMMAND}")
  endif()

  set(report "${CMAKE_CURRENT_BINARY_DIR}/${arg_NAME}")
  add_test(NAME "${arg_NAME}" WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMAND "$<TARGET_FILE:perfref::conform>" ${arg_SUITE} ${flags} ${arg_OPTIONS}
      --junit "${report}.xml" --json "${report}.json" --html "${report}.html" ${arg_COMMAND})
  set_tests_properties("${arg_NAME}" PROPERTIES
    LABELS conformance SKIP_REGULAR_EXPRESSION "^perfref-conform: this user may not record")
endfunction()
