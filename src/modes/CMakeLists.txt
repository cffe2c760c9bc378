voxelize_add_component(modes SOURCES
  advice.cpp device_choice.cpp distance_recipes.cpp extract.cpp filtering.cpp from_array.cpp
  many.cpp operations.cpp part_solids.cpp prepared_shape.cpp recipes.cpp run.cpp run_mesh.cpp
  samples.cpp shape.cpp together.cpp voxelizer.cpp)
