find_package(ZLIB REQUIRED)
find_package(nlohmann_json REQUIRED)

voxelize_add_component(load
  SOURCES nifti.cpp nrrd.cpp read_placement.cpp sidecar.cpp vdb.cpp
  LIBRARIES ZLIB::ZLIB)
target_link_libraries(voxelize_load PRIVATE nlohmann_json::nlohmann_json)
