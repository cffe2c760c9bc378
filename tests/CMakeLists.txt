find_package(doctest REQUIRED)

add_library(test_support STATIC support/main.cpp support/meshes.cpp support/paths.cpp)
voxelize_configure_target(test_support)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC doctest::doctest voxelize)
target_compile_definitions(test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# voxelize_add_test(<name> SOURCES <file>... [LIBRARIES <dependency>...]) makes <name>_tests.
function(voxelize_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_tests ${arg_SOURCES})
  voxelize_configure_target(${name}_tests)
  target_link_libraries(${name}_tests PRIVATE test_support ${arg_LIBRARIES})
  # Optimising the tests themselves takes longer than it saves.
  target_compile_options(${name}_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
  add_test(NAME ${name} COMMAND ${name}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

add_subdirectory(engine)
add_subdirectory(read)
add_subdirectory(write)
add_subdirectory(batch)
add_subdirectory(cli)
add_subdirectory(compat)
add_subdirectory(bench)
