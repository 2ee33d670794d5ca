#pragma once

#include <cstdint>
#include <vector>

#include "core/buffer.h"

// Where ROOT streams a pointer, it names the object's class once in an entry. Later mentions of
// that class, and later pointers to that object, are links: positions in the basket, which go wrong
// when the entry moves. So such an entry travels with its links counted from its own start,
// followed by a trailer of 32-bit numbers: where in it each link is, then how many there are.
namespace hepherd {

/// Makes `links` the places of an entry's links to classes. `base` is the position that it was
/// written at. False if some bytes may be a link to an object, or may be a number: only the classes
/// can tell.
bool find_links(Bytes entry, std::uint32_t base, std::vector<std::uint32_t>& links);

/// Appends the entry as it travels.
void append_unlinked(Bytes entry, std::uint32_t base, const std::vector<std::uint32_t>& links,
                     Buffer& to);

/// Appends an entry that has travelled, for a basket in which it will be at `base`.
void append_relinked(Bytes travelled, std::uint32_t base, Buffer& to);

/// A word with this bit is an object's length, and the class's tag comes next.
inline constexpr std::uint32_t byte_count_bit = 0x40000000;
inline constexpr std::uint32_t class_link_bit = 0x80000000;
/// The class's name comes next.
inline constexpr std::uint32_t new_class_tag = 0xffffffff;

}  // namespace hepherd
