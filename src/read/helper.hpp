// Runs a library in a helper process with limits on its memory and time, so that its faults end
// only that process, and other formats never load it.
#pragma once

#include <cstring>

#include "platform/helper_protocol.hpp"
#include "read/source.hpp"

/// Makes `name()` give the bytes of a program, so that no installation can lose it.
#define VOXELIZE_EMBED_PROGRAM(name, file)                                            \
    asm(".pushsection .rodata\n" #name "_begin:\n.incbin \"" file "\"\n" #name        \
        "_end:\n.popsection\n");                                                      \
    extern "C" [[gnu::visibility("hidden")]] const char name##_begin[], name##_end[]; \
    std::string_view name() { return {name##_begin, name##_end}; }

namespace voxelize::reading {

struct Helper {
    std::string_view library;       ///< As messages call it.
    std::string_view library_file;  ///< Such as "libassimp".
    std::string_view program;       ///< Its file's name in a portable wheel.
    std::string_view (*image)();    ///< Null for a program that is not embedded.
    std::string_view advice;        ///< For a file that it fails on.
};

/// Sends it `source.contents`, and returns its reply. Its limits grow with `file_size`.
std::string run_helper(Source& source, const Helper& helper, const std::string& argument,
                       std::uint64_t file_size);

class Receiver {
public:
    Receiver(Source& source, const Helper& helper, std::string_view reply)
        : source_(source), helper_(helper), rest_(reply) {}

    void move(void* bytes, std::size_t count);
    void expect(std::uint64_t count, std::size_t item_bytes) const;

    /// Fails with the library's own message, if it gave one.
    void check(const std::string& error) const;

private:
    [[noreturn]] void fail() const;

    Source& source_;
    const Helper& helper_;
    std::string_view rest_;
};

/// Fails unless `bytes` are a whole reply with no `error`. Its contents are not yet checked.
template <class Reply>
Reply decode_reply(Source& source, const Helper& helper, std::string_view bytes) {
    Receiver receiver(source, helper, bytes);
    Transfer transfer(receiver);
    Reply reply;
    transfer(reply);
    receiver.check(reply.error);
    return reply;
}

}  // namespace voxelize::reading
