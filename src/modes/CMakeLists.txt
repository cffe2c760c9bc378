voxelize_add_component(modes SOURCES advice.cpp recipes.cpp run.cpp run_mesh.cpp voxelizer.cpp)
set_source_files_properties(voxelizer.cpp PROPERTIES
  COMPILE_DEFINITIONS VOXELIZE_VERSION="${PROJECT_VERSION}")
