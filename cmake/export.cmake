# The sources that src/export needs made: its templates as arrays, and code for ONNX's schema.
set(made ${PROJECT_BINARY_DIR}/export)

file(GLOB templates CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/export/templates/*.in)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${templates})
set(arrays "")
foreach(template ${templates})
  get_filename_component(name ${template} NAME_WE)
  file(READ ${template} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
  string(REPLACE "0x0d," "" bytes ${bytes})
  string(REPLACE "0x0a," "0x0a,\n" bytes ${bytes})
  string(APPEND arrays "const unsigned char slm_template_${name}[] = {\n${bytes}0};\n")
endforeach()
file(CONFIGURE OUTPUT ${made}/templates.c CONTENT "${arrays}" @ONLY)

# The schema gets a package of our own, so that its symbols cannot clash in a static link.
find_file(SLIMELM_ONNX_SCHEMA onnx/onnx.proto REQUIRED DOC "ONNX's schema (libonnx-dev)")
find_program(SLIMELM_PROTOC protoc-c REQUIRED DOC "The compiler of protobuf-c")
file(READ ${SLIMELM_ONNX_SCHEMA} schema)
string(REPLACE "package onnx;" "package slm_onnx;" schema "${schema}")
file(CONFIGURE OUTPUT ${made}/slm_onnx.proto CONTENT "${schema}" @ONLY)
add_custom_command(OUTPUT ${made}/slm_onnx.pb-c.c ${made}/slm_onnx.pb-c.h
                   COMMAND ${SLIMELM_PROTOC} --c_out=. slm_onnx.proto
                   DEPENDS ${made}/slm_onnx.proto WORKING_DIRECTORY ${made} VERBATIM)

target_sources(slimelm_objects PRIVATE ${made}/templates.c ${made}/slm_onnx.pb-c.c
                                       ${made}/slm_onnx.pb-c.h)
target_include_directories(slimelm_objects SYSTEM PRIVATE ${made})

if(SLIMELM_TESTS)
  add_executable(export_simulate ${PROJECT_SOURCE_DIR}/tests/export/simulate.c ${SLIMELM_OBJECTS})
  target_link_libraries(export_simulate PRIVATE slimelm_private)
endif()
