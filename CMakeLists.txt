cmake_minimum_required(VERSION 3.20)
project(slimelm VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Very small, accurate models from tables of measurements")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" SLIMELM_TOP_LEVEL)
option(SLIMELM_XLSX "Read Excel workbooks, with libzip and Expat" ON)
option(SLIMELM_SOUND "Read sound files, with libsndfile" ON)
option(SLIMELM_ONNX "Export to ONNX, with protobuf-c" ON)
option(SLIMELM_TESTS "Build the tests, examples and benchmark programs" OFF)
option(SLIMELM_WERROR "Treat compiler warnings as errors" OFF)
set(SLIMELM_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(SLIMELM_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
# C++ serves only to call two libraries that read and print numbers.
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(GNUInstallDirs)

# Fused multiply-adds are off outside src/base/simd so that a seed draws the same nodes everywhere.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wvla -Wformat=2 -Wno-format-nonliteral
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
                    "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>"
                    -ffp-contract=off -fno-math-errno
                    $<$<BOOL:${SLIMELM_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)
if(MINGW)
  add_link_options(LINKER:--stack,8388608) # as on Linux
endif()
if(SLIMELM_SANITIZE)
  add_compile_options(-fsanitize=${SLIMELM_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer
                      $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation>)
  add_link_options(-fsanitize=${SLIMELM_SANITIZE})
endif()

include(cmake/dependencies.cmake)
include(cmake/library.cmake)
include(cmake/export.cmake)
add_subdirectory(cli)
if(SKBUILD)
  add_subdirectory(python)
else()
  include(cmake/install.cmake)
endif()

if(SLIMELM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
