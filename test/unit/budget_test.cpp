#include "core/budget.h"

#include <gtest/gtest.h>

#include <thread>
#include <vector>

#include "core/buffer.h"
#include "test/support/thrown_cause.h"

namespace vs::test {
namespace {

TEST(Budget, GivesOutExactlyItsLimit) {
  Budget budget(100);
  budget.take(60);
  EXPECT_EQ(thrown_cause([&] { budget.take(41); }), Cause::kOutOfMemory);
  EXPECT_EQ(thrown_cause([&] { budget.take(SIZE_MAX); }), Cause::kOutOfMemory);
  budget.take(40);
  EXPECT_EQ(budget.available(), 0U);
}

TEST(Budget, RemembersItsPeak) {
  Budget budget(100);
  { const Reservation earlier(budget, 70); }
  const Reservation later(budget, 10);
  EXPECT_EQ(budget.available(), 90U);
  EXPECT_EQ(budget.peak(), 70U);
}

TEST(Budget, NamesItsSettingWhenItRefuses) {
  Budget budget(0, "vibespatial.gpu_memory");
  try {
    budget.take(1);
    FAIL() << "an empty budget gave a byte";
  } catch (const Error& error) {
    EXPECT_NE(error.hint.find("vibespatial.gpu_memory"), std::string::npos) << error.hint;
  }
}

TEST(Budget, IsNotOverdrawnByThreads) {
  constexpr size_t kLimit = 400'000;
  Budget budget(kLimit);
  std::atomic<size_t> granted = 0;
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      while (!thrown_cause([&] { budget.take(1); })) ++granted;
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(granted, kLimit);
}

TEST(Buffer, KeepsItsContentsAsItGrows) {
  constexpr size_t kCount = 1'000'000;
  Budget budget(size_t{1} << 30);
  Buffer<size_t> buffer(budget);
  for (size_t i = 0; i < kCount; ++i) buffer.push_back(i);
  ASSERT_EQ(buffer.size(), kCount);
  for (size_t i = 0; i < kCount; ++i) ASSERT_EQ(buffer[i], i);
  EXPECT_GE(budget.peak(), kCount * sizeof(size_t));
}

TEST(Buffer, CanFillItsBudgetAndSurvivesARefusal) {
  Budget budget(1000 * sizeof(int));
  Buffer<int> buffer(budget);
  for (int i = 0; i < 1000; ++i) buffer.push_back(i);
  EXPECT_EQ(thrown_cause([&] { buffer.push_back(0); }), Cause::kOutOfMemory);
  ASSERT_EQ(buffer.size(), 1000U);
  EXPECT_EQ(buffer.back(), 999);
}

TEST(Buffer, RepaysTheRightBudgetAfterMoves) {
  Budget first(1000);
  Budget second(2000);
  {
    Buffer<char> source(first, 100);
    Buffer<char> target(second, 300);
    target = Buffer<char>(std::move(source));
    EXPECT_EQ(target.size(), 100U);
    EXPECT_EQ(first.available(), 900U);
  }
  EXPECT_EQ(first.available(), 1000U);
  EXPECT_EQ(second.available(), 2000U);
}

}  // namespace
}  // namespace vs::test
