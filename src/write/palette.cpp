#include "write/palette.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "grid/grid_data.hpp"

namespace voxelize::writing {
namespace {

constexpr std::size_t cell_count = 1 << 18;

/// Colours that agree in the top six bits of each component share a cell.
std::size_t cell_of(const Color& color) {
    return static_cast<std::size_t>(color[0] >> 2 << 12 | color[1] >> 2 << 6 | color[2] >> 2);
}

struct Cell {
    std::size_t index = 0;
    Vec3 mean{};
    double weight = 0;
};

std::vector<Cell> histogram(std::span<const Color> used, bool with_white) {
    std::vector<Cell> cells(cell_count);
    const auto add = [&](const Color& color) {
        Cell& cell = cells[cell_of(color)];
        cell.index = cell_of(color);
        cell.weight += 1;
        for (std::size_t i = 0; i < 3; ++i) cell.mean[i] += color[i];
    };
    std::ranges::for_each(used, add);
    if (with_white) add(white);
    std::erase_if(cells, [](const Cell& cell) { return cell.weight == 0; });
    for (Cell& cell : cells) {
        for (double& sum : cell.mean) sum /= cell.weight;
    }
    return cells;
}

struct Cluster {
    std::span<Cell> cells;
    Vec3 mean{};
    Vec3 error{};  ///< The sum of squared differences from the mean.

    explicit Cluster(std::span<Cell> members) : cells(members) {
        for (std::size_t i = 0; i < 3; ++i) {
            double weight = 0;
            for (const Cell& cell : cells) {
                mean[i] += cell.weight * cell.mean[i];
                weight += cell.weight;
            }
            mean[i] /= weight;
            for (const Cell& cell : cells) {
                error[i] += cell.weight * (cell.mean[i] - mean[i]) * (cell.mean[i] - mean[i]);
            }
        }
    }

    [[nodiscard]] double worst_error() const {
        return cells.size() > 1 ? std::ranges::max(error) : 0;
    }
};

/// Again and again, the cluster with the most error is cut at its mean, across its widest axis.
std::vector<Cluster> clusters_of(std::span<Cell> cells) {
    std::vector<Cluster> clusters{Cluster(cells)};
    while (clusters.size() < Palette::capacity) {
        Cluster& worst = *std::ranges::max_element(clusters, {}, &Cluster::worst_error);
        const auto axis = std::ranges::max_element(worst.error) - worst.error.begin();
        const auto above = std::ranges::partition(
            worst.cells, [&](const Cell& cell) { return cell.mean[axis] < worst.mean[axis]; });
        if (above.empty() || above.size() == worst.cells.size()) break;
        worst = Cluster(worst.cells.first(worst.cells.size() - above.size()));
        clusters.emplace_back(std::span(above.begin(), above.end()));
    }
    return clusters;
}

std::uint8_t nearest(const std::vector<Color>& colors, const Vec3& wanted) {
    std::pair best{std::numeric_limits<double>::max(), std::size_t{0}};
    for (std::size_t index = 0; index < colors.size(); ++index) {
        double distance = 0;
        for (std::size_t i = 0; i < 3; ++i) {
            distance += (colors[index][i] - wanted[i]) * (colors[index][i] - wanted[i]);
        }
        if (distance < best.first) best = {distance, index};
    }
    return static_cast<std::uint8_t>(best.second);
}

}  // namespace

Palette::Palette(std::span<const Color> used, bool with_white) {
    if (with_white) colors_.push_back(white);
    if (!keep_exactly(used)) quantize(used, with_white);
}

bool Palette::keep_exactly(std::span<const Color> used) {
    for (std::size_t i = 0; i < used.size() && colors_.size() <= capacity; ++i) {
        if (i > 0 && used[i] == used[i - 1]) continue;
        const auto place = std::ranges::lower_bound(colors_, used[i]);
        if (place == colors_.end() || *place != used[i]) colors_.insert(place, used[i]);
    }
    return colors_.size() <= capacity;
}

void Palette::quantize(std::span<const Color> used, bool with_white) {
    std::vector<Cell> cells = histogram(used, with_white);
    colors_.clear();
    for (const Cluster& cluster : clusters_of(cells)) {
        Color& color = colors_.emplace_back();
        for (std::size_t i = 0; i < 3; ++i) {
            color[i] = static_cast<std::uint8_t>(std::lround(cluster.mean[i]));
        }
    }
    index_by_cell_.resize(cell_count);
    for (const Cell& cell : cells) index_by_cell_[cell.index] = nearest(colors_, cell.mean);
}

std::uint8_t Palette::index_of(const Color& color) const {
    if (!index_by_cell_.empty()) return index_by_cell_[cell_of(color)];
    return static_cast<std::uint8_t>(std::ranges::lower_bound(colors_, color) - colors_.begin());
}

}  // namespace voxelize::writing
