voxelize_add_component(grid SOURCES
  bricks.cpp classifier.cpp chunked_grid.cpp device_grid.cpp fields.cpp finish.cpp grid.cpp grid_builder.cpp labels.cpp listed.cpp
  options.cpp placement.cpp
  segmentation.cpp sizing.cpp)
