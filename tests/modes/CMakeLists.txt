voxelize_add_test(modes GPU SOURCES
  boundary_test.cpp cells_test.cpp channels_test.cpp defaults_test.cpp
  dirty_test.cpp extract_test.cpp inside_rules_test.cpp inside_test.cpp
  many_test.cpp offset_test.cpp operations_test.cpp placed_test.cpp reference.cpp shape_test.cpp snap_test.cpp surface_test.cpp
  values_test.cpp materials_test.cpp voxelizer_test.cpp)

if(VOXELIZE_HAS_CUDA)
  target_sources(modes_tests PRIVATE device_test.cpp)
  target_link_libraries(modes_tests PRIVATE CUDA::cudart_static)
endif()
