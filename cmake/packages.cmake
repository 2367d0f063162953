# The targets `package` (a .deb) and `package_source` (a .tar.gz).
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The slimelm authors" CACHE STRING "The package's maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Trains classifiers and regressions on tables, and exports them as plain C for
microcontrollers. This package holds the command, the libraries and the headers.")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian-layout.cmake)

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME ${PROJECT_NAME}-${PROJECT_VERSION})
set(CPACK_VERBATIM_VARIABLES ON)
# These are matched against whole paths, so they are tied to the top of the tree.
string(REGEX REPLACE "[][+.*?()^$|\\]" "\\\\\\0" top ${PROJECT_SOURCE_DIR})
string(REGEX REPLACE "[][+.*?()^$|\\]" "\\\\\\0" build_folder ${PROJECT_BINARY_DIR})
set(CPACK_SOURCE_IGNORE_FILES "^${top}/(\\.git|\\.venv|\\.cache|build[^/]*|dist|shared)(/|$)"
                              "^${build_folder}/" "/(__pycache__|\\.[a-z]+_cache)(/|$)")
include(CPack)
