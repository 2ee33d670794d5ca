#include "steps/source_text.h"

#include <gtest/gtest.h>

namespace hepherd {
namespace {

TEST(SourceText, OnlyFreeIdentifiersCanBeColumns) {
  std::vector<std::string> names;
  for (const auto& name : scan("a.pt + std::abs(b[0]) + 1.e5f + c->x /* d */ + \"e\" // f").names) {
    names.push_back(name.text);
  }
  EXPECT_EQ(names, (std::vector<std::string>{"a", "b", "c"}));
}

TEST(SourceText, ALambdasReturnDoesNotMakeABody) {
  for (const char* text :
       {"return x", "auto y = x; return y;", "if (x) {return 1;} else {return 2;}"}) {
    EXPECT_TRUE(scan(text).is_body) << text;
  }
  for (const char* text : {"x;", "Map(v, [](float x) { return x; });", "[&] { return x; }()",
                           "RVecF{1, 2}", "x // return"}) {
    EXPECT_FALSE(scan(text).is_body) << text;
  }
}

TEST(SourceText, NamesWhatIsUnbalanced) {
  EXPECT_EQ(scan("Sum(x").imbalance, "a '(' is never closed");
  EXPECT_EQ(scan("x } {").imbalance, "a '}' has no '{' before it");
  EXPECT_EQ(scan("x == \"a").imbalance, "a quote is never closed");
  EXPECT_EQ(scan("x == ')' && y > 1'000").imbalance, "");
}

}  // namespace
}  // namespace hepherd
