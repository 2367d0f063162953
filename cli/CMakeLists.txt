# The command. It sees the public header only.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(slimelm_cli ${sources})
set_target_properties(slimelm_cli PROPERTIES OUTPUT_NAME slimelm)
pkg_check_modules(SLIMELM_JANSSON REQUIRED IMPORTED_TARGET jansson)
target_link_libraries(slimelm_cli PRIVATE slimelm_static PkgConfig::SLIMELM_JANSSON m)
