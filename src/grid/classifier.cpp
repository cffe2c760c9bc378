#include "grid/classifier.hpp"

#include <fmt/format.h>

#include <cfloat>
#include <voxelize/error.hpp>

namespace voxelize {

Classifier classify(const Meaning& meaning, const ValueRange& range, GridHeader& header) {
    using Test = Classifier::Test;
    const Mode stated = meaning.mode.value_or(Mode::solid);
    const GridKind kind = meaning.kind();
    header.mode = kind == GridKind::occupancy ? stated : Mode::solid;
    if (meaning.threshold) {
        if (!(std::abs(*meaning.threshold) <= FLT_MAX))
            throw OptionError("`threshold` must be a finite number");
        return {is_distance(kind) ? Test::below : Test::at_least, false, false,
                static_cast<float>(*meaning.threshold)};
    }
    const auto high = bits_as<float>(range.positive);
    const auto low = -bits_as<float>(range.negative);
    const auto refuse = [&](std::string_view what) {
        const std::string holds = std::isfinite(high) && std::isfinite(low)
                                      ? fmt::format("numbers from {:g} to {:g}", low + 0.0F, high)
                                      : "NaN or infinity";
        return InputError(fmt::format(
            "it holds {}, which are not {}; give `threshold`, the least value of a set voxel",
            holds, what));
    };

    if (kind == GridKind::occupancy) {
        const bool is_whole = low == 0 && range.has_fractions == 0;
        const bool is_binary = is_whole && high <= 1;
        if ((is_binary && !meaning.is_labels) || (meaning.is_mask && meaning.is_integer))
            return {Test::nonzero, false, false, 0};
        if (!is_whole || !(high <= max_parts) || !(meaning.is_integer || meaning.is_labels))
            throw refuse("occupancy, or labels of an integer type");
        header.channels.label = true;
        return {Test::nonzero, false, true, 0};
    }
    header.mode = stated;
    if (kind == GridKind::fraction) {
        if (low != 0 || !(high <= 1)) throw refuse("fractions");
        return {Test::nonzero, false, false, 0};
    }
    const bool is_signed = kind == GridKind::level_set;
    if (!std::isfinite(high) || !std::isfinite(low)) throw refuse("distances");
    if (low != 0 && !is_signed) throw refuse("unsigned distances");
    header.background = std::max({high, -low, meaning.background});
    return {meaning.is_all_active ? Test::always : Test::in_band, is_signed, false,
            header.background};
}

}  // namespace voxelize
