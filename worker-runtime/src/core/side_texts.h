#pragma once

#include <span>

#include "core/survey.h"

namespace hepherd {

/// A `Source` whose files hold text beside their events, and which can show it before `require`.
class WithSideTexts {
 public:
  virtual std::span<const SideText> side_texts() const = 0;

 protected:
  ~WithSideTexts() = default;
};

}  // namespace hepherd
