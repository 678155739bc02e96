# What is installed beside the programs and the library, and the .deb.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(perfref-config-version.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES perfref-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/perfref-config-version.cmake
  DESTINATION ${PERFREF_PACKAGE_DIR})
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC USE_SOURCE_PERMISSIONS)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/corpus/vectors/topics
  DESTINATION ${CMAKE_INSTALL_DOCDIR}/corpus/vectors)  # The manual links to these two.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/fuzz/example DESTINATION ${CMAKE_INSTALL_DOCDIR}/fuzz)

foreach(program IN ITEMS perfref perfref-conform perfref-fuzz)
  install(FILES completion.bash RENAME ${program}
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  # A page is made from the program's own help, so the program must run here.
  if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(OUTPUT ${program}.1 DEPENDS ${program} man-page.cmake
      COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${program}> -DVERSION=${PROJECT_VERSION}
        -DMANUAL=${CMAKE_INSTALL_DOCDIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/man-page.cmake)
    add_custom_target(${program}-man ALL DEPENDS ${program}.1)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${program}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  endif()
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The perfref project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "It validates, repairs, converts and records Linux perf.data files, and tests\nand fuzzes other readers, writers and recorders.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS jq)  # For the adapters.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pkg-config, libzstd-dev, libelf-dev")
  include(CPack)
endif()
