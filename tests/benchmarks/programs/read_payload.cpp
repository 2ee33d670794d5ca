// A processor that reads every page of its conditions payload in each event.

#include <hepherd/processor.h>

#include <cstdint>

class ReadPayload : public hepherd::Processor {
 public:
  explicit ReadPayload(hepherd::Setup& setup)
      : payload_(setup.needs<std::uint64_t>("payload")), sum_(setup.writes<std::uint64_t>("sum")) {}

  bool process(hepherd::Event& event) const override {
    const auto payload = event[payload_];
    std::uint64_t sum = event.entry();
    for (std::size_t word = 0; word < payload.size(); word += words_per_page) sum += payload[word];
    event.set(sum_, sum);
    return true;
  }

 private:
  static constexpr std::size_t words_per_page = 512;

  hepherd::Needs<std::uint64_t> payload_;
  hepherd::Writes<std::uint64_t> sum_;
};

HEPHERD_PROCESSOR(ReadPayload)
