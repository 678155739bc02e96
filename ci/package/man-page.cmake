# Writes NAME.1 from what PROGRAM and each of its commands print for --help.
cmake_path(GET PROGRAM FILENAME name)

function(read_help result)
  execute_process(COMMAND ${PROGRAM} ${ARGN} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${help}" PARENT_SCOPE)
endfunction()

function(as_roff result help)
  string(REPLACE "\\" "\\e" text "${help}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" text "${text}")
  string(REGEX REPLACE "\n(Positionals|Options):" "" text "${text}")
  string(REGEX REPLACE "\nUsage: ([^\n]*)" "\n.PP\n\\\\fB\\1\\\\fR" text "${text}")
  # A long option has its text on the next line, or after a single space.
  string(REGEX REPLACE "\n    +" "  " text "${text}")
  string(REGEX REPLACE "(\n  [^ \n]+( [^ a-z\n]+| [A-Z]+:[^ \n]+| in)+) ([A-Z][a-z])" "\\1  \\3" text "${text}")
  string(REGEX REPLACE "\n  (([^ \n]| [^ \n])+)  +" "\n.TP\n\\\\fB\\1\\\\fR\n" text "${text}")
  string(REGEX REPLACE "\n\n+([^.\n])" "\n.PP\n\\1" text "${text}")
  string(REGEX REPLACE "\n\n+" "\n" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

read_help(overview)
string(REGEX MATCH "^[^\n]*" summary "${overview}")
string(REGEX REPLACE ".*\nSubcommands:" "" listing "${overview}")
string(REGEX MATCHALL "\n  [a-z]+" commands "${listing}")

set(sections "")
foreach(command IN LISTS commands)
  string(STRIP "${command}" command)
  read_help(help ${command})
  as_roff(section "${help}")
  string(APPEND sections ".SS ${command}\n${section}")
endforeach()

set(others perfref perfref-conform perfref-fuzz perf)
list(REMOVE_ITEM others ${name})
list(JOIN others "(1), " others)
string(TOUPPER ${name} title)
file(WRITE ${name}.1 ".TH ${title} 1 \"\" \"perfref ${VERSION}\"
.SH NAME
${name} \\- ${summary}
.SH SYNOPSIS
.B ${name}
.I COMMAND
.RI [ OPTIONS ]
.SH COMMANDS
${sections}.SH EXIT STATUS
0 if all is well, 1 if the input or the program under test has a fault, and 2 if the command could
not run.
.SH SEE ALSO
${others}(1), and the manual that starts at ${MANUAL}/README.md under the prefix of the installation.
")
