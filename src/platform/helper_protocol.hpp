// How a helper program's reply crosses the socket between the two processes.
#pragma once

#include <cstdint>
#include <type_traits>

namespace voxelize {

/// The helper reads its input from this descriptor, and writes its reply to it.
inline constexpr int helper_socket = 3;
inline constexpr int helper_out_of_memory = 3;  ///< An exit status.

/// Goes through a reply in one order for both sides. `Wire::move` sends or receives some bytes, and
/// `Wire::expect` may refuse a list's length before memory is taken for it.
template <class Wire>
class Transfer {
public:
    explicit Transfer(Wire& wire) : wire_(wire) {}

    void operator()(auto&... values) { (one(values), ...); }

private:
    template <class T>
    void one(T& value) {
        if constexpr (std::is_trivially_copyable_v<T>) {
            wire_.move(&value, sizeof value);
        } else if constexpr (requires { value.size(); }) {
            list(value);
        } else {
            value.transfer(*this);
        }
    }

    template <class List>
    void list(List& items) {
        using Item = typename List::value_type;
        std::uint64_t count = items.size();
        one(count);
        wire_.expect(count, sizeof(Item));
        items.resize(count);
        if constexpr (std::is_trivially_copyable_v<Item>) {
            if (count > 0) wire_.move(items.data(), count * sizeof(Item));
        } else {
            for (Item& item : items) one(item);
        }
    }

    Wire& wire_;
};

}  // namespace voxelize
