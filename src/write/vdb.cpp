// VDB files, serialised by OpenVDB.
#include "write/vdb.hpp"

#include <fmt/format.h>
#include <openvdb/io/Stream.h>

#include <voxelize/openvdb.hpp>

#include "write/file_buffer.hpp"
#include "write/openvdb_builder.hpp"

// Add a version here only once tests/write has passed with it listed.
#if OPENVDB_LIBRARY_MINOR_VERSION_NUMBER == 0 && \
    (OPENVDB_LIBRARY_MAJOR_VERSION_NUMBER == 10 || OPENVDB_LIBRARY_MAJOR_VERSION_NUMBER == 13)
#include "write/vdb_piecewise.hpp"
constexpr auto write_vdb_file = voxelize::writing::write_vdb_piecewise;
#else
constexpr auto write_vdb_file = voxelize::writing::write_vdb_whole;
#endif

namespace voxelize {
namespace writing {
namespace {

openvdb::GridPtrVec whole_grids(const Grid& grid, VdbType type, const Meter& meter) {
    const auto sources = vdb_grids(grid, type);
    openvdb::GridPtrVec grids;
    for (const AnyVdbGrid& source : sources) {
        const Meter own = meter.part(grids.size(), sources.size());
        const auto build = [&](const auto& one) {
            return OpenVdbBuilder(one, own.part(0, 2)).build(LeafContent::values, own.part(1, 2));
        };
        grids.push_back(std::visit(build, source));
    }
    return grids;
}

}  // namespace

void write_vdb_whole(OutputFile& file, const Grid& grid, VdbType type, const Meter& meter) {
    openvdb::initialize();
    const openvdb::GridPtrVec grids = whole_grids(grid, type, meter.part(0, 2));
    FileBuffer buffer(file, meter.part(1, 2));
    std::ostream out(&buffer);
    out.exceptions(std::ios::badbit);  // Otherwise it would swallow the file's errors.
    openvdb::io::Stream(out).write(grids, metadata_of(grid));
    buffer.pubsync();
}

void write_vdb(WriteTask& task) {
    try {
        task.files.add(task.output, [&](OutputFile& file) {
            write_vdb_file(file, task.grid, task.options.vdb_type, task.meter);
        });
    } catch (const openvdb::Exception& error) {
        throw OutputError(fmt::format("{}: OpenVDB cannot write it: {}; try another format",
                                      task.output.native(), error.what()));
    }
}

}  // namespace writing

openvdb::GridPtrVec to_openvdb(const Grid& grid, VdbType type) {
    return writing::whole_grids(grid, type, {});
}

std::string openvdb_version() { return openvdb::getLibraryVersionString(); }

}  // namespace voxelize
