#include "engine/payload_client.h"

#include <fcntl.h>

#include <format>

#include "core/error.h"
#include "core/used_file.h"

namespace hepherd {

Bytes PayloadClient::get(PayloadId id, std::uint64_t entry, const Recipe& recipe) {
  const auto held = held_.find(id.series);
  if (held != held_.end() && held->second.first == id.interval) return held->second.second;
  Message answer = ask_(message::WantPayload{id, entry});
  if (std::holds_alternative<message::LoadPayload>(answer)) {
    load(recipe);
    answer = ask_(message::PayloadLoaded{});
  }
  const Bytes bytes = arena_.view(std::get<message::PayloadReady>(answer).extent);
  held_[id.series] = {id.interval, bytes};
  return bytes;
}

void PayloadClient::load(const Recipe& recipe) {
  const File file(recipe.file, O_RDONLY);
  if (recipe.decode) {
    try {
      bool published = false;
      recipe.decode(recipe.file, [&](Bytes bytes) {
        if (std::exchange(published, true)) throw std::logic_error("it gave two results");
        arena_.write(make_room(bytes.size()).offset, bytes);
      });
      if (!published) throw std::logic_error("it gave no result");
    } catch (...) {
      throw Error("bad_payload",
                  std::format("decoding '{}' failed: {}", recipe.file, current_exception_text()));
    }
  } else {
    Extent rest = make_room(file.size());
    file.read_in_blocks(0, rest.size, [&](Bytes block) {
      arena_.write(rest.offset, block);
      rest.offset += block.size();
    });
  }
  if (stamp_of(File(recipe.file, O_RDONLY)) != recipe.stamp) {
    throw Error("input_changed", std::format("'{}' changed while the job ran.", recipe.file));
  }
}

Extent PayloadClient::make_room(std::uint64_t size) {
  return std::get<message::Granted>(ask_(message::AllocatePayload{size})).extents.at(0);
}

}  // namespace hepherd
