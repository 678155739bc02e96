add_library(perfref_mutation STATIC
  field_editor.cc mutator.cc outline.cc reducer.cc specimen.cc variation.cc)
target_link_libraries(perfref_mutation PUBLIC perfref_generator)

# What a third party links: one archive that holds all that the mutator needs of perfref.
add_library(perfref-mutator STATIC libfuzzer_hook.cc)
foreach(part mutation generator file format base)
  target_sources(perfref-mutator PRIVATE $<TARGET_OBJECTS:perfref_${part}>)
endforeach()
target_link_libraries(perfref-mutator PRIVATE perfref_mutation)
# libFuzzer refers to the hook only weakly, which would not pull it out of an archive.
set(hook_flag -Wl,-u,LLVMFuzzerCustomMutator)
target_link_options(perfref-mutator INTERFACE ${hook_flag})

configure_file(perfref-mutator.pc.in perfref-mutator.pc @ONLY)
install(TARGETS perfref-mutator COMPONENT mutator)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/perfref-mutator.pc
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT mutator)
