// numpy's file of one array. Its header is a Python dictionary with three keys.
#include <charconv>

#include "load/cursor.hpp"
#include "load/image.hpp"

namespace voxelize::loading {
namespace {

/// What follows a key and its colon.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
    const std::size_t at = dictionary.find_first_not_of("'\": ", dictionary.find(key) + key.size());
    if (dictionary.find(key) == dictionary.npos || at == dictionary.npos)
        fail_damaged("it lacks '" + std::string(key) + "'");
    return dictionary.substr(at);
}

}  // namespace

NpyHeader npy_header(std::string_view start) {
    Cursor in(start);
    if (in.take(6) != "\x93NUMPY") fail_damaged("it lacks numpy's mark");
    const bool is_version_1 = in.take(2)[0] == 1;
    const std::string_view text = is_version_1 ? in.take(in.next<std::uint16_t>()) : in.text();
    const std::string_view type = value_of(text, "descr");
    NpyHeader header{parse_number_type(type.substr(0, type.find_first_of("'\""))),
                     value_of(text, "fortran_order").starts_with("True"),
                     {},
                     (is_version_1 ? 10 : 12) + text.size()};
    std::string_view shape = value_of(text, "shape");
    shape = shape.substr(0, shape.find(')'));
    for (std::size_t at = 0; (at = shape.find_first_not_of("(, L", at)) != shape.npos;) {
        std::int64_t& size = header.shape.emplace_back();
        const auto [end, error] = std::from_chars(&shape[at], shape.data() + shape.size(), size);
        if (error != std::errc() || size < 0) fail_damaged("its shape is not a list of sizes");
        at = static_cast<std::size_t>(end - shape.data());
    }
    return header;
}

Image npy_image(std::string_view start) {
    auto [type, is_fortran, shape, bytes] = npy_header(start);
    // A batch of one, as in (1, 1, 64, 64, 64).
    while (shape.size() > 3 && shape.front() == 1 && shape.back() != 3) shape.erase(shape.begin());
    const bool has_vectors =
        shape.size() == 4 && (shape[3] == 1 || (shape[3] >= 3 && shape[3] <= 4 && !is_fortran));
    if (shape.size() != 3 && !has_vectors) fail_not_3d(std::ssize(shape));
    const Placement placement = plain_placement({shape[0], shape[1], shape[2]});
    return {.description = {.header = {.placement = placement},
                            .meaning = {.is_integer = type.is_integer()}},
            .array = {.type = type,
                      .dims = placement.dims,
                      .order = is_fortran ? x_fastest : z_fastest,
                      .components = has_vectors ? static_cast<std::size_t>(shape[3]) : 1,
                      .skipped = bytes}};
}

}  // namespace voxelize::loading
