#include "core/buffer.h"

namespace hepherd {

void Buffer::grow(std::size_t size) {
  const std::size_t capacity = std::max(size, 2 * capacity_);
  decltype(data_) larger(static_cast<std::byte*>(::operator new(capacity, alignment)));
  if (size_ != 0) std::memcpy(larger.get(), data(), size_);
  data_ = std::move(larger);
  capacity_ = capacity;
}

}  // namespace hepherd
