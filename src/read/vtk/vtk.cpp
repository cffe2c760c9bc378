// VTK's legacy format, as text or big-endian binary, up to version 5.1.
#include <fmt/format.h>

#include "read/formats.hpp"
#include "read/scanner.hpp"
#include "read/vtk/poly_data.hpp"

namespace voxelize::reading {
namespace {

class LegacyReader {
public:
    explicit LegacyReader(Source& source) : source_(source), in_(source, source.contents) {}

    Mesh read() {
        for (int line = 0; line < 2; ++line) skip_line();
        is_binary_ = next_keyword() == "binary";
        if (next_keyword() != "dataset")
            in_.fail(fmt::format("DATASET is missing; {}", advice_if_cut));
        if (const std::string kind = next_keyword(); kind != "polydata")
            in_.fail(fmt::format(
                "the data set is {}, and no surface; extract its surface, and save that",
                quote(kind)));
        while (read_section(next_keyword())) source_.report_at(in_.position());
        in_.commas().settle(source_, source_.contents);
        return mesh_of(source_, data_);
    }

private:
    std::string next_keyword() { return in_.next_word() ? lower(in_.word()) : ""; }

    std::string_view rest() const { return {in_.position(), in_.end()}; }

    /// Gives what was on it. Binary numbers start right after.
    std::string_view skip_line() {
        const std::string_view line = rest().substr(0, rest().find_first_of("\r\n"));
        const std::string_view after = rest().substr(line.size());
        in_.move_to(after.data() +
                    std::min<std::size_t>(after.starts_with("\r\n") ? 2 : 1, after.size()));
        return line;
    }

    std::uint64_t count() {
        const std::int64_t number = in_.integer("a count");
        if (number < 0 || number > std::ssize(rest()))
            in_.fail_cut_short("a count is more than the file holds");
        return number;
    }

    std::vector<double> numbers(std::uint64_t size, std::string_view type_name) {
        const std::optional<Scalar> type = vtk_scalar(type_name);
        if (!type)
            in_.fail(fmt::format("{} is no type of number; {}", quote(type_name), advice_if_wrong));
        skip_line();
        if (size > rest().size() / (is_binary_ ? size_of(*type) : 1))
            in_.fail_cut_short("an array ends early");
        source_.require_memory(2 * sizeof(double) * size, "an array");
        if (is_binary_) {
            const std::string_view bytes = rest().substr(0, size * size_of(*type));
            in_.move_to(bytes.data() + bytes.size());
            return decoded_numbers(bytes, *type, true);
        }
        std::vector<double> all(size);
        for (double& number : all) {
            if (!in_.next_word()) in_.fail_cut_short("an array ends early");
            number = in_.number("a number");
        }
        return all;
    }

    PolyData::Cells cells() {
        const std::uint64_t first = count();
        const std::uint64_t second = count();
        const char* const line_end = in_.position();
        if (next_keyword() == "offsets") {
            PolyData::Cells found{numbers(first, in_.word()), {}};
            if (next_keyword() != "connectivity") in_.fail_cut_short("CONNECTIVITY is missing");
            found.indices = numbers(second, in_.word());
            return found;
        }
        // Before version 5, each cell starts with its size.
        in_.move_to(line_end);
        const std::vector<double> sized = numbers(second, "int");
        PolyData::Cells found;
        for (std::size_t at = 0; at < sized.size();) {
            if (!is_index(sized[at], sized.size() - at))
                in_.fail(fmt::format("a cell's size is out of range; {}", advice_if_wrong));
            for (auto left = static_cast<std::size_t>(sized[at++]); left > 0; --left)
                found.indices.push_back(sized[at++]);
            found.ends.push_back(static_cast<double>(found.indices.size()));
        }
        return found;
    }

    void skip_metadata() {
        skip_line();
        while (!trimmed(skip_line()).empty()) {
        }
    }

    void skip_field() {
        in_.word();
        for (std::uint64_t left = count(); left > 0; --left) {
            std::string name = next_keyword();
            if (name == "metadata") {
                skip_metadata();
                name = next_keyword();
            }
            if (name == "null_array") continue;
            const std::uint64_t width = count();
            const std::uint64_t size = width * count();
            const std::string_view type = in_.word();
            is_keyword(type, "string") ? skip_strings(size)
                                       : static_cast<void>(numbers(size, type));
        }
    }

    void skip_strings(std::uint64_t left) {
        for (skip_line(); left > 0 && !is_binary_ && !rest().empty(); --left) skip_line();
        for (; left > 0 && !rest().empty(); --left) {
            // The first two bits say how many bytes its length has.
            const auto first = static_cast<std::uint8_t>(rest()[0]);
            const std::size_t bytes = std::min<std::size_t>(8 >> (first >> 6), rest().size());
            std::uint64_t length = first & 63;
            for (const char byte : rest().substr(1, bytes - 1))
                length = length << 8 | static_cast<std::uint8_t>(byte);
            in_.move_to(in_.position() + std::min<std::uint64_t>(bytes + length, rest().size()));
        }
    }

    /// False once all that matters has been read.
    bool read_section(const std::string& keyword) {
        if (keyword == "points") {
            const std::uint64_t size = 3 * count();
            data_.points = numbers(size, in_.word());
        } else if (keyword == "polygons" || keyword == "triangle_strips") {
            (keyword == "polygons" ? data_.polygons : data_.strips) = cells();
        } else if (keyword == "vertices" || keyword == "lines") {
            if (!cells().indices.empty()) source_.warn_of_points_and_lines();
        } else if (keyword == "field") {
            skip_field();
        } else if (keyword == "metadata") {
            skip_metadata();
        } else if (keyword == "point_data") {
            skip_line();
            if (source_.wants_color() && next_keyword() == "color_scalars") read_colors();
            return false;
        } else if (keyword.empty() || keyword == "cell_data" || without_padding(keyword).empty()) {
            return false;
        } else {
            in_.fail(
                fmt::format("{} is no section of a surface; {}", quote(keyword), advice_if_wrong));
        }
        return true;
    }

    void read_colors() {
        in_.word();
        data_.colors = numbers(count() * (data_.points.size() / 3), "uint8");
        for (double& code : data_.colors) code *= is_binary_ ? 1 : 255;
    }

    Source& source_;
    Scanner in_;
    bool is_binary_ = false;
    PolyData data_;
};

}  // namespace

bool is_vtk(const Opening& opening) {
    return opening.text.starts_with("# vtk datafile") && !is_named_stl(opening);
}

Mesh read_vtk(Source& source) { return LegacyReader(source).read(); }

}  // namespace voxelize::reading
