voxelize_add_component(core
  SOURCES grid.cpp memory.cpp mesh.cpp mesh_checks.cpp options.cpp placement.cpp)
