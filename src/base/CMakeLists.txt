voxelize_add_component(base SOURCES host_memory.cpp)
