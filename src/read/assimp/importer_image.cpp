// The importer program lies within the library, so that no installation can lose it.
#include <dlfcn.h>

#include "read/assimp/importer_process.hpp"

asm(".pushsection .rodata\n"
    "voxelize_importer_begin:\n"
    ".incbin \"" VOXELIZE_IMPORTER_FILE
    "\"\n"
    "voxelize_importer_end:\n"
    ".popsection\n");

extern "C" [[gnu::visibility("hidden")]] const char voxelize_importer_begin[],
    voxelize_importer_end[];

namespace voxelize::reading {

std::string_view importer_image() { return {voxelize_importer_begin, voxelize_importer_end}; }

std::filesystem::path packaged_importer() {
#ifdef VOXELIZE_PORTABLE_WHEEL
    // The module and the command each lie one folder down in site-packages.
    Dl_info holder{};
    dladdr(voxelize_importer_begin, &holder);
    std::filesystem::path binary = holder.dli_fname;
    if (binary.extension() != ".so") binary = std::filesystem::read_symlink("/proc/self/exe");
    return binary.parent_path().parent_path() / "voxelize/voxelize_importer";
#else
    return {};
#endif
}

}  // namespace voxelize::reading
