#include <tbb/task_arena.h>

#include <new>
#include <voxelize/error.hpp>
#include <voxelize/read.hpp>

#include "base/names.hpp"
#include "read/bytes.hpp"
#include "read/formats.hpp"

namespace voxelize {

Mesh reading::read_file(const std::filesystem::path& file, const ReadOptions& options,
                        Paths& of_pipe) {
    if (options.threads < 0) throw OptionError("the number of threads cannot be negative");
    reading::Source source(file, options);
    source.folder = file.parent_path();
    const auto read = [&] {
        const reading::Bytes bytes = reading::load_file(source);
        source.contents = bytes.view();
        if (std::error_code error; std::filesystem::is_fifo(file, error)) {
            std::ranges::copy(references_in(source), std::back_inserter(of_pipe));
        }
        return reading::read_contents(source);
    };
    try {
        const bool limited =
            options.threads > 1 && options.threads < tbb::this_task_arena::max_concurrency();
        return limited ? tbb::task_arena(options.threads).execute(read) : read();
    } catch (const std::bad_alloc&) {
        source.refuse("the mesh does not fit in memory; simplify or split the model");
    }
}

Mesh read_mesh(const std::filesystem::path& file, const ReadOptions& options) {
    reading::Paths unused;
    return reading::read_file(file, options, unused);
}

LabelBy parse_label_by(std::string_view name) {
    constexpr std::array<std::string_view, 3> names{"file", "object", "material"};
    return parse_name<LabelBy>("kind of label", names, name);
}

}  // namespace voxelize
