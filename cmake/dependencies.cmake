# Finds the libraries that slimelm uses, and gathers them in the target slimelm_dependencies.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
set(SLIMELM_PKG_MODULES openblas lapacke sleef jansson zlib libzip expat libutf8proc
    libprotobuf-c)
pkg_check_modules(SLIMELM_DEPS REQUIRED IMPORTED_TARGET ${SLIMELM_PKG_MODULES})

add_library(slimelm_dependencies INTERFACE)
target_link_libraries(slimelm_dependencies INTERFACE PkgConfig::SLIMELM_DEPS Threads::Threads m)
