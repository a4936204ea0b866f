// What knobs allocates, and that reads and scalar guards take no lock.
// This is a program of its own because it replaces operator new.

#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <future>
#include <new>
#include <string>
#include <thread>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "base/locks.h"
#include "gtest/gtest.h"
#include "knobs/knobs.h"

KNOBS_OPTION(knobs::Bytes, hot_size, knobs::Bytes(1), "");
KNOBS_OPTION(std::chrono::milliseconds, hot_wait, {}, "");
KNOBS_OPTION(int64_t, hot_n, 1, "Help.", .min = 0, .in_fingerprint = true);
KNOBS_OPTION(
    double, hot_checked, 1, "Help.",
    .check = [](double) { return absl::OkStatus(); });
KNOBS_OPTION(int, hot_unused, 0, "Help.");
KNOBS_OPTION(int, hot_plain, 5, "Help.");
KNOBS_OPTION(std::vector<int>, hot_list, {}, "Help.");
KNOBS_OPTION(std::string, hot_text, std::string(64, 'x'), "Help.");

namespace {

thread_local int allocations = 0;
thread_local size_t allocated_bytes = 0;

void Count(size_t size) {
  ++allocations;
  allocated_bytes += size;
}

template <typename Work>
size_t BytesAllocatedBy(Work work) {
  allocated_bytes = 0;
  work();
  return allocated_bytes;
}

}  // namespace

// A sanitizer that brings its own operator new calls this.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" void __sanitizer_malloc_hook(const volatile void* /*block*/,
                                        size_t size) {
  Count(size);
}

[[gnu::weak]] void* operator new(size_t size) {
  Count(size);
  return std::malloc(size);
}
[[gnu::weak]] void* operator new(size_t size, std::align_val_t alignment) {
  Count(size);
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

knobs::Spec<int> Secret(bool secret) {
  knobs::Spec<int> spec;
  spec.secret = secret;
  return spec;
}

class HotPathTest : public testing::Test {
 protected:
  HotPathTest() {
    Work();
    EXPECT_GT(allocations, 0);
  }

  int64_t Work() {
    const knobs::Override a(hot_n, 2);
    const knobs::Override b(hot_checked, 3.0);
    const knobs::Override c(hot_size, knobs::Bytes(20));
    const knobs::Override d(hot_wait, std::chrono::seconds(1));
    return hot_size.Get().count() + hot_wait.Get().count() + hot_n.Get() +
           hot_n.GetGlobal() + bound_() +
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
  EXPECT_EQ(sum, 1189);
  EXPECT_TRUE(same_key);
}

TEST_F(HotPathTest, ARecurringRequestAllocatesNothing) {
  knobs::TaskOverrides task;
  const auto request = [&](int64_t n, const char* text) {
    const knobs::Override a(hot_n, n);
    const knobs::Override b(hot_text, text);
    return knobs::Bind(
        [] { return knobs::Fingerprint() + hot_text.View()->size(); })();
  };
  const uint64_t first = request(5, "abc");
  request(6, "abc");
  allocations = 0;
  const uint64_t other = request(6, "xyz");
  const uint64_t again = task.Run([&] { return request(5, "def"); });
  EXPECT_EQ(allocations, 0);
  EXPECT_EQ(again, first);
  EXPECT_NE(other, first);
}

TEST_F(HotPathTest, RecurringNestedGuardsOnAStringAllocateNothing) {
  const auto nest = [](const char* outer, const char* inner) {
    const knobs::Override a(hot_text, outer);
    const knobs::Override b(hot_text, inner);
    return hot_text.View()->size();
  };
  nest("a", "b");
  EXPECT_EQ(BytesAllocatedBy([&] { EXPECT_EQ(nest("c", "def"), 3U); }), 0U);
}

// Another thread holds every lock, so a read that took one would hang.
TEST_F(HotPathTest, TakesNoLock) {
  ASSERT_TRUE(hot_text.Set(std::string(64, 'y')).ok());
  ASSERT_EQ(hot_plain.Get(), 5);
  (void)hot_unused.Get();  // This evaluation pauses direct reads of hot_plain.
  std::promise<void> locked;
  std::promise<void> done;
  std::thread holder([&] {
    const knobs::internal::MutexLock first(knobs::internal::commit_mutex);
    const knobs::internal::MutexLock second(knobs::internal::flags_mutex);
    const knobs::internal::MutexLock third(knobs::internal::registry_mutex);
    locked.set_value();
    done.get_future().wait();
  });
  locked.get_future().wait();
  EXPECT_EQ(Work(), 1189);
  std::thread([] { EXPECT_EQ(hot_n.Get() + hot_plain.Get(), 6); }).join();
  done.set_value();
  holder.join();
}

// A signal handler may make any of these reads.
TEST_F(HotPathTest, NoReadOfAScalarAllocatesOnAnyThread) {
  std::vector<const knobs::Option<int>*> options;
  const auto read_all = [&] {
    int sum = 0;
    EXPECT_EQ(BytesAllocatedBy([&] {
                for (const auto* option : options)
                  sum += option->Get() + option->GetGlobal();
              }),
              0U);
    EXPECT_EQ(sum, 200);
  };
  const knobs::Override made_before_the_options(hot_n, 3);
  for (int i = 0; i < 100; ++i) {
    options.push_back(*knobs::Config::Global().Define<int>(
        "hot_" + std::to_string(i), 1, "", Secret(i % 2 == 0)));
    (void)options.back()->Get();
    std::thread([&] {
      const knobs::Override guard(*options.back(), 2);
    }).join();
  }
  read_all();
  std::thread(read_all).join();
}

TEST_F(HotPathTest, BindDoesNotGrowWithTheNumberOfOptions) {
  const auto bytes_to_bind = [](const knobs::Option<std::string>& option) {
    const knobs::Override guard(option, "a");
    const knobs::Override second(hot_n, 2);
    const knobs::Override third(hot_n, 3);  // A smaller set might be reused.
    return BytesAllocatedBy([] { (void)knobs::Bind([] {}); });
  };
  const knobs::Option<std::string>* last = nullptr;
  for (int i = 0; i < 1000; ++i) {
    last = *knobs::Config::Global().Define<std::string>(
        "many_" + std::to_string(i), "", "");
    (void)last->Get();
  }
  EXPECT_EQ(bytes_to_bind(*last), bytes_to_bind(hot_text));
}

TEST_F(HotPathTest, LoadDoesNotGrowWithOtherFilesOrWithAnIgnoredList) {
  const std::string stem =
      testing::TempDir() + "hot" + std::to_string(getpid());
  const auto bytes_to_load = [&](int number, const std::string& json) {
    const std::string path = stem + "." + std::to_string(number);
    std::ofstream(path) << json;
    const absl::Cleanup remove = [&] { std::remove(path.c_str()); };
    return BytesAllocatedBy(
        [&] { EXPECT_TRUE(knobs::LoadFile(path, {true}).ok()); });
  };
  const size_t first = bytes_to_load(1000, R"({"hot_checked": 1})");
  for (int i = 1001; i < 1300; ++i) bytes_to_load(i, R"({"hot_checked": 1})");
  EXPECT_LE(bytes_to_load(1300, R"({"hot_checked": 1})"), first);

  // These sums count every buffer that was outgrown, so the peak is lower.
  std::string items = "1";
  while (items.size() < 100'000) items += ",1";
  EXPECT_LT(bytes_to_load(1, "{\"other\": [" + items + "]}"), 8 * items.size());
  EXPECT_LT(bytes_to_load(1, "{\"hot_list\": [" + items + "]}"),
            30 * items.size());
}

}  // namespace
