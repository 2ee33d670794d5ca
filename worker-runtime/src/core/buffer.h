#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <new>
#include <span>

namespace hepherd {

using Bytes = std::span<const std::byte>;

/// Bytes that grow without being zeroed, keep their room when cleared, and suit any alignment.
class Buffer {
 public:
  std::byte* data() const { return data_.get(); }
  std::size_t size() const { return size_; }
  Bytes bytes() const { return {data(), size_}; }
  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data());
  }

  void clear() { size_ = 0; }

  void resize(std::size_t size) {
    if (size > capacity_ || !data_) grow(size);
    size_ = size;
  }

  /// Adds room at the end, and returns where it starts.
  std::byte* extend(std::size_t more) {
    resize(size_ + more);
    return data() + size_ - more;
  }

  void append(Bytes more) { std::copy(more.begin(), more.end(), extend(more.size())); }

 private:
  void grow(std::size_t size);

  static constexpr std::align_val_t alignment{64};
  struct Free {
    void operator()(std::byte* memory) const { ::operator delete(memory, alignment); }
  };

  std::unique_ptr<std::byte, Free> data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace hepherd
