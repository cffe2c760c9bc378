voxelize_add_component(grid SOURCES
  bricks.cpp chunked_grid.cpp classifier.cpp device_grid.cpp fields.cpp grid.cpp grid_builder.cpp
  listed.cpp options.cpp placement.cpp segmentation.cpp sizing.cpp)
