# The program alone has console.cpp and process.cpp.
voxelize_add_component(platform SOURCES
  child_process.cpp files.cpp host_memory.cpp input_file.cpp output_files.cpp staging.cpp)
if(VOXELIZE_PORTABLE_WHEEL)
  set_property(SOURCE child_process.cpp PROPERTY COMPILE_DEFINITIONS VOXELIZE_PORTABLE_WHEEL)
endif()
