# The program that reads STEP and IGES. Nothing else needs Open CASCADE, so it is built only where that is.
find_library(VOXELIZE_OCCT_STEP NAMES TKDESTEP TKXDESTEP)
if(NOT VOXELIZE_OCCT_STEP OR VOXELIZE_PORTABLE_WHEEL)
  return()
endif()

# The system may have another version's headers.
cmake_path(GET VOXELIZE_OCCT_STEP PARENT_PATH folder)
find_path(VOXELIZE_OCCT_INCLUDE STEPCAFControl_Reader.hxx
  HINTS ${folder}/../include PATH_SUFFIXES opencascade)
if(NOT VOXELIZE_OCCT_INCLUDE)
  return()
endif()

# Version 7.8 merged the libraries of each format.
set(names TKernel TKMath TKG2d TKG3d TKBRep TKTopAlgo TKGeomBase TKMesh TKShHealing
  TKCDF TKLCAF TKXCAF TKXSBase)
if(VOXELIZE_OCCT_STEP MATCHES TKDESTEP)
  list(APPEND names TKDEIGES)
else()
  list(APPEND names TKSTEP TKSTEPBase TKIGES TKXDEIGES)
endif()

add_executable(voxelize_cad
  cad_main.cpp faces.cpp lunes.cpp refinement.cpp ../ear_clipper.cpp ../corner_tree.cpp)
voxelize_configure_target(voxelize_cad)
target_include_directories(voxelize_cad SYSTEM PRIVATE ${VOXELIZE_OCCT_INCLUDE})
target_link_libraries(voxelize_cad PRIVATE ${VOXELIZE_OCCT_STEP})
foreach(name IN LISTS names)
  find_library(VOXELIZE_OCCT_${name} ${name} REQUIRED)
  target_link_libraries(voxelize_cad PRIVATE ${VOXELIZE_OCCT_${name}})
endforeach()
# A sanitizer could not live within its limit on addresses.
target_compile_options(voxelize_cad PRIVATE -fno-sanitize=all)
target_link_options(voxelize_cad PRIVATE -fno-sanitize=all)
set_target_properties(voxelize_cad PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
