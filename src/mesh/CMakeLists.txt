voxelize_add_component(mesh SOURCES checks.cpp copy.cpp merge.cpp mesh.cpp move.cpp)
