# The library, compiled once (slimelm_objects) and linked as a shared and a static library.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.c
                                              ${PROJECT_SOURCE_DIR}/src/*.cpp)

# Of the folders in src/base/platform, each system takes its own. Their command.c is for the command.
if(WIN32)
  set(other_systems "posix|linux|macos")
elseif(APPLE)
  set(other_systems "linux|windows")
else()
  set(other_systems "macos|windows")
endif()
list(FILTER sources EXCLUDE REGEX "/src/base/platform/(${other_systems})/[^/]*$")
set(SLIMELM_COMMAND_PLATFORM ${sources})
list(FILTER SLIMELM_COMMAND_PLATFORM INCLUDE REGEX "/src/base/platform/[a-z]+/command\\.c$")
list(REMOVE_ITEM sources ${SLIMELM_COMMAND_PLATFORM})

if(NOT SLIMELM_XLSX)
  list(FILTER sources EXCLUDE REGEX "/src/data/xlsx/[^/]*$")
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/data/table/stream.c
               APPEND PROPERTY COMPILE_DEFINITIONS SLM_WITHOUT_XLSX)
endif()
if(NOT SLIMELM_SOUND)
  list(FILTER sources EXCLUDE REGEX "/src/data/sound/[^/]*$")
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/data/table/stream.c
               APPEND PROPERTY COMPILE_DEFINITIONS SLM_WITHOUT_SOUND)
endif()
set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/data/table/decimal.cpp
             PROPERTY COMPILE_OPTIONS -idirafter ${SLIMELM_FAST_FLOAT})

set(kernels ${sources})
list(FILTER kernels INCLUDE REGEX "\\.isa\\.c$")
list(FILTER sources EXCLUDE REGEX "\\.isa\\.c$")

add_library(slimelm_private INTERFACE)
target_include_directories(slimelm_private INTERFACE ${PROJECT_SOURCE_DIR}/include
                                                     ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(slimelm_private INTERFACE SLM_VERSION="${PROJECT_VERSION}")
target_link_libraries(slimelm_private INTERFACE slimelm_dependencies)

if(WIN32)
  target_compile_definitions(slimelm_private INTERFACE SLIMELM_BUILDING_DLL)
  target_include_directories(slimelm_private INTERFACE ${PROJECT_SOURCE_DIR}/src/base/platform/windows)
  # MinGW's GCC spills wide vectors to a stack that it has not aligned for them (GCC bug 54412).
  target_compile_options(slimelm_private INTERFACE
                         $<$<C_COMPILER_ID:GNU>:-Wa,-muse-unaligned-vector-move>)
endif()

add_library(slimelm_objects OBJECT ${sources})
target_link_libraries(slimelm_objects PRIVATE slimelm_private)
set(SLIMELM_OBJECTS $<TARGET_OBJECTS:slimelm_objects>)

# Each *.isa.c file is compiled once for each instruction set: see src/base/simd/isa.h.
function(slimelm_add_isa name bytes)
  add_library(slimelm_${name} OBJECT ${kernels})
  target_link_libraries(slimelm_${name} PRIVATE slimelm_private)
  target_compile_definitions(slimelm_${name} PRIVATE SLM_ISA=${name} SLM_VECTOR_BYTES=${bytes})
  target_compile_options(slimelm_${name} PRIVATE -ffp-contract=fast ${ARGN})
  set(SLIMELM_OBJECTS ${SLIMELM_OBJECTS} $<TARGET_OBJECTS:slimelm_${name}> PARENT_SCOPE)
endfunction()
slimelm_add_isa(portable 16)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  slimelm_add_isa(avx2 32 -mavx2 -mfma)
  slimelm_add_isa(avx512 64 -mavx512f -mfma)
endif()

add_library(slimelm SHARED ${SLIMELM_OBJECTS})
add_library(slimelm_static STATIC ${SLIMELM_OBJECTS})
set_target_properties(slimelm PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
set_target_properties(slimelm_static PROPERTIES OUTPUT_NAME slimelm)
foreach(library slimelm slimelm_static)
  target_include_directories(${library} INTERFACE
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE PkgConfig::SLIMELM_DEPS Threads::Threads
                                           ${SLIMELM_SYSTEM_LIBRARIES})
  add_library(slimelm::${library} ALIAS ${library})
endforeach()
