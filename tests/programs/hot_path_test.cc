// After a thread's first, reads and scalar guards neither allocate nor lock.
// This is a program of its own because it replaces operator new.

#include <cstdint>
#include <cstdlib>
#include <future>
#include <new>
#include <string>
#include <thread>

#include "base/locks.h"
#include "gtest/gtest.h"
#include "knobs/config.h"
#include "knobs/context.h"

KNOBS_OPTION(int64_t, hot_n, 1, "Help.", .min = 0, .in_fingerprint = true);
KNOBS_OPTION(
    double, hot_checked, 1, "Help.",
    .check = [](double) { return absl::OkStatus(); });
KNOBS_OPTION(std::string, hot_text, std::string(64, 'x'), "Help.");

namespace {

thread_local int allocations = 0;

}  // namespace

// A sanitizer that brings its own operator new calls this.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" void __sanitizer_malloc_hook(const volatile void* /*block*/,
                                        size_t /*size*/) {
  ++allocations;
}

[[gnu::weak]] void* operator new(size_t size) {
  ++allocations;
  return std::malloc(size);
}
[[gnu::weak]] void* operator new(size_t size, std::align_val_t alignment) {
  ++allocations;
  return std::aligned_alloc(static_cast<size_t>(alignment), size);
}
[[gnu::weak]] void operator delete(void* block,
                                   std::align_val_t /*alignment*/) noexcept {
  std::free(block);
}
[[gnu::weak]] void operator delete(void* block, size_t /*size*/,
                                   std::align_val_t /*alignment*/) noexcept {
  std::free(block);
}
[[gnu::weak]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::weak]] void operator delete(void* block, size_t /*size*/) noexcept {
  std::free(block);
}

namespace {

class HotPathTest : public testing::Test {
 protected:
  HotPathTest() {
    Work();
    EXPECT_GT(allocations, 0);
  }

  int64_t Work() {
    const knobs::Override a(hot_n, 2);
    const knobs::Override b(hot_checked, 3.0);
    return hot_n.Get() + hot_n.GetGlobal() + bound_() +
           *knobs::Config::Global().Read<int64_t>("hot_n") +
           static_cast<int64_t>(hot_text.View()->size());
  }

 private:
  std::function<int64_t()> bound_ = [] {
    const knobs::Override guard(hot_n, 100);
    return knobs::Bind([] { return hot_n.Get(); });
  }();
};

TEST_F(HotPathTest, AllocatesNothing) {
  const uint64_t key = knobs::Fingerprint();
  allocations = 0;
  const bool same_key = knobs::Fingerprint() == key;
  const int64_t sum = Work();
  EXPECT_EQ(allocations, 0);
  EXPECT_EQ(sum, 169);
  EXPECT_TRUE(same_key);
}

// Another thread holds every lock, so a read that took one would hang.
TEST_F(HotPathTest, TakesNoLock) {
  ASSERT_TRUE(hot_text.Set(std::string(64, 'y')).ok());
  std::promise<void> locked;
  std::promise<void> done;
  std::thread holder([&] {
    const knobs::internal::MutexLock first(knobs::internal::commit_mutex);
    const knobs::internal::MutexLock second(knobs::internal::mirror_mutex);
    const knobs::internal::MutexLock third(knobs::internal::registry_mutex);
    locked.set_value();
    done.get_future().wait();
  });
  locked.get_future().wait();
  EXPECT_EQ(Work(), 169);
  done.set_value();
  holder.join();
}

}  // namespace
