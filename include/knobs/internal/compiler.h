// The compiler extensions that knobs uses, as MSVC spells them and as g++ and
// clang do. this_thread.h has the rest, which depend on the processor.

#pragma once

// clang-format off
#if defined(_MSC_VER) && !defined(__clang__)

#define KNOBS_INTERNAL_ABI_TAG  // A variable's symbol has its type already.
#define KNOBS_INTERNAL_EXTENSION
#define KNOBS_INTERNAL_FLATTEN
#define KNOBS_INTERNAL_UNROLL
#define KNOBS_INTERNAL_SIGNATURE __FUNCSIG__
#define KNOBS_INTERNAL_LOAD(from) \
  std::atomic_ref(const_cast<Word&>(from)).load()
#define KNOBS_INTERNAL_STORE(to, bits) std::atomic_ref(to).store(bits)
#define KNOBS_INTERNAL_IN_SECTION(name, ...) \
  __pragma(section(name, __VA_ARGS__)) __declspec(allocate(name))
#define KNOBS_INTERNAL_ON_LOAD(name)        \
  void name();                              \
  const bool kRan##name = (name(), true);   \
  void name()

#else

#define KNOBS_INTERNAL_ABI_TAG __attribute__((abi_tag))
#define KNOBS_INTERNAL_EXTENSION __extension__
#define KNOBS_INTERNAL_FLATTEN [[gnu::flatten]]
#define KNOBS_INTERNAL_UNROLL _Pragma("GCC unroll 8")
#define KNOBS_INTERNAL_SIGNATURE __PRETTY_FUNCTION__
#define KNOBS_INTERNAL_LOAD(from) __atomic_load_n(&(from), __ATOMIC_SEQ_CST)
#define KNOBS_INTERNAL_STORE(to, bits) \
  __atomic_store_n(&(to), bits, __ATOMIC_SEQ_CST)
#define KNOBS_INTERNAL_IN_SECTION(name, ...) [[gnu::section(name), gnu::used]]
// Defines a function that runs when its program or library is loaded.
#define KNOBS_INTERNAL_ON_LOAD(name) [[gnu::constructor(101)]] void name()

#endif

// Between these, a local variable may put its own address in a global one.
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12
#define KNOBS_INTERNAL_BEGIN_SELF_LINKING \
  _Pragma("GCC diagnostic push")          \
  _Pragma("GCC diagnostic ignored \"-Wdangling-pointer\"")
#define KNOBS_INTERNAL_END_SELF_LINKING _Pragma("GCC diagnostic pop")
#else
#define KNOBS_INTERNAL_BEGIN_SELF_LINKING
#define KNOBS_INTERNAL_END_SELF_LINKING
#endif

// Marks a variable of knobs::core that other libraries use. As in Abseil, a DLL
// exports all of its functions, so those need no mark.
#if defined(knobs_core_EXPORTS) && defined(KNOBS_DLL)
#define KNOBS_INTERNAL_EXPORTED __declspec(dllexport)
#elif defined(KNOBS_DLL)
#define KNOBS_INTERNAL_EXPORTED __declspec(dllimport)
#else
#define KNOBS_INTERNAL_EXPORTED
#endif
// clang-format on
