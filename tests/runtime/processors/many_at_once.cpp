// Keeps the events that have jets. `fault` goes wrong in any group that holds the entry `at`.

#include <hepherd/range_processor.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <vector>

class ManyAtOnce : public hepherd::RangeProcessor {
 public:
  explicit ManyAtOnce(hepherd::Setup& setup)
      : fault_(setup.parameter<std::string>("fault", "")),
        at_(setup.parameter<std::uint64_t>("at", 0)),
        pt_(setup.reads<double[]>("Jet_pt")),
        same_pt_(setup.writes<double[]>("Jet_samePt", "nJet")),
        sum_(setup.writes<double>("sum")),
        drawn_(setup.writes<double>("drawn")),
        random_(setup.draws()),
        histogram_(setup.fills("pt", {0, 40, 1000})) {}

  void process(hepherd::Events& events) const override {
    const std::size_t size = events.entries().size();
    const std::string fault = std::ranges::count(events.entries(), at_) > 0 ? fault_ : "";
    const hepherd::Values jets = events.read(pt_);
    const auto* pt = static_cast<const double*>(jets.data);
    events.fill(histogram_, {pt, jets.size}, {});
    if (fault == "throw") throw std::runtime_error("no calibration");
    if (fault == "abort") std::abort();
    if (fault_ == "groups" && size > 1) throw std::runtime_error("one at a time");

    std::vector<double> sums;
    std::vector<double> drawn;
    const auto mask = std::make_unique<bool[]>(size);
    for (std::size_t i = 0; i < size; ++i) {
      sums.push_back(std::accumulate(pt + jets.offsets[i], pt + jets.offsets[i + 1], 0.0));
      drawn.push_back(events.random(random_)[i].uniform());
      mask[i] = jets.offsets[i + 1] > jets.offsets[i];
    }
    events.keep({mask.get(), size});
    events.write(same_pt_, jets);
    events.write(sum_, {sums.data(), fault == "short" ? size - 1 : size});
    events.write(drawn_, {drawn.data(), size});
  }

 private:
  std::string fault_;
  std::uint64_t at_;
  hepherd::Reads<double[]> pt_;
  hepherd::Writes<double[]> same_pt_;
  hepherd::Writes<double> sum_;
  hepherd::Writes<double> drawn_;
  hepherd::Draws random_;
  hepherd::Fills histogram_;
};

HEPHERD_PROCESSOR(ManyAtOnce)
