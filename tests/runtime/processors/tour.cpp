// Each `mode` uses one part of the interface, rightly or wrongly.

#include <hepherd/processor.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <map>
#include <stdexcept>
#include <vector>

using hepherd::Event;
using hepherd::Setup;
using Process = std::function<bool(Event&)>;

/// Keeps the events that have a jet above 40, and sets nothing but a histogram in the others.
Process jets(Setup& setup) {
  const auto x = setup.reads<float>("x");
  const auto weight = setup.reads<double>("weight");
  const auto count = setup.reads<int>("nJet");
  const auto pt = setup.reads<float[]>("Jet_pt");
  const auto entry = setup.writes<std::uint64_t>("entry");
  const auto hard_pt = setup.writes<float[]>("Hard_pt", "nHard");
  const auto hard_index = setup.writes<std::int16_t[]>("Hard_index", "nHard");
  const auto is_hard = setup.writes<bool[]>("Jet_isHard", "nJet");
  const auto twice = setup.writes<double[]>("Jet_twice", "Jet_pt");
  const auto ends = setup.writes<float[]>("ends");
  const auto ramp = setup.writes<int[]>("ramp");
  const auto hidden = setup.writes<int>("_hidden");
  const auto new_x = setup.writes<double>("x");
  const auto even = setup.fills("even", 4, 0.25, 0.75);
  const auto uneven = setup.fills("uneven", {20, 30, 100});
  return [=](Event& event) {
    event.fill(even, event[x], event[weight]);
    bool any_hard = false;
    for (int i = 0; i < event[count]; ++i) {
      const float value = event[pt][i];
      event.fill(uneven, value);
      event.append(is_hard, value > 40);
      event.append(twice, 2 * value);
      if (value <= 40) continue;
      any_hard = true;
      event.append(hard_pt, value);
      event.append(hard_index, i);
    }
    if (!any_hard) return false;
    event.set(entry, event.entry());
    event.append(ends, -1);
    event.set(ends, {event[pt].front(), event[pt].back()});
    for (std::uint64_t i = 0; i < event.entry() % 100; ++i) event.append(ramp, i);
    event.set(hidden, 3 * event[count]);
    event.set(new_x, 1.0 - event[x]);
    return true;
  };
}

Process draws(Setup& setup) {
  setup.keeps_all();
  const auto random = setup.draws();
  const auto drawn = setup.writes<double[]>("drawn");
  const auto cross_section = setup.generates();
  return [=](Event& event) {
    hepherd::Random& numbers = event[random];
    event.set(drawn, {numbers.uniform(), numbers.normal(5, 2)});
    numbers.bits();
    event.append(drawn, numbers.uniform(-3, 3));
    event.count(cross_section, {.picobarns = 6, .trials = 4, .weight = 0.5});
    return true;
  };
}

/// Writes each parameter as a column; text, as its bytes.
Process parameters(Setup& setup) {
  std::vector<std::function<void(Event&)>> actions;
  const auto show = [&]<class T>(const std::string& name, const std::vector<T>& values) {
    actions.push_back([values, to = setup.writes<T[]>(name)](Event& e) { e.set(to, values); });
  };
  const auto bytes = [](const std::string& text) {
    return std::vector<std::uint8_t>(text.begin(), text.end());
  };
  show("scale", std::vector{setup.parameter<double>("scale")});
  show("truth", std::vector{setup.parameter<bool>("truth", false)});
  show("small", std::vector{setup.parameter<std::uint8_t>("small", 9)});
  show("count", std::vector{setup.parameter<int>("count", 0)});
  show("large", std::vector{setup.parameter<std::uint64_t>("large", 0)});
  show("negative", std::vector{setup.parameter<std::int64_t>("negative", 0)});
  show("absent", std::vector{setup.parameter<int>("absent", 17)});
  show("nested", std::vector{setup.parameter<float>("cuts.pt", 0)});
  show("edges", setup.parameter<std::vector<double>>("edges", {}));
  show("row", setup.parameter<std::vector<std::vector<int>>>("rows", {{}}).back());
  show("label", bytes(setup.parameter<std::string>("label", "")));
  show("year", bytes(setup.parameter<std::string>("year", "")));
  show("source", bytes(setup.source()));
  if (setup.has_parameter("table")) {
    int number = 0;
    std::ifstream(setup.file("table")) >> number;
    show("table", std::vector{number});
  }
  setup.warn("these numbers are preliminary");
  return [=](Event& event) {
    for (const auto& action : actions) action(event);
    return true;
  };
}

int* volatile nowhere = nullptr;
[[gnu::noinline]] void write_through_null() { *nowhere = 1; }

/// The parameter `faults` maps entries to what goes wrong in them.
Process faults(Setup& setup) {
  setup.keeps_all();
  std::map<std::uint64_t, std::string> faults;
  const hepherd::Parameter& given = *setup.find_parameter("faults");
  for (std::size_t i = 0; i < given.keys.size(); ++i) {
    faults[std::stoull(given.keys[i])] = given.items[i].text;
  }
  const auto pt = setup.reads<float[]>("Jet_pt");
  const auto narrow = setup.reads<std::uint8_t>("narrow");
  const auto number = setup.writes<int>("number");
  const auto new_narrow = setup.writes<std::int64_t>("narrow");
  const auto beside = setup.writes<float[]>("Jet_beside", "nJet");
  const auto first = setup.writes<int[]>("Pair_first", "nPair");
  const auto second = setup.writes<int[]>("Pair_second", "nPair");
  const auto seen = setup.fills("seen", 1, 0, 1);
  return [=](Event& event) {
    const auto found = faults.find(event.entry());
    const std::string fault = found != faults.end() ? found->second : "";
    event.fill(seen, 0.5);
    if (fault == "throw") throw std::runtime_error("no calibration");
    if (fault == "throw a number") throw 7;
    if (fault == "crash") write_through_null();
    if (fault == "abort") std::abort();
    if (fault == "index") return event[pt][99] > 0;
    if (fault == "token") return event[hepherd::Reads<int>()] > 0;
    if (fault != "unset") event.set(number, 1);
    event.set(new_narrow, fault == "overflow" ? 1LL << 40 : event[narrow]);
    event.set(beside, event[pt]);
    if (fault == "longer") event.append(beside, 0);
    event.append(first, 1);
    if (fault != "unequal") event.append(second, 2);
    return fault != "drop";
  };
}

Process declares(Setup& setup) {
  const auto mistake = setup.parameter<std::string>("mistake");
  if (mistake == "throw") throw std::runtime_error("no geometry");
  if (mistake == "crash") write_through_null();
  if (mistake == "refuse") setup.refuse_parameter("mistake", "choose another.");
  if (mistake == "unknown column") setup.reads<float[]>("Jet_ptt");
  if (mistake == "array as number") setup.reads<float>("Jet_pt");
  if (mistake == "fraction as whole") setup.reads<int>("x");
  if (mistake == "counter") setup.writes<int>("nJet");
  if (mistake == "other shape") setup.writes<float[]>("x");
  if (mistake == "bad name") setup.writes<int>("two words");
  if (mistake == "edges") setup.fills("falling", {2, 1});
  if (mistake == "twice") {
    setup.writes<int>("again");
    setup.writes<int>("again");
  }
  return [](Event&) { return true; };
}

class Tour : public hepherd::Processor {
 public:
  explicit Tour(Setup& setup) {
    const std::map<std::string, Process (*)(Setup&)> modes = {{"jets", jets},
                                                              {"draws", draws},
                                                              {"parameters", parameters},
                                                              {"faults", faults},
                                                              {"declares", declares}};
    process_ = modes.at(setup.parameter<std::string>("mode"))(setup);
  }
  bool process(Event& event) const override { return process_(event); }

 private:
  Process process_;
};

HEPHERD_PROCESSOR(Tour)
