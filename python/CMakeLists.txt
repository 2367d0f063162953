# What a wheel holds besides the Python files. A wheel has no links, so the library gets one name.
set_property(TARGET slimelm PROPERTY VERSION)
set_property(TARGET slimelm PROPERTY SOVERSION)
install(TARGETS slimelm LIBRARY DESTINATION slimelm)
install(TARGETS slimelm_cli RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
