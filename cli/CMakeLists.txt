# The command. It uses the public headers, and of src/base only the platform, text and JSON.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(slimelm_cli ${sources} ${SLIMELM_COMMAND_PLATFORM})
set_target_properties(slimelm_cli PROPERTIES OUTPUT_NAME slimelm)
target_include_directories(slimelm_cli PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(slimelm_cli PRIVATE slimelm_static slimelm_dependencies)
