// The importer program lies within the library, so that no installation can lose it.
#include "read/assimp/importer_process.hpp"

asm(".pushsection .rodata\n"
    "voxelize_importer_begin:\n"
    ".incbin \"" VOXELIZE_IMPORTER_FILE
    "\"\n"
    "voxelize_importer_end:\n"
    ".popsection\n");

extern "C" [[gnu::visibility("hidden")]] const char voxelize_importer_begin[],
    voxelize_importer_end[];

std::string_view voxelize::reading::importer_image() {
    return {voxelize_importer_begin, voxelize_importer_end};
}
