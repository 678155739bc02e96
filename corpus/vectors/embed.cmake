# Writes OUTPUT, a C++ file that holds the text of the vectors' sources.
function(literal path variable)
  file(READ ${path} text)
  set(${variable} "R\"embedded(${text})embedded\"" PARENT_SCOPE)
endfunction()

file(GLOB topics ${CMAKE_CURRENT_LIST_DIR}/topics/*.vec)
foreach(path ${topics})
  get_filename_component(name ${path} NAME_WE)
  literal(${path} text)
  string(APPEND rows "{\"${name}\", ${text}},\n")
endforeach()
literal(${CMAKE_CURRENT_LIST_DIR}/common.vec common)
literal(${CMAKE_CURRENT_LIST_DIR}/confirmations.txt confirmations)

file(WRITE ${OUTPUT} "#include \"corpus/vectors/topic.h\"
namespace perfref::vectors {
std::span<const EmbeddedFile> topic_files() {
  static const std::vector<EmbeddedFile> files{${rows}};
  return files;
}
std::string_view common_text() { return ${common}; }
std::string_view confirmations_text() { return ${confirmations}; }
}
")
