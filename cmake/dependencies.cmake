# Finds the libraries that slimelm uses, and gathers them in the target slimelm_dependencies.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_path(SLIMELM_FAST_FLOAT fast_float/fast_float.h REQUIRED DOC "The folder above fast_float's headers")
set(SLIMELM_PKG_MODULES openblas lapacke jansson zlib libutf8proc samplerate)
if(WIN32)
  list(APPEND SLIMELM_PKG_MODULES iconv)
else()
  list(APPEND SLIMELM_PKG_MODULES sleef)
endif()
if(SLIMELM_XLSX)
  list(APPEND SLIMELM_PKG_MODULES libzip expat)
endif()
if(SLIMELM_ONNX)
  list(APPEND SLIMELM_PKG_MODULES libprotobuf-c)
endif()
pkg_check_modules(SLIMELM_DEPS REQUIRED IMPORTED_TARGET ${SLIMELM_PKG_MODULES})

set(SLIMELM_SYSTEM_LIBRARIES m ${CMAKE_DL_LIBS})
if(APPLE)
  list(APPEND SLIMELM_SYSTEM_LIBRARIES iconv c++)
else()
  list(APPEND SLIMELM_SYSTEM_LIBRARIES stdc++) # for to_chars
endif()

add_library(slimelm_dependencies INTERFACE)
target_link_libraries(slimelm_dependencies INTERFACE PkgConfig::SLIMELM_DEPS Threads::Threads
                                                     ${SLIMELM_SYSTEM_LIBRARIES})
