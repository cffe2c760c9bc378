// VTK's XML PolyData. Its arrays are text, base64 or raw, and may be compressed in blocks.
#include <fmt/format.h>

#include "read/formats.hpp"
#include "read/scanner.hpp"
#include "read/vtk/poly_data.hpp"
#include "read/xml.hpp"

namespace voxelize::reading {
namespace {

using Node = pugi::xml_node;

std::string_view text_of(Node element, const char* attribute) {
    return element.attribute(attribute).value();
}

/// Raw bytes after the underscore are no XML, so the document is closed before them.
std::size_t end_of_xml(std::string_view contents) {
    return contents.find('_', contents.find("<AppendedData"));
}

class VtpReader {
public:
    explicit VtpReader(Source& source)
        : source_(source),
          end_(end_of_xml(source.contents)),
          file_(source, std::string(without_padding(source.contents.substr(0, end_))) +
                            (end_ != std::string_view::npos ? "</AppendedData></VTKFile>" : "")),
          is_big_endian_(text_of(file_.root(), "byte_order") == "BigEndian"),
          size_type_(text_of(file_.root(), "header_type") == "UInt64" ? Scalar::int64
                                                                      : Scalar::uint32) {}

    Mesh read() {
        const Node surface = file_.root().child("PolyData");
        if (!surface)
            file_.fail(file_.root(), "the data set is no PolyData",
                       "extract its surface, and save that as .vtp");
        Mesh mesh;
        for (const Node piece : surface.children("Piece")) {
            if (piece.attribute("NumberOfVerts").as_ullong() +
                    piece.attribute("NumberOfLines").as_ullong() !=
                0)
                source_.warn_of_points_and_lines();
            PolyData data{numbers(piece.child("Points").child("DataArray")),
                          cells(piece, "Polys"),
                          cells(piece, "Strips"),
                          {}};
            const Node colors = named(piece.child("PointData"),
                                      piece.child("PointData").attribute("Scalars").value());
            if (source_.wants_color() && text_of(colors, "type") == "UInt8")
                data.colors = numbers(colors);
            append_mesh(mesh, mesh_of(source_, data));
        }
        // 3D Slicer notes it as a string.
        const Node space = surface.child("FieldData").find_child_by_attribute("Name", "SPACE");
        std::string name;
        for (const double letter : numbers(space, Scalar::uint8))
            name += static_cast<char>(is_index(letter, 128) ? letter : 0);
        if (name.starts_with("RAS") || name.starts_with("LPS"))
            mesh.frame.space = name[0] == 'R' ? PatientSpace::ras : PatientSpace::lps;
        return mesh;
    }

private:
    static Node named(Node parent, const char* name) {
        return parent.find_child_by_attribute("DataArray", "Name", name);
    }

    PolyData::Cells cells(Node piece, const char* kind) {
        PolyData::Cells found{numbers(named(piece.child(kind), "offsets")),
                              numbers(named(piece.child(kind), "connectivity"))};
        if (found.ends.size() <
            piece.attribute(fmt::format("NumberOf{}", kind).c_str()).as_ullong())
            fail_damaged(piece);
        return found;
    }

    [[noreturn]] void fail_damaged(Node array) const {
        file_.fail(array, "an array is cut short or damaged", advice_if_cut);
    }

    std::vector<double> numbers(Node array, std::optional<Scalar> type = {}) {
        if (!array) return {};
        source_.report(0);
        const std::string_view format = text_of(array, "format");
        if (format == "ascii") return file_.numbers(array, array.child_value());
        if (!type) type = vtk_scalar(text_of(array, "type"));
        if (!type)
            file_.fail(array,
                       fmt::format("{} is no type of number", quote(text_of(array, "type"))));
        std::string_view stored = format == "appended" ? appended(array) : array.child_value();
        std::optional<std::string> decoded;
        if (format != "appended" ||
            text_of(file_.root().child("AppendedData"), "encoding") != "raw") {
            decoded = from_base64(stored.substr(0, stored.find('<')));
            if (!decoded) fail_damaged(array);
            stored = *decoded;
        }
        const std::string bytes = unpacked(array, stored);
        source_.require_memory(sizeof(double) * bytes.size() / size_of(*type), "an array");
        return decoded_numbers(bytes, *type, is_big_endian_);
    }

    /// Up to where the next one starts.
    [[nodiscard]] std::string_view appended(Node array) const {
        const std::uint64_t offset = array.attribute("offset").as_ullong();
        if (end_ == std::string_view::npos || offset >= source_.contents.size() - end_)
            fail_damaged(array);
        std::uint64_t next = UINT64_MAX;
        for (const pugi::xpath_node& other : file_.root().select_nodes("//@offset")) {
            if (other.attribute().as_ullong() > offset)
                next = std::min<std::uint64_t>(next, other.attribute().as_ullong());
        }
        return source_.contents.substr(end_ + 1 + offset, next - offset);
    }

    std::string unpacked(Node array, std::string_view stored) {
        const auto take = [&](std::uint64_t count) {
            if (count > stored.size()) fail_damaged(array);
            stored.remove_prefix(count);
            return std::string_view(stored.data() - count, count);
        };
        const auto size = [&] {
            const double number =
                load(size_type_, &take(size_of(size_type_)).front(), is_big_endian_);
            if (!(number >= 0 && number < 0x1p40)) fail_damaged(array);
            return static_cast<std::uint64_t>(number);
        };
        const std::string_view compressor = text_of(file_.root(), "compressor");
        if (compressor.empty()) return std::string(take(size()));
        if (compressor != "vtkZLibDataCompressor")
            file_.fail(file_.root(), fmt::format("it is compressed by {}", quote(compressor)),
                       "save it with zlib or no compression");
        const std::uint64_t blocks = size();
        const std::uint64_t usual = size();
        const std::uint64_t last = size();
        std::vector<std::uint64_t> sizes;
        while (sizes.size() < blocks) sizes.push_back(size());
        std::string bytes;
        for (const std::uint64_t& deflated : sizes) {
            const std::uint64_t wanted = &deflated == &sizes.back() && last != 0 ? last : usual;
            source_.require_memory(3 * wanted, "an array");
            const std::string block = inflate_exactly(take(deflated), wanted);
            if (block.size() != wanted) fail_damaged(array);
            bytes += block;
        }
        return bytes;
    }

    Source& source_;
    std::size_t end_;
    XmlFile file_;
    bool is_big_endian_;
    Scalar size_type_;
};

}  // namespace

bool is_vtp(const Opening& opening) { return has_xml_root(opening, "<vtkfile"); }

Mesh read_vtp(Source& source) { return VtpReader(source).read(); }

}  // namespace voxelize::reading
