#include "io/text/decoder.h"

#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>

#include <cstdint>
#include <new>

namespace hepherd::text {
namespace {

using namespace std::string_view_literals;

/// That of `zstd --long=31`.
constexpr int most_window_bits = 31;

std::uint8_t* octets(std::span<char> bytes) {
  return reinterpret_cast<std::uint8_t*>(bytes.data());
}

/// ISA-L, as it inflates text several times as fast as zlib, and libdeflate cannot stream.
class GzipDecoder final : public Decoder {
 public:
  GzipDecoder() {
    isal_inflate_init(&state_);
    start_member();
  }

  std::string_view name() const override { return "gzip"; }

  bool decode(std::span<char>& in, std::span<char>& out) override {
    state_.next_in = octets(in);
    state_.avail_in = static_cast<std::uint32_t>(in.size());
    state_.next_out = octets(out);
    state_.avail_out = static_cast<std::uint32_t>(out.size());
    // `isal_inflate` would read the header too, but forgets its flags between two calls.
    int status = ISAL_DECOMP_OK;
    if (in_header_) {
      status = isal_read_gzip_header(&state_, &header_);
      in_header_ = status != ISAL_DECOMP_OK;
    }
    if (!in_header_) status = isal_inflate(&state_);
    in = in.last(state_.avail_in);
    out = out.last(state_.avail_out);
    if (status == ISAL_INCORRECT_CHECKSUM) throw BadCompression("its checksum is wrong");
    if (status < 0) throw BadCompression("its data are invalid");
    if (in_header_ || state_.block_state != ISAL_BLOCK_FINISH) return false;
    isal_inflate_reset(&state_);
    start_member();
    return true;
  }

 private:
  void start_member() {
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    isal_gzip_header_init(&header_);
    in_header_ = true;
  }

  inflate_state state_{};
  isal_gzip_header header_{};
  bool in_header_ = true;
};

class ZstdDecoder final : public Decoder {
 public:
  ZstdDecoder() {
    if (!state_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(state_.get(), ZSTD_d_windowLogMax, most_window_bits);
  }

  std::string_view name() const override { return "zstd"; }

  bool decode(std::span<char>& in, std::span<char>& out) override {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(state_.get(), &to, &from);
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
    if (ZSTD_isError(status) != 0) throw BadCompression(ZSTD_getErrorName(status));
    return status == 0;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> state_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class XzDecoder final : public Decoder {
 public:
  XzDecoder() { start_member(); }
  XzDecoder(const XzDecoder&) = delete;
  XzDecoder& operator=(const XzDecoder&) = delete;
  ~XzDecoder() override { lzma_end(&state_); }

  std::string_view name() const override { return "xz"; }

  bool decode(std::span<char>& in, std::span<char>& out) override {
    state_.next_in = octets(in);
    state_.avail_in = in.size();
    state_.next_out = octets(out);
    state_.avail_out = out.size();
    const lzma_ret status = lzma_code(&state_, LZMA_RUN);
    in = in.last(state_.avail_in);
    out = out.last(state_.avail_out);
    // The second only says that it needs more input.
    if (status == LZMA_OK || status == LZMA_BUF_ERROR) return false;
    if (status == LZMA_MEM_ERROR) throw std::bad_alloc();
    if (status == LZMA_MEMLIMIT_ERROR) throw BadCompression("it asks for over 2 GiB of memory");
    if (status != LZMA_STREAM_END) throw BadCompression("its data are invalid");
    start_member();
    return true;
  }

 private:
  void start_member() {
    if (lzma_stream_decoder(&state_, std::uint64_t{1} << most_window_bits, 0) != LZMA_OK) {
      throw std::bad_alloc();
    }
  }

  lzma_stream state_{};
};

}  // namespace

std::unique_ptr<Decoder> decoder_for(std::string_view start) {
  if (start.starts_with("\x1F\x8B")) return std::make_unique<GzipDecoder>();
  if (start.starts_with("\xFD\x37zXZ\0"sv)) return std::make_unique<XzDecoder>();
  // pzstd starts with a frame that is to be skipped.
  const bool skippable =
      start.size() >= 4 && (start[0] & 0xF0) == 0x50 && start.substr(1, 3) == "\x2A\x4D\x18";
  if (skippable || start.starts_with("\x28\xB5\x2F\xFD")) return std::make_unique<ZstdDecoder>();
  return nullptr;
}

}  // namespace hepherd::text
