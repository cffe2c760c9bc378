#include "support/paths.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace voxelize::test {

namespace fs = std::filesystem;

fs::path bunny_file() {
    const fs::path local = "data/bunny.obj";
    return fs::exists(local) ? local : "/usr/share/glmark2/models/bunny.obj";
}

fs::path shared_path(const fs::path& below) {
    const char* folder = std::getenv("VOXELIZE_SHARED");
    return fs::path(folder != nullptr ? folder : "../shared") / below;
}

ScratchFolder::ScratchFolder() {
    std::string name = fs::temp_directory_path() / "voxelize-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    path_ = name;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

fs::path ScratchFolder::write(const fs::path& name, std::string_view bytes) {
    fs::path file = path_ / name;
    fs::create_directories(file.parent_path());
    if (!(std::ofstream(file, std::ios::binary) << bytes << std::flush)) {
        throw std::runtime_error("cannot write " + file.string());
    }
    return file;
}

std::string file_bytes(const fs::path& file) {
    const std::ifstream in(file, std::ios::binary);
    if (!in) throw std::runtime_error("cannot read " + file.string());
    std::ostringstream bytes;
    bytes << in.rdbuf();
    return bytes.str();
}

}  // namespace voxelize::test
