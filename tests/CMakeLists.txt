# Each tests/FOLDER/test_NAME.c is a cmocka program, test_FOLDER_NAME, that sees the internals.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(slimelm_test_support STATIC ${support})
target_include_directories(slimelm_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(slimelm_test_support PUBLIC slimelm_private PkgConfig::CMOCKA)
target_compile_definitions(slimelm_test_support PUBLIC SLM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
if(CMAKE_CROSSCOMPILING)
  target_compile_definitions(slimelm_test_support PUBLIC SLM_EMULATED)
endif()

file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(source ${tests})
  string(REGEX REPLACE "test_([^/]*)\\.c$" "\\1" name ${source})
  string(REPLACE "/" "_" name test_${name})
  add_executable(${name} ${source} ${SLIMELM_OBJECTS})
  target_link_libraries(${name} PRIVATE slimelm_test_support)
  if(NOT name STREQUAL test_train_allocation)
    add_test(NAME ${name} COMMAND ${name})
  endif()
endforeach()
# That one takes minutes under ASan, so each of its cases is a test of its own.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS train/test_allocation.c)
file(READ train/test_allocation.c text)
string(REGEX MATCHALL "cmocka_unit_test\\([a-z_]+" cases "${text}")
foreach(case ${cases})
  string(REPLACE "cmocka_unit_test(" "" case ${case})
  add_test(NAME test_train_allocation_${case} COMMAND test_train_allocation ${case})
  # ASan would measure all the kernels' text at each search in it, which the other tests let it do.
  set_tests_properties(test_train_allocation_${case} PROPERTIES
                       ENVIRONMENT ASAN_OPTIONS=intercept_strstr=0)
endforeach()
target_link_options(test_train_allocation PRIVATE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc
                    LINKER:--wrap=strdup,--wrap=free)
target_link_options(test_linalg_decompositions PRIVATE
                    LINKER:--wrap=LAPACKE_dgesdd_work,--wrap=LAPACKE_dsyevd_work)

# Programs that use the public header only: examples/NAME.c.
file(GLOB programs CONFIGURE_DEPENDS ../examples/*.c)
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE slimelm m)
  add_test(NAME example_${name} COMMAND example_${name})
endforeach()
