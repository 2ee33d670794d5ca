// Passes each column whose name has a `_` through a processor, in its own type.

#include <hepherd/processor.h>

#include <cstdint>
#include <functional>
#include <ranges>
#include <vector>

class Mirror : public hepherd::Processor {
 public:
  explicit Mirror(hepherd::Setup& setup) {
    for (const hepherd::ColumnInfo& column : setup.columns()) {
      if (column.name.find('_') == std::string::npos) continue;
      declare_as_one_of<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                        std::uint32_t, std::int64_t, std::uint64_t, float, double>(setup, column);
    }
  }

  bool process(hepherd::Event& event) const override {
    for (const auto& action : actions_) action(event);
    return true;
  }

 private:
  template <class... Types>
  void declare_as_one_of(hepherd::Setup& setup, const hepherd::ColumnInfo& column) {
    ((hepherd::type_of<Types>() == column.type ? declare<Types>(setup, column) : void()), ...);
  }

  template <class T>
  void declare(hepherd::Setup& setup, const hepherd::ColumnInfo& column) {
    const std::string& name = column.name;
    if (column.is_array) {
      copy(setup.reads<T[]>(name), setup.writes<T[]>("copy_" + name));
      copy(setup.reads<double[]>(name), setup.writes<double[]>("wide_" + name));
      actions_.push_back(
          [from = setup.reads<T[]>(name), to = setup.writes<T[]>(name)](auto& event) {
            const hepherd::Array<T> values = event[from];
            event.set(to, std::views::reverse(values));
          });
    } else {
      copy(setup.reads<T>(name), setup.writes<T>("copy_" + name));
      copy(setup.reads<double>(name), setup.writes<double>("wide_" + name));
    }
  }

  template <class T>
  void copy(hepherd::Reads<T> from, hepherd::Writes<T> to) {
    actions_.push_back([=](hepherd::Event& event) { event.set(to, event[from]); });
  }

  std::vector<std::function<void(hepherd::Event&)>> actions_;
};

HEPHERD_PROCESSOR(Mirror)
