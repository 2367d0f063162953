# What `cmake --install` and CPack deliver. A project that has slimelm as a subdirectory installs
# none of it unless it asks.
option(SLIMELM_INSTALL "Install the command, the libraries and their files" ${SLIMELM_TOP_LEVEL})
if(NOT SLIMELM_INSTALL)
  return()
endif()
set(made ${PROJECT_BINARY_DIR}/packaging)
file(MAKE_DIRECTORY ${made})

install(TARGETS slimelm_cli)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/slimelm TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)

# find_package(slimelm). The static library has a file of its own, since only it needs the
# development packages of our dependencies.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/slimelm)
foreach(library slimelm slimelm_static)
  install(TARGETS ${library} EXPORT ${library}-targets)
  install(EXPORT ${library}-targets NAMESPACE slimelm:: DESTINATION ${package_folder})
endforeach()
configure_file(${CMAKE_CURRENT_LIST_DIR}/slimelm-config.cmake.in ${made}/slimelm-config.cmake @ONLY)
write_basic_package_version_file(${made}/slimelm-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES ${made}/slimelm-config.cmake ${made}/slimelm-config-version.cmake
        DESTINATION ${package_folder})

# pkg-config. Paths start from the file itself, so that the prefix can be chosen at install time.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM SLIMELM_SYSTEM_LIBRARIES PREPEND -l OUTPUT_VARIABLE system_flags)
string(JOIN " " pc_private_libraries ${SLIMELM_DEPS_LDFLAGS} ${system_flags})
configure_file(${CMAKE_CURRENT_LIST_DIR}/slimelm.pc.in ${made}/slimelm.pc @ONLY)
install(FILES ${made}/slimelm.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The command writes its own man page and completions, so a cross build needs an emulator for them.
function(slimelm_generate kind file folder)
  add_custom_command(OUTPUT ${made}/${file} DEPENDS slimelm_cli VERBATIM
                     COMMAND slimelm_cli --generate ${kind} > ${made}/${file})
  add_custom_target(slimelm_${kind} ALL DEPENDS ${made}/${file})
  install(FILES ${made}/${file} DESTINATION ${folder})
endfunction()
if(NOT WIN32 AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
  slimelm_generate(man slimelm.1 ${CMAKE_INSTALL_MANDIR}/man1)
  slimelm_generate(bash slimelm ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  slimelm_generate(zsh _slimelm ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
endif()

if(SLIMELM_TOP_LEVEL)
  include(${CMAKE_CURRENT_LIST_DIR}/packages.cmake)
endif()
