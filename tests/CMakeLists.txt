find_package(doctest REQUIRED)

add_library(test_support STATIC
  support/backends.cpp support/main.cpp support/meshes.cpp support/paths.cpp
  support/dirty_meshes.cpp
  support/random_meshes.cpp)
voxelize_configure_target(test_support)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC doctest::doctest voxelize)
target_compile_definitions(test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# voxelize_add_test(<name> [GPU] SOURCES <file>... [LIBRARIES <dependency>...]) makes <name>_tests.
function(voxelize_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "GPU" "" "SOURCES;LIBRARIES")
  add_executable(${name}_tests ${arg_SOURCES})
  voxelize_configure_target(${name}_tests)
  target_link_libraries(${name}_tests PRIVATE test_support ${arg_LIBRARIES})
  # Optimising the tests themselves takes longer than it saves.
  target_compile_options(${name}_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
  add_test(NAME ${name} COMMAND ${name}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  if(NOT arg_GPU)
    return()
  endif()
  # The same program, run once more so that a machine with no GPU shows these as skipped.
  add_test(NAME ${name}_gpu COMMAND ${name}_tests --test-suite=gpu WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name}_gpu PROPERTIES SKIP_REGULAR_EXPRESSION "test cases: +0 ")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=)
endfunction()

add_subdirectory(runtime)
add_subdirectory(grid)
add_subdirectory(modes)
add_subdirectory(read)
add_subdirectory(write)
add_subdirectory(batch)
add_subdirectory(cli)
add_subdirectory(bench)
