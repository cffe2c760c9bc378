#include "reading.hpp"

namespace voxelize::test {
namespace {

std::string object(const std::string& attributes, const Mesh& mesh) {
    return "<object " + attributes + ">" + mesh_xml_of(mesh) + "</object>";
}

const std::string first_item = R"(<item objectid="1"/>)";

}  // namespace

TEST_CASE("3mf: build items only, through nested and mirrored components") {
    const std::string resources =
        object(R"(id="1" name="brick &amp; co")", box({0, 0, 0}, {1, 2, 3})) +
        object(R"(id="9")", box(50, 60)) +
        R"(<object id="2"><components><component objectid="1" transform="0 1 0 -1 0 0 0 0 1 0 0 0"/>
           <component objectid="1" transform="1 0 0 0 1 0 0 0 -1 0 0 0"/></components></object>
           <object id="3"><components><component objectid="2"/></components></object>)";
    const Mesh mesh =
        read_bytes("a.3mf",
                   zip_of(package_of(model_xml_of(
                       resources, R"(<item objectid="3" transform="2 0 0 0 1 0 0 0 1 10 0 0"/>)"))),
                   {.label_by = LabelBy::object});
    CHECK(mesh_bounds(mesh) == Bounds{{6, 0, -3}, {12, 2, 3}});
    CHECK(volume_of(mesh) == 24);
    CHECK(mesh.parts.names == Names{"brick & co", "brick & co"});
}

TEST_CASE("3mf: ids are scoped to their part, whose name may be spelled in several ways") {
    const std::string other = model_xml_of(
        object(R"(id="1")", box(0, 2)) +
            R"(<object id="2"><components><component objectid="1"/></components></object>)",
        "");
    const std::string root = model_xml_of(
        object(R"(id="1")", box(0, 1)) +
            R"(<object id="2"><components><component p:path="/3d/My%20Part.model" objectid="2"/></components></object>)",
        first_item + R"(<item objectid="2"/><item p:path="/3D/my part.model" objectid="1"/>)",
        R"(requiredextensions="p")");
    CHECK(volume_of(
              read_bytes("a.3mf", zip_of(package_of(root, {{"3D/my part.model", other, true}})))) ==
          1 + 8 + 8);
}

TEST_CASE("3mf: faults name their part and line") {
    const std::string good = model_xml_of(object(R"(id="1")", lopsided()), first_item);
    const auto error = [&](std::string_view from, std::string_view to) {
        return error_of("a.3mf", zip_of(package_of(replaced(good, from, to))));
    };
    check_contains(error(R"(x="7.5")", R"(x="nan")"), {"line 5 of", "root.model", "finite"});
    check_contains(error(R"(x="7.5")", ""), {"line 5 of", "'x' is missing"});
    check_contains(error(R"(v1="1")", R"(v1="4")"), {"line 11 of", "out of range"});
    check_contains(error(R"(objectid="1")", R"(objectid="2")"), {"object 2"});
    check_contains(error("<item ", R"(<item p:path="/none.model" )"), {"none.model", "missing"});
    check_contains(error("<item ", R"(<item transform="1 0 0" )"), {"12 numbers"});
    check_contains(error("</model>", ""), {"cut short"});
    check_contains(error(first_item, ""), {"no build items"});
    check_contains(error("<model ", R"(<model xmlns:b="urn:beamlattice" requiredextensions="b" )"),
                   {"beamlattice"});
    check_contains(error_of("a.3mf", replaced(zip_of(package_of(good)), "7.5", "7.6")),
                   {"damaged"});
    check_contains(error_of("a.3mf", zip_of({{"a.stl", "solid"}})), {"ZIP", "unpack"});
}

}  // namespace voxelize::test
