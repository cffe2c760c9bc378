# voxelize_add_helper(<program> <image source> SOURCES <file>... INCLUDES <folder>...
#                     LIBRARIES <dependency>...)
# A program in which another project's reader runs. The image source embeds it in the library, which
# then need not link that reader.
function(voxelize_add_helper program image)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;INCLUDES;LIBRARIES")
  add_executable(${program} ${arg_SOURCES})
  voxelize_configure_target(${program})
  target_include_directories(${program} SYSTEM PRIVATE ${arg_INCLUDES})
  target_link_libraries(${program} PRIVATE ${arg_LIBRARIES})
  # A sanitizer could not live within its limit on addresses.
  target_compile_options(${program} PRIVATE -fno-sanitize=all)
  target_link_options(${program} PRIVATE -fno-sanitize=all -s LINKER:--as-needed)
  set(file ${CMAKE_CURRENT_BINARY_DIR}/${program})
  set_target_properties(${program} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY $<1:${CMAKE_CURRENT_BINARY_DIR}>)
  set_source_files_properties(${image} PROPERTIES
    COMPILE_DEFINITIONS VOXELIZE_HELPER_FILE="${file}" COMPILE_OPTIONS -fno-lto OBJECT_DEPENDS ${file})
  if(VOXELIZE_PORTABLE_WHEEL)
    # auditwheel must see it as a file, to bring its libraries along.
    set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${program} DESTINATION voxelize COMPONENT python)
  endif()
endfunction()
