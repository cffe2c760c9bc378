voxelize_add_test(engine SOURCES
  backends.cpp channels_test.cpp inside_test.cpp launch_shape_test.cpp placement_test.cpp
  random_meshes.cpp reference.cpp snap_test.cpp surface_test.cpp values_test.cpp
  voxelizer_test.cpp)

# The same program, run once more so that a machine with no GPU shows these as skipped.
add_test(NAME engine_gpu COMMAND engine_tests --test-suite=gpu WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(engine_gpu PROPERTIES SKIP_REGULAR_EXPRESSION "test cases: +0 ")
set_tests_properties(engine PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=)

# Passes if the compiler of `extension` files refuses `dim3 b = (2, 2, 1)` under our options.
function(add_comma_operator_test extension)
  set(name comma_operator_${extension})
  configure_file(comma_operator.txt ${name}.${extension} COPYONLY)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}.${extension})
  voxelize_configure_target(${name})
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target ${name})
  set_tests_properties(${name} PROPERTIES RUN_SERIAL ON PASS_REGULAR_EXPRESSION "error[^\n]*no effect")
endfunction()
add_comma_operator_test(cpp)

if(VOXELIZE_HAS_CUDA)
  target_sources(engine_tests PRIVATE device_test.cpp launch_probes.cu)
  target_link_libraries(engine_tests PRIVATE CUDA::cudart_static)
  voxelize_configure_cuda(engine_tests)
  add_comma_operator_test(cu)
  voxelize_configure_cuda(comma_operator_cu)
endif()
