find_package(ZLIB REQUIRED)
find_package(nlohmann_json REQUIRED)

# src/write has found OpenVDB, and links it.
voxelize_add_component(scan
  SOURCES nifti.cpp nrrd.cpp read_placement.cpp sidecar.cpp vdb.cpp
  LIBRARIES ZLIB::ZLIB)
target_link_libraries(voxelize_scan PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(voxelize_scan SYSTEM PRIVATE ${OPENVDB_INCLUDE_DIR})
