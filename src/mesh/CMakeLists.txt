voxelize_add_component(mesh SOURCES checks.cpp mesh.cpp)
