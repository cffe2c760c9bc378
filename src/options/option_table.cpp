#include "options/option_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <ranges>

#include "base/names.hpp"
#include "grid/fields.hpp"
#include "grid/mode_table.hpp"

namespace voxelize {
namespace {

using Text = const std::string&;

/// Numbers between commas, as many as one of `counts`. `wanted` says so for the error.
template <class Number>
std::vector<Number> numbers(Text text, std::initializer_list<std::size_t> counts,
                            std::string_view wanted) {
    const auto refusal = [&] { return WrongValue(std::string(wanted)); };
    std::vector<Number> found;
    for (std::size_t begin = 0; begin <= text.size();) {
        const std::size_t end = std::min(text.find(',', begin), text.size());
        std::string_view word = std::string_view(text).substr(begin, end - begin);
        while (word.starts_with(' ')) word.remove_prefix(1);
        while (word.ends_with(' ')) word.remove_suffix(1);
        if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
        Number& number = found.emplace_back();
        const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), number);
        const bool whole = error == std::errc() && stop == word.data() + word.size();
        if (!whole || !std::isfinite(number)) throw refusal();
        begin = end + 1;
    }
    if (std::ranges::count(counts, found.size()) == 0) throw refusal();
    return found;
}

Resolution parse_resolution(Text text) {
    const auto n = numbers<std::int32_t>(
        text, {1, 3}, "1 or 3 whole numbers from 1 to 65,536, such as 256 or 64,64,32");
    return n.size() == 1 ? Resolution(n[0]) : Resolution(n[0], n[1], n[2]);
}

VoxelSize parse_voxel_size(Text text) {
    const auto h = numbers<double>(text, {1, 3}, "1 or 3 numbers, such as 0.2 or 1,1,0.5");
    return h.size() == 1 ? VoxelSize(h[0]) : VoxelSize(h[0], h[1], h[2]);
}

Bounds parse_bounds(Text text) {
    const auto v = numbers<double>(text, {6}, "6 numbers between commas, such as -1,-1,-1,1,1,1");
    return {{v[0], v[1], v[2]}, {v[3], v[4], v[5]}};
}

double parse_band(Text text) {
    return text == "full" ? full_band : numbers<double>(text, {1}, "a number or 'full'")[0];
}

double parse_alpha_cutoff(Text text) {
    constexpr const char* wanted = "auto, off, or a number from 0 to 1";
    if (text == "auto" || text == "off") return text == "auto" ? auto_cutoff : 0;
    const double cutoff = numbers<double>(text, {1}, wanted)[0];
    if (cutoff < 0 || cutoff > 1) throw WrongValue(wanted);
    return cutoff;
}

Length parse_length(Text text) {
    const bool in_voxels = text.ends_with("vx");
    const std::string number = text.substr(0, text.size() - (in_voxels ? 2 : 0));
    return {numbers<double>(number, {1}, "a length such as 0.5, or voxels such as 2vx")[0],
            in_voxels};
}

Padding parse_pad(Text text) {
    const auto n = numbers<std::int32_t>(text, {1, 6}, "1 or 6 whole numbers from 0 to 32,767");
    return n.size() == 1 ? Padding(n[0]) : Padding(n[0], n[1], n[2], n[3], n[4], n[5]);
}

template <class Number>
Number parse_count(Text text, std::string_view wanted) {
    const Number count = numbers<Number>(text, {1}, wanted)[0];
    if (count == 0) throw WrongValue(std::string(wanted));
    return count;
}

std::vector<std::string> between_commas(Text text) {
    std::vector<std::string> words;
    for (const auto word : std::views::split(text, ','))
        words.emplace_back(word.begin(), word.end());
    return words;
}

void parse_samples(Text text, SampleOptions& samples) {
    constexpr const char* wanted =
        "counts for any of surface, edges, near and uniform, such as surface=1000,near=5000";
    const std::map<std::string, std::uint32_t*> counts{{"surface", &samples.surface},
                                                       {"edges", &samples.edges},
                                                       {"near", &samples.near},
                                                       {"uniform", &samples.uniform}};
    for (const auto& [name, count] : counts) *count = 0;
    for (const std::string& word : between_commas(text)) {
        const std::size_t sign = word.find('=');
        const auto count = counts.find(word.substr(0, sign));
        if (sign == std::string::npos || count == counts.end()) throw WrongValue(wanted);
        *count->second = numbers<std::uint32_t>(word.substr(sign + 1), {1}, wanted)[0];
    }
    if (!samples.any()) throw WrongValue(wanted);
}

void add_joints(Settings& settings, Text text) {
    constexpr const char* wanted = "joints' names and positions, such as elbow=0.5,wrist=-1";
    for (const std::string& word : between_commas(text)) {
        const std::size_t sign = word.rfind('=');
        if (sign == std::string::npos) throw WrongValue(wanted);
        settings.batch.scene.joints[word.substr(0, sign)] =
            numbers<double>(word.substr(sign + 1), {1}, wanted)[0];
    }
}

RobotGeometry parse_geometry(Text text) {
    constexpr std::array<std::string_view, 2> names{"visual", "collision"};
    return parse_name<RobotGeometry>("geometry", names, text);
}

std::array<Length, 2> parse_sigmas(Text text) {
    const std::vector<std::string> words = between_commas(text);
    if (words.empty() || words.size() > 2)
        throw WrongValue("one length or two, such as 0.005,0.05");
    return {parse_length(words.front()), parse_length(words.back())};
}

template <Boolean Operation>
void add_operand(Settings& settings, Text file) {
    settings.batch.operands.push_back({Operation, file});
}

LabelPriority parse_label_priority(Text text) {
    constexpr std::array<std::string_view, 3> names{"last", "first", "smallest"};
    return parse_name<LabelPriority>("label priority", names, text);
}

Vec3 parse_three(Text text) {
    const auto v = numbers<double>(text, {3}, "3 numbers between commas, such as 0,0,90");
    return {v[0], v[1], v[2]};
}

Vec3 parse_scale(Text text) {
    const auto v = numbers<double>(text, {1, 3}, "1 or 3 numbers, such as 25.4 or -1,1,1");
    return v.size() == 1 ? Vec3{v[0], v[0], v[0]} : Vec3{v[0], v[1], v[2]};
}

Matrix4 parse_matrix(Text text) {
    const auto v = numbers<double>(text, {16}, "16 numbers between commas, row by row");
    Matrix4 matrix{};
    for (std::size_t i = 0; i < v.size(); ++i) matrix[i / 4][i % 4] = v[i];
    return matrix;
}

void set_channels(Settings& settings, Text text) {
    settings.batch.adds_channels = false;
    settings.batch.voxels.channels = text == "off" ? Channels{} : parse_channels(text);
}

void set_only(Settings& settings, Text text) {
    std::vector<std::string>& only = settings.batch.only = {""};
    for (const char letter : text) {
        if (letter == ',') only.emplace_back();
        if (letter != ',' && (letter != '.' || !only.back().empty())) only.back() += letter;
    }
}

void set_label_values(Settings& settings, Text text) {
    const auto count = static_cast<std::size_t>(std::ranges::count(text, ',')) + 1;
    settings.batch.voxels.label_values =
        numbers<std::uint16_t>(text, {count}, "whole numbers from 1 to 65,535, such as 3,7,12");
    settings.batch.voxels.channels.label = true;
}

int parse_threads(Text text) {
    const int threads = numbers<int>(text, {1}, "a whole number")[0];
    if (threads < 1) throw OptionError("give 1 or more, or leave it out to use every core");
    return threads;
}

std::vector<OptionRow> output_rows() {
    return {
        {"-o,--output", "PATH",
         "A file for one result, or a folder in which the inputs' tree is mirrored. Needed for "
         "stl, 3mf, glb, ply and obj. [beside the input]",
         [](Settings& s, Text v) { s.batch.output = v; }},
        {"--format", "NAME",
         fmt::format("One of {}. [from -o, else vdb]", fmt::join(format_names(), ", ")),
         [](Settings& s, Text v) { s.batch.format = parse_format(v); }},
        {"--mesh", "smooth|blocks",
         "Write a closed mesh, as stl, 3mf, glb, obj or ply. [for the first three: smooth from sdf "
         "and "
         "fraction, else blocks]",
         [](Settings& s, Text v) { s.batch.mesh = parse_mesh_style(v); }},
        {"--tolerance", "D",
         "Simplify the mesh to within this length, or not at all with 0. [0.1vx]",
         [](Settings& s, Text v) { s.batch.simplify.tolerance = parse_length(v); }},
        {"--faces", "N", "Simplify it to at most so many triangles instead.",
         [](Settings& s, Text v) {
             s.batch.simplify.faces = parse_count<std::uint64_t>(v, "a whole number above 0");
         }},
        {"--samples", "KIND=N,...",
         "Write a training set as npz: so many points on the surface, on its edges, near it and "
         "uniform.",
         [](Settings& s, Text v) { parse_samples(v, s.batch.samples); }},
        {"--near-sigma", "A,B",
         "The two deviations of the near points. [1/400 and 1/40 of the grid]",
         [](Settings& s, Text v) { s.batch.samples.near_sigma = parse_sigmas(v); }},
        {"--seed", "N", "The seed of those points. [0]",
         [](Settings& s, Text v) {
             s.batch.samples.seed =
                 numbers<std::uint64_t>(v, {1}, "a whole number of 0 or more")[0];
         }},
        {"--vdb-type", "float|bool", "The value type of an occupancy grid. [float]",
         [](Settings& s, Text v) { s.batch.vdb_type = parse_vdb_type(v); }},
        {"--preview", "", "Also write a shaded picture, <output>.png.",
         [](Settings& s, Text) { s.batch.preview = true; }},
        {"--force", "", "Also replace files that voxelize did not write, but never an input.",
         [](Settings& s, Text) { s.batch.force = true; }},
    };
}

std::vector<OptionRow> mesh_rows() {
    return {
        {"--exclude", "PATTERN", "Leave out the objects and materials of such a name. It repeats.",
         [](Settings& s, Text v) { s.batch.scene.exclude.push_back(v); }, true},
        {"--joints", "NAME=Q,...", "Pose a URDF, in radians or metres. [all 0]", add_joints, true},
        {"--geometry", "visual|collision", "Which of a URDF's shapes to take. [visual]",
         [](Settings& s, Text v) { s.batch.scene.geometry = parse_geometry(v); }},
        {"--units", "mm|cm|m|in",
         "The unit of a file that states none. Others are converted to it.",
         [](Settings& s, Text v) { s.batch.voxels.move.units = parse_length_unit(v); }},
        {"--up", "y|z", "The input's up axis. [the file's; z for STL, 3MF and 3DS, else y]",
         [](Settings& s, Text v) { s.batch.voxels.up = parse_up_axis(v); }},
        {"--to-up", "y|z", "Turn the mesh about x, so that this axis is up.",
         [](Settings& s, Text v) { s.batch.voxels.move.to_up = parse_up_axis(v); }},
        {"--scale", "S|X,Y,Z", "Scale it. A negative number mirrors.",
         [](Settings& s, Text v) { s.batch.voxels.move.scale = parse_scale(v); }},
        {"--rotate", "X,Y,Z", "Turn it by these degrees, right-handed, about x first.",
         [](Settings& s, Text v) { s.batch.voxels.move.rotate = parse_three(v); }},
        {"--translate", "X,Y,Z", "Move it.",
         [](Settings& s, Text v) { s.batch.voxels.move.translate = parse_three(v); }},
        {"--transform", "A,...,P", "16 numbers, row by row, in place of those three.",
         [](Settings& s, Text v) { s.batch.voxels.move.transform = parse_matrix(v); }},
        {"--normalize", "S", "Centre its box on the origin, and make the longest side S.",
         [](Settings& s, Text v) {
             s.batch.voxels.move.normalize = numbers<double>(v, {1}, "a number")[0];
         }},
        {"--space", "lps|ras",
         "The patient space that it is in. [ras if the file says so, else lps]",
         [](Settings& s, Text v) { s.batch.voxels.move.space = parse_patient_space(v); }},
    };
}

std::vector<OptionRow> grid_rows() {
    return {
        {"-r,--res,--resolution", "N|X,Y,Z", "Voxels per side, up to 65536. [256]",
         [](Settings& s, Text v) { s.batch.voxels.resolution = parse_resolution(v); }},
        {"--voxel-size", "H|X,Y,Z", "A voxel's sides in the mesh's units, in place of --res.",
         [](Settings& s, Text v) { s.batch.voxels.voxel_size = parse_voxel_size(v); }},
        {"--bounds", "X0,Y0,Z0,X1,Y1,Z1", "Fix the region. Not with --pad or --tight.",
         [](Settings& s, Text v) { s.batch.voxels.bounds = parse_bounds(v); }},
        {"--pad", "N|X0,X1,Y0,Y1,Z0,Z1",
         "Empty layers on each side. [0; for sdf and udf, the band]",
         [](Settings& s, Text v) { s.batch.voxels.pad = parse_pad(v); }},
        {"--tight", "", "Drop the layers that only make the grid a cube.",
         [](Settings& s, Text) { s.batch.voxels.tight = true; }},
        {"--like", "FILE",
         "The grid of a NIfTI or NRRD image, a VDB or a sidecar, in place of all of the above.",
         [](Settings& s, Text v) { s.batch.like = v; }},
    };
}

std::string mode_help() {
    std::string help =
        "Which voxels are set. [surface; filled for a closed mesh, or sdf if it is smooth; solid "
        "for a segmentation or an operation]";
    for (const ModeRow& row : mode_table) help += fmt::format("\n  {:14}{}", row.name, row.summary);
    return help;
}

std::string channels_help() {
    return fmt::format(
        "More values for each voxel: {}; or off. [colours in vox and glb; labels in a merged "
        "segmentation]",
        fmt::join(names_of(std::span(fields).subspan(1)), ", "));
}

std::vector<OptionRow> voxel_rows() {
    return {
        {"-m,--mode", "NAME", mode_help(),
         [](Settings& s, Text v) { s.batch.voxels.mode = parse_mode(v); }},
        {"--inside", "NAME",
         "What counts as inside. auto: winding, once faces are turned to the viewer. hidden: "
         "sheets enclose nothing, and all that is sealed in is set. below: under the surface, "
         "along --up. winding, parity: faces as they are. [auto]",
         [](Settings& s, Text v) { s.batch.voxels.inside = parse_inside(v); }},
        {"--band", "W|full", "Half-width of a distance band, in voxels. [3]",
         [](Settings& s, Text v) { s.batch.voxels.band = parse_band(v); }},
        {"--alpha-cutoff", "auto|off|T",
         "In the surface modes and filled, leave out what has less alpha than T, or than its "
         "material asks. [auto]",
         [](Settings& s, Text v) { s.batch.voxels.alpha_cutoff = parse_alpha_cutoff(v); }},
        {"--threshold", "T", "For an input that is a grid: set the voxels of at least this value.",
         [](Settings& s, Text v) { s.batch.threshold = numbers<double>(v, {1}, "a number")[0]; }},
        {"--channels", "A,B", channels_help(), set_channels},
        {"--label-by", "NAME",
         "What a label stands for: file, object or material. [file with --merge, else object]",
         [](Settings& s, Text v) { s.batch.label_by = parse_label_by(v); }},
        {"--label-priority", "NAME",
         "The part that labels a voxel that several hold: last, first or smallest. [smallest]",
         [](Settings& s, Text v) { s.batch.voxels.label_priority = parse_label_priority(v); }},
        {"--label-values", "A,B,...", "Each part's label. It adds the label channel. [1,2,...]",
         set_label_values},
    };
}

std::vector<OptionRow> operation_rows() {
    return {
        {"--union", "FILE",
         "Add a mesh or a grid. These three repeat, and apply in the order typed.",
         add_operand<Boolean::unite>, true},
        {"--subtract", "FILE", "Cut one out.", add_operand<Boolean::subtract>, true},
        {"--intersect", "FILE", "Keep what is in both.", add_operand<Boolean::intersect>, true},
        {"--clearance", "D",
         "Grow what is subtracted. Lengths are in the mesh's units, or in voxels as 2vx.",
         [](Settings& s, Text v) { s.batch.clearance = parse_length(v); }},
        {"--close", "D", "Move the surface out and back, which seals holes and fillets.",
         [](Settings& s, Text v) { s.batch.voxels.close = parse_length(v); }},
        {"--open", "D", "Move it in and back, which rounds and removes what is thin.",
         [](Settings& s, Text v) { s.batch.voxels.open = parse_length(v); }},
        {"--smooth", "D", "Smooth over this length, and keep the volume.",
         [](Settings& s, Text v) { s.batch.voxels.smooth = parse_length(v); }},
        {"--offset", "D", "Move the surface outward, or inward if negative.",
         [](Settings& s, Text v) { s.batch.voxels.offset = parse_length(v); }},
        {"--hollow", "T", "Keep only a wall this thick inside that surface.",
         [](Settings& s, Text v) { s.batch.voxels.hollow = parse_length(v); }},
        {"--invert", "", "Swap inside and outside within the grid.",
         [](Settings& s, Text) { s.batch.voxels.invert = true; }},
        {"--fill-voids", "", "Fill the spaces that do not reach the grid's border.",
         [](Settings& s, Text) { s.batch.voxels.fill_voids = true; }},
        {"--keep", "largest|N", "Keep the largest face-connected piece, or the N largest.",
         [](Settings& s, Text v) {
             s.batch.voxels.keep = v == "largest" ? 1
                                                  : parse_count<std::uint32_t>(
                                                        v, "'largest' or a whole number above 0");
         }},
    };
}

std::vector<OptionRow> batch_rows() {
    return {
        {"--merge", "", "Put all inputs into one grid and one output.",
         [](Settings& s, Text) { s.batch.merge = true; }},
        {"--shared-grid", "", "One output each, all on the grid that fits every input.",
         [](Settings& s, Text) { s.batch.shared_grid = true; }},
        {"--only", "EXT,...", "The extensions to search folders for, such as vdb,nii.gz. [meshes']",
         set_only},
        {"--skip-existing", "", "Skip an output that was made from the same inputs and options.",
         [](Settings& s, Text) { s.batch.skip_existing = true; }},
        {"--shard", "I/N", "Take part I of N of the inputs, counted from 0.",
         [](Settings& s, Text v) { s.batch.shard = parse_shard(v); }},
    };
}

std::vector<OptionRow> machine_rows() {
    return {
        {"--device", "NAME", "cpu, cuda, cuda:N, or auto, which takes a GPU if it can. [auto]",
         [](Settings& s, Text v) { s.device.device = v; }},
        {"--threads", "N", "CPU threads. [all that the process may use]",
         [](Settings& s, Text v) { s.batch.threads = s.device.threads = parse_threads(v); }},
        {"--max-memory", "SIZE",
         "The back end's working memory, such as 512M or 2G. Larger jobs run in tiles. [what is "
         "free]",
         [](Settings& s, Text v) { s.device.max_memory = parse_memory_size(v); }},
    };
}

std::vector<OptionRow> report_rows() {
    return {
        {"--json", "", "Print one JSON object a line, one for each input.",
         [](Settings& s, Text) { s.json = true; }},
        {"-q,--quiet", "", "Print no summary and no progress.",
         [](Settings& s, Text) { s.quiet = true; }},
        {"--version", "", "Print the versions and the GPUs found.",
         [](Settings& s, Text) { s.action = Action::version; }},
        {"-h,--help", "", "Print this.", [](Settings& s, Text) { s.action = Action::help; }},
    };
}

}  // namespace

std::string OptionRow::flag() const {
    const std::string_view longer = names.substr(names.find("--"));
    return std::string(longer.substr(0, longer.find(',')));
}

std::string OptionRow::keyword() const {
    std::string word(names.substr(names.rfind("--") + 2));
    std::ranges::replace(word, '-', '_');
    return word;
}

const std::vector<OptionGroup>& option_groups() {
    static const std::vector<OptionGroup> groups{{"Output", output_rows()},
                                                 {"Mesh, in this order", mesh_rows()},
                                                 {"Grid", grid_rows()},
                                                 {"Voxels", voxel_rows()},
                                                 {"Operations, in this order", operation_rows()},
                                                 {"Batches", batch_rows()},
                                                 {"Machine", machine_rows()},
                                                 {"Reporting", report_rows()}};
    return groups;
}

const OptionRow* find_option(std::string_view keyword) {
    static const auto by_keyword = [] {
        std::map<std::string, const OptionRow*, std::less<>> rows;
        for (const OptionGroup& group : option_groups()) {
            for (const OptionRow& row : group.rows) rows[row.keyword()] = &row;
        }
        return rows;
    }();
    const auto found = by_keyword.find(keyword);
    return found == by_keyword.end() ? nullptr : found->second;
}

}  // namespace voxelize
