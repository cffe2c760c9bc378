voxelize_add_component(preview SOURCES canvas.cpp preview.cpp view.cpp)
