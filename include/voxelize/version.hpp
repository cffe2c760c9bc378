// The version of these headers, and the mark on what the shared library exports.
#pragma once

#define VOXELIZE_VERSION_MAJOR 0
#define VOXELIZE_VERSION_MINOR 2
#define VOXELIZE_VERSION_PATCH 0

/// For `#if`.
#define VOXELIZE_VERSION_AT_LEAST(major, minor, patch)                                            \
    (VOXELIZE_VERSION_MAJOR * 1000000 + VOXELIZE_VERSION_MINOR * 1000 + VOXELIZE_VERSION_PATCH >= \
     (major)*1000000 + (minor)*1000 + (patch))

/// Each public header opens its namespace with this, which covers all that it declares.
#define VOXELIZE_EXPORT [[gnu::visibility("default")]]
