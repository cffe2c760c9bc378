voxelize_add_component(engine SOURCES
  adjacency.cpp advice.cpp backend.cpp channels.cpp device_grid.cpp distances.cpp enclosure.cpp
  grid_builder.cpp inside.cpp interior.cpp job.cpp labels.cpp loaded_mesh.cpp one_pass.cpp
  repair.cpp result.cpp rim.cpp run.cpp tile_map.cpp tiles.cpp trees.cpp voxelizer.cpp)
set_source_files_properties(voxelizer.cpp PROPERTIES
  COMPILE_DEFINITIONS VOXELIZE_VERSION="${PROJECT_VERSION}")
if(VOXELIZE_HAS_CUDA)
  target_compile_definitions(voxelize_engine PRIVATE VOXELIZE_HAS_CUDA)
endif()
