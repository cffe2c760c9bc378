#include "reading.hpp"

namespace voxelize::test {

TEST_CASE("off: every kind of header") {
    const auto check = [](const std::string& header, const std::string& extra) {
        INFO(header);
        const Mesh mesh = read_bytes(
            "a.off",
            header + replaced("\n1 2 3\n4 5 6\n7 8 0\n", "\n", extra + "\n").substr(extra.size()) +
                "3 0 1 2\n");
        CHECK(corners_of(mesh) == Doubles{1, 2, 3, 4, 5, 6, 7, 8, 0});
    };
    for (const char* header : {"OFF\n3 1 0", "OFF 3 1 3", "OFF3 1 0", "3 1 0",
                               "# a\n\nOFF\n# b\n3 1", "nOFF\n3\n3 1 0"}) {
        check(header, "");
    }
    check("COFF\n3 1 0", " 255 0 0 255");
    check("NOFF\n3 1 0", " 0 0 1");
    check("STCNOFF\n3 1 0", " 0 0 1 1 1 1 1 .5 .5");
    check("4OFF\n3 1 0", " 1");
}

TEST_CASE("off: records may share or span lines if every word is accounted for") {
    CHECK(read_bytes("a.off", "OFF 3 1 0 0 0 0 1 0 0 0 1 0\n3\n2 1 0").indices == Indices{2, 1, 0});
}

TEST_CASE("off: faults name their line") {
    const std::string start = "OFF\n3 2 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";
    for (const char* face :
         {"3 0 1 3\n", "3 0 1 -1\n", "3 0 1 4294967298\n", "4 0 1 2\n", "-3 0 1 2\n"}) {
        check_contains(error_of("a.off", start + face), {"line 7:"});
    }
    check_contains(error_of("a.off", "NOFF 3 1 0\n0 0 0 0 0 1\n1 0 0 0 1\n0 1 0 0 0 1\n3 0 1 2"),
                   {"line 3:", "missing"});
    check_contains(error_of("a.off", start), {"line 6:", "cut short", "1 of its 2 faces"});
    CHECK(warning_codes(read_bytes("a.off", start + "2 0 1\n")) == Names{"points_and_lines"});
    CHECK(warning_codes(read_bytes("a.off", start + "3 0 1 2\n3 0 1 2\n")) ==
          Names{"trailing_data"});
    check_contains(error_of("a.off", "OFF BINARY\n" + bytes_of({3, 1, 0})), {"binary OFF"});
}

}  // namespace voxelize::test
