// The program in which assimp runs, so that its faults end only this process.
//   importer FORMAT MEMORY_BYTES CPU_SECONDS, with the file on `importer_socket`
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <new>

#include "read/assimp/importer_scene.hpp"

namespace voxelize::reading {
namespace {

void lower_limit(decltype(RLIMIT_AS) resource, rlim_t wanted) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = std::min(limit.rlim_cur, wanted);
    setrlimit(resource, &limit);
}

std::string receive_file() {
    std::string bytes;
    std::array<char, 1 << 16> piece;
    for (ssize_t got = 0; (got = read(importer_socket, piece.data(), piece.size())) > 0;) {
        bytes.append(piece.data(), static_cast<std::size_t>(got));
    }
    return bytes;
}

struct Sender {
    std::FILE* out = fdopen(importer_socket, "wb");

    void move(const void* bytes, std::size_t count) const { std::fwrite(bytes, 1, count, out); }
    static void expect(std::uint64_t /*count*/, std::size_t /*item_bytes*/) {}
};

}  // namespace
}  // namespace voxelize::reading

int main(int count, char** words) {
    using namespace voxelize::reading;
    if (count != 4) return 2;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_AS, std::stoull(words[2]));
    lower_limit(RLIMIT_CPU, std::stoull(words[3]));
    // assimp would turn the exception into a message like any other.
    std::set_new_handler([] { _exit(importer_out_of_memory); });

    ImportedScene scene = import_scene(receive_file(), words[1]);
    Sender sender;
    Transfer transfer(sender);
    transfer(scene);
    _exit(std::fclose(sender.out) == 0 ? 0 : 1);
}
