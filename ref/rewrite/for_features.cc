// Puts each feature to the validator, and mends or leaves out those that a reader would trip on.

#include "perfref/rewrite/for_stages.h"
#include "perfref/rewrite/tracepoints.h"

namespace perfref {
namespace {

class FeatureFitting final : public Stage {
 public:
  explicit FeatureFitting(const Profile& reader) : reader_(reader) {}

 private:
  void on_form(Form form) override {
    kept_.order = form.order;
    next().set_form(std::move(form));
  }

  void on_event(HeaderAttr event) override {
    kept_.add_event(event.attr, event.ids);
    next().add_event(std::move(event));
  }

  // A feature is judged by the events and by the features of lower ids, which a pipe may send
  // later.
  void on_feature(FeatureId id, Buffer section) override {
    if (started_) return fit(id, std::move(section));
    if (id == FeatureId::group_desc) early_groups_.push_back(std::move(section));
  }

  void on_start() override {
    started_ = true;
    for (const auto& [id, section] : metadata().features()) {
      if (id != FeatureId::group_desc) {
        fit(id, section);
        continue;
      }
      // Groups that a later declaration replaces still shape the samples of their members.
      for (const Buffer& groups : early_groups_) fit(id, groups);
    }
  }

  void fit(FeatureId id, Buffer section) {
    // `perf inject` crashes on a feature that it does not know.
    if (static_cast<u64>(id) > reader_.last_feature)
      return drop(id, "that " + reader_.title() + " does not know");
    // The destination makes a new index.
    if (id == FeatureId::auxtrace) return next().add_feature(id, std::move(section));
    if (const std::optional<std::string> problem = problem_with(id, section)) {
      const std::optional<Buffer> better = mended(id, section);
      if (!better || problem_with(id, *better))
        return drop(id, "that " + reader_.title() + " trips on: " + *problem);
      ledger().note(Effect::changed, formatted("feature {}, in which {}",
                                               feature_name(id, Dialect::perf), *problem));
      section = *better;
    }
    kept_.set_feature(id, section);
    next().add_feature(id, std::move(section));
  }

  // In a file, a reader may give up on the features without a word. A pipe shows that it does.
  [[nodiscard]] std::optional<std::string> problem_with(FeatureId id, Bytes section) const {
    Report report;
    report.traits = trait::kPipe;
    check_feature(kept_, id, section, {}, report);
    const Forecast result = forecast(report, reader_);
    if (result.obstacles.empty()) return std::nullopt;
    return result.obstacles.front().finding.message;
  }

  [[nodiscard]] std::optional<Buffer> mended(FeatureId id, Bytes section) const {
    Feature feature{.id = id};
    if (!decode_feature(section, feature, kept_.context())) return std::nullopt;
    feature.extra.reset();
    if (auto* cpus = std::get_if<NrCpus>(&feature.body)) {
      cpus->available = std::max(cpus->available, cpus->online);
    } else if (auto* ids = std::get_if<BuildIds>(&feature.body)) {
      for (BuildIds::Entry& entry : ids->entries) {
        entry.no_pid = false;
        entry.id.build_id_size = std::min<u8>(entry.id.build_id_size, kBuildIdRoom);
      }
    }
    const Result<Buffer> encoded = encode_feature(std::move(feature), kept_.context());
    return encoded ? std::optional(*encoded) : std::nullopt;
  }

  // The tracing data may be anywhere among the records, so only now is a format known to be
  // missing.
  void on_finish() override {
    const Traits traits = metadata().layout == Layout::pipe ? trait::kPipe : 0;
    if (reader_.reads("attr.tracepoint-format"_rule, 0, traits)) return;
    if (auto section = completed_tracing_data(kept_, metadata().events, ledger())) {
      next().add_feature(FeatureId::tracing_data, std::move(*section));
    }
  }

  const Profile& reader_;
  Metadata kept_;
  std::vector<Buffer> early_groups_;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<Stage> feature_fitting_stage(const Profile& reader) {
  return std::make_unique<FeatureFitting>(reader);
}

}  // namespace perfref
