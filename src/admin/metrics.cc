// The admin's metrics, for Prometheus.

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_replace.h"
#include "admin/views.h"
#include "base/text.h"
#include "report/report.h"

KNOBS_INTERNAL_BEGIN
namespace {

// Writes Prometheus's text format.
class MetricsText {
 public:
  using Labels = std::vector<std::pair<const char*, std::string>>;

  void BeginGauge(std::string_view name, std::string_view help) {
    name_ = Cat("knobs_", name);
    text_ += Cat("# HELP ", name_, " ", help, "\n# TYPE ", name_, " gauge\n");
  }

  // Prometheus refuses a series that is repeated, so only the first is kept.
  template <typename Integer>
  void Add(const Labels& labels, Integer value) {
    std::vector<std::string> pairs;
    for (const auto& [label, text] : labels) {
      pairs.push_back(Cat(label, "=\"",
                          absl::StrReplaceAll(Printable(text),
                                              {{"\\", "\\\\"}, {"\"", "\\\""}}),
                          "\""));
    }
    const std::string series =
        pairs.empty() ? name_ : Cat(name_, "{", Join(pairs, ","), "}");
    if (series_.insert(series).second) text_ += Cat(series, " ", value, "\n");
  }

  const std::string& text() const { return text_; }

 private:
  std::string name_;
  std::set<std::string> series_;
  std::string text_;
};

}  // namespace

std::string AdminViews::Metrics() const {
  MetricsText out;
  const std::vector<SourceInfo> sources = Config::Global().Sources();
  const auto for_each_source = [&](auto value_of) {
    for (const SourceInfo& source : sources) {
      out.Add({{"source", source.name}, {"rank", NameOfRank(source.rank)}},
              value_of(source));
    }
  };
  out.BeginGauge("source_generation",
                 "Commits that changed the source's values.");
  for_each_source([](const SourceInfo& source) { return source.generation; });
  out.BeginGauge("source_last_success_timestamp_seconds",
                 "When the source's content was last accepted, or 0.");
  for_each_source([](const SourceInfo& source) {
    return absl::ToUnixSeconds(std::max(source.loaded_at, absl::UnixEpoch()));
  });
  out.BeginGauge("source_error",
                 "1 if the source's latest content is not in force.");
  for_each_source(
      [](const SourceInfo& source) { return source.error.ok() ? 0 : 1; });

  out.BeginGauge("pending_restarts",
                 "Options whose new value waits for a restart.");
  out.Add({}, Config::Global().NeedsRestart().size());

  const std::vector<LiveLayer> layers = LiveLayers();
  out.BeginGauge("live_values",
                 "Values from operators, etcd and other live providers.");
  out.Add({}, layers.size());
  out.BeginGauge("live_value_info", "One of those values.");
  for (const auto& [name, layer, expires] : layers) {
    out.Add({{"option", name},
             {"value", Shorten(layer.text, kExcerptBytes)},
             {"origin", layer.origin}},
            1);
  }
  out.BeginGauge("live_value_expiry_timestamp_seconds",
                 "When a live value ends.");
  for (const auto& [name, layer, expires] : layers) {
    if (expires != absl::InfiniteFuture())
      out.Add({{"option", name}}, absl::ToUnixSeconds(expires));
  }
  return out.text();
}

KNOBS_INTERNAL_END
