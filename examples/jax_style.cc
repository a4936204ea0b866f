// Options modelled on JAX's, steering a small computation: the logarithm of a
// sum of exponentials, which overflows early in single precision.
//
//   JAX_ENABLE_X64=1 jax_style --jax_summation=kahan

#include <cmath>
#include <cstdint>
#include <iostream>
#include <thread>
#include <vector>

#include "absl/strings/str_format.h"
#include "knobs/knobs.h"

enum class Summation : uint8_t { kNaive, kKahan };

KNOBS_OPTION(bool, jax_debug_nans, false, "Fail on a result that is NaN.");
KNOBS_OPTION(bool, jax_enable_x64, false, "Compute in double precision.",
             .mutability = knobs::Mutability::kProcess);
KNOBS_OPTION(bool, jax_pallas_enable_debug_checks, false,
             "Check that a kernel's inputs are finite.");
KNOBS_OPTION(int64_t, jax_host_callback_max_queue_byte_size, 256'000'000,
             "The size of the outfeed buffer.", .min = 16'000'000);
KNOBS_OPTION(Summation, jax_summation, Summation::kNaive, "How to add up.",
             .choices = {{"naive", Summation::kNaive},
                         {"kahan", Summation::kKahan}});
KNOBS_OPTION(
    bool, jax_omnistaging, true, "Once off, it stays off.",
    .check = [](const bool& on) {
      return on && !jax_omnistaging.GetGlobal()
                 ? absl::FailedPreconditionError("it stays off")
                 : absl::OkStatus();
    });

namespace {

// For code that knows nothing of knobs.
struct RuntimeState {
  bool x64 = false;
};

template <typename Real>
double LogSumExp(const std::vector<double>& inputs) {
  const bool kahan = jax_summation.Get() == Summation::kKahan;
  Real sum = 0;
  Real lost = 0;
  for (const double input : inputs) {
    const Real term = std::exp(static_cast<Real>(input)) - lost;
    const Real next = sum + term;
    if (kahan) lost = (next - sum) - term;
    sum = next;
  }
  return std::log(sum);
}

std::string Run(const RuntimeState& state, const std::vector<double>& inputs) {
  for (const double input : inputs) {
    if (jax_pallas_enable_debug_checks.Get() && !std::isfinite(input)) {
      return "caught an input that is not finite";
    }
  }
  const double result =
      state.x64 ? LogSumExp<double>(inputs) : LogSumExp<float>(inputs);
  if (jax_debug_nans.Get() && std::isnan(result)) return "caught a NaN";
  return absl::StrFormat("%.12g", result);
}

void Explain(std::string_view name) {
  std::cout << knobs::Config::Global().Explain(name)->ToString() << "\n";
}

}  // namespace

int main(int argc, char** argv) {
  knobs::ParseCommandLine(argc, argv);
  RuntimeState state;
  const knobs::Subscription mirror =
      jax_enable_x64.OnChange([&](bool x64) { state.x64 = x64; });

  Explain("jax_enable_x64");
  Explain("jax_summation");
  const std::vector<double> many(1'000'000, -1.0);
  std::cout << "a million terms: " << Run(state, many) << "\n";
  if (jax_enable_x64.Set(!state.x64).ok()) {
    std::cout << "in the other precision: " << Run(state, many) << "\n\n";
  }

  const std::vector<double> bad = {1.0, std::nan("")};
  std::thread([&] {
    const knobs::Override debug(jax_debug_nans, true);
    Explain("jax_debug_nans");
    std::cout << "on that thread: " << Run(state, bad) << "\n";
  }).join();
  {
    const knobs::Override checks(jax_pallas_enable_debug_checks, true);
    std::cout << "in a scope with checks: " << Run(state, bad) << "\n";
  }
  std::cout << "elsewhere: " << Run(state, bad) << "\n\n";

  std::cout << "a small buffer: "
            << jax_host_callback_max_queue_byte_size.Set(1024)
            << "\nswitching off: " << jax_omnistaging.Set(false)
            << "\nswitching on: " << jax_omnistaging.Set(true) << "\n";
}
