#include "perfref/format/trace.h"

#include "perfref/base/limits.h"

namespace perfref {

std::string FieldPath::of(Name name) const {
  std::string path;
  const auto add = [&](Name step) {
    if (!path.empty() && !step.empty()) path += '.';
    path += step;
  };
  for (const Step& step : steps_) {
    add(step.name);
    if (step.index) path += formatted("[{}]", *step.index);
  }
  add(name);
  return path;
}

void Trace::saw(Name name, size_t position, size_t size) {
  if (!found && wanted_.ends_with(name) && path.of(name) == wanted_) {
    found = {wanted_, position, size};
  }
}

void Trace::about_to_read(Name name, size_t position, u64 size, size_t remaining) {
  if (size > remaining) return overran(name, position, size, remaining, "byte");
  saw(name, position, static_cast<size_t>(size));
}

void Trace::saw_count(Name name, size_t position, size_t size, u64 count) {
  last_count_ = {path.of(name) + ".count", position, size};
  last_count_value_ = count;
  if (!found && last_count_.path == wanted_) found = last_count_;
}

void Trace::saw_unterminated(Name name, size_t position, size_t size) {
  if (!unterminated) unterminated = {path.of(name), position, size};
}

void Trace::overran(Name name, size_t position, u64 needed, size_t remaining, Name unit) {
  if (overrun) return;
  const std::string field = path.of(name);
  const std::string left = counted(remaining, "byte") + (remaining == 1 ? " remains" : " remain");
  Overrun& blame = overrun.emplace(Overrun{});
  if (last_count_.path == field + ".count") {
    blame.field = last_count_;
    blame.message =
        formatted("{} claims {}, but {}", field, counted(last_count_value_, unit), left);
  } else {
    blame.field = {field, position, remaining};
    blame.message = formatted("{} needs {}, but {}", field, counted(needed, "byte"), left);
  }
}

void Trace::too_many_items(Name name, size_t position) {
  if (overrun) return;
  Overrun& blame = overrun.emplace(Overrun{});
  blame.field = {path.of(name), position, 0};
  blame.message = formatted("{} passes the limit of {} items", path.of(name), limits::kListItems);
  blame.past_limit = true;
}

}  // namespace perfref
