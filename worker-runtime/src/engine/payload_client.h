#pragma once

#include <map>

#include "core/conditions.h"
#include "engine/messages.h"

namespace hepherd {

/// One thread's side of the `PayloadLedger`, for the length of one task.
class PayloadClient final : public Payloads {
 public:
  /// Both must outlive it.
  PayloadClient(Arena& arena, const Ask& ask) : arena_(arena), ask_(ask) {}

  Bytes get(PayloadId id, std::uint64_t entry, const Recipe& recipe) override;

 private:
  void load(const Recipe& recipe);
  Extent make_room(std::uint64_t size);

  Arena& arena_;
  const Ask& ask_;
  /// By series: the interval, and its bytes.
  std::map<std::size_t, std::pair<std::size_t, Bytes>> held_;
};

}  // namespace hepherd
