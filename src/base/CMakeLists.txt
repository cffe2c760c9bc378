voxelize_add_component(base SOURCES files.cpp host_memory.cpp)
