// Writes what it finds in the conditions `gains`: raw doubles, or text that it decodes.

#include <hepherd/processor.h>

#include <fstream>

#include "journal.h"

class ReadGains : public hepherd::Processor {
 public:
  explicit ReadGains(hepherd::Setup& setup)
      : overwrite_at_(setup.parameter<std::uint64_t>("overwrite_at", UINT64_MAX)),
        gain_(setup.writes<double>("gain")),
        size_(setup.writes<std::uint64_t>("size")) {
    const auto journal = setup.parameter<std::string>("journal", "");
    const auto decode = [journal](const std::string& path) {
      note(journal, "decode=" + path.substr(path.rfind('/') + 1));
      while (access((path + ".hold").c_str(), F_OK) == 0) usleep(1000);
      std::vector<double> gains;
      std::ifstream text(path);
      for (double gain = 0; text >> gain;) gains.push_back(gain);
      if (!text.eof()) throw std::runtime_error("a gain is not a number");
      return gains;
    };
    gains_ = journal.empty() ? setup.needs<double>("gains") : setup.needs<double>("gains", decode);
  }

  bool process(hepherd::Event& event) const override {
    const auto gains = event[gains_];
    if (event.entry() == overwrite_at_) *const_cast<volatile double*>(gains.data()) = -1;
    event.set(gain_, gains[event.entry() % gains.size()]);
    event.set(size_, gains.size());
    return true;
  }

 private:
  std::uint64_t overwrite_at_;
  hepherd::Writes<double> gain_;
  hepherd::Writes<std::uint64_t> size_;
  hepherd::Needs<double> gains_;
};

HEPHERD_PROCESSOR(ReadGains)
