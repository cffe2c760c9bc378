// The body of a text PLY file. Faults are found here, where their line is known.
#include <fmt/format.h>

#include "read/ply/ply_header.hpp"
#include "read/records.hpp"

namespace voxelize::reading {
namespace {

enum class Role : std::uint8_t { coordinate, number, corners, strips, numbers };

std::vector<Role> roles_of(const PlyHeader& header, const PlyElement& element) {
    std::vector<Role> roles;
    roles.reserve(element.properties.size());
    for (const PlyProperty& property : element.properties) {
        roles.push_back(property.count_type ? Role::numbers : Role::number);
    }
    const auto role_of = [&](const PlyProperty* property) -> Role& {
        return roles[property - element.properties.data()];
    };
    if (&element == header.element("vertex")) {
        for (const char* axis : {"x", "y", "z"}) role_of(element.scalar(axis)) = Role::coordinate;
    }
    if (&element == header.element("face")) role_of(element.corners()) = Role::corners;
    if (&element == header.element("tristrips")) role_of(element.corners()) = Role::strips;
    return roles;
}

class Converter {
public:
    Converter(Source& source, const PlyHeader& header, Layout layout)
        : scanner_(source, header.body, layout) {
        if (const PlyElement* vertices = header.element("vertex")) vertices_ = vertices->count;
        binary_.reserve(header.body.size());
    }

    void convert(const PlyElement& element, const std::vector<Role>& roles) {
        const std::string what = fmt::format("{} records", quote(element.name));
        for (std::uint64_t i = 0; i < element.count && !roles.empty(); ++i) {
            scanner_.begin_record(i, element.count, what);
            for (const Role role : roles) {
                if (role == Role::coordinate) {
                    put(scanner_.value().coordinate());
                } else if (role == Role::number) {
                    put(scanner_.value().number("a property's value"));
                } else {
                    list(role);
                }
            }
        }
    }

    std::string finish() {
        scanner_.finish();
        return std::move(binary_);
    }

private:
    template <class T>
    void put(T value) {
        binary_.append(std::bit_cast<std::array<char, sizeof(T)>>(value).data(), sizeof(T));
    }

    void list(Role role) {
        const std::int64_t length = scanner_.value().integer("a list's length");
        if (length < 0) scanner_.fail("a list's length is negative");
        put(static_cast<std::uint32_t>(length));
        for (std::int64_t i = 0; i < length; ++i) {
            Scanner& item = scanner_.value();
            if (role == Role::numbers) {
                put(item.number("a list's value"));
            } else if (role == Role::strips && Scanner(item).word() == "-1") {
                put(static_cast<std::int32_t>(item.integer("a strip's end")));
            } else {
                put(item.vertex_index(vertices_));
            }
        }
    }

    RecordScanner scanner_;
    std::uint64_t vertices_ = 0;
    std::string binary_;
};

}  // namespace

std::string ply_text_to_binary(Source& source, PlyHeader& header) {
    std::vector<std::vector<Role>> roles;
    for (PlyElement& element : header.elements) {
        roles.push_back(roles_of(header, element));
        for (std::size_t i = 0; i < element.properties.size(); ++i) {
            PlyProperty& property = element.properties[i];
            const bool indices =
                roles.back()[i] == Role::corners || roles.back()[i] == Role::strips;
            property.type = indices ? Scalar::int32 : Scalar::float64;
            if (property.count_type) property.count_type = Scalar::uint32;
        }
    }
    source.require_memory(2 * header.body.size(), "parsing the file");
    return in_either_layout([&](Layout layout) {
        Converter converter(source, header, layout);
        for (std::size_t i = 0; i < roles.size(); ++i)
            converter.convert(header.elements[i], roles[i]);
        return converter.finish();
    });
}

}  // namespace voxelize::reading
