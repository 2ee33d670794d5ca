#include "process/channel.h"

#include <gtest/gtest.h>
#include <unistd.h>

namespace hepherd {
namespace {

TEST(Channel, PostingToAPeerThatDoesNotReadNeverWaits) {
  auto [left, right] = Channel::make_pair();
  Channel sender(std::move(left));
  Channel receiver(std::move(right));
  const std::string large(5'000'000, 'x');
  sender.post(large);
  sender.post("after");
  EXPECT_TRUE(sender.has_unsent());
  std::optional<std::string> first;
  while (!(first = receiver.poll())) sender.flush();
  sender.flush();
  EXPECT_EQ(first, large);
  EXPECT_EQ(receiver.poll(), "after");
}

TEST(Channel, APeerThatDiesInAMessageGivesOnlyItsWholeOnes) {
  auto [left, right] = Channel::make_pair();
  Channel receiver(std::move(right));
  {
    Channel sender(std::move(left));
    sender.send("whole");
    ASSERT_EQ(write(sender.descriptor(), "\x09\0\0\0\0\0\0\0half", 12), 12);
  }
  EXPECT_EQ(receiver.poll(), "whole");
  EXPECT_EQ(receiver.poll(), std::nullopt);
  EXPECT_TRUE(receiver.closed());
}

}  // namespace
}  // namespace hepherd
