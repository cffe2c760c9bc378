voxelize_add_component(modes SOURCES
  advice.cpp device_choice.cpp distance_recipes.cpp extract.cpp filtering.cpp from_array.cpp
  many.cpp operations.cpp part_solids.cpp recipes.cpp run.cpp run_mesh.cpp together.cpp voxelizer.cpp)
