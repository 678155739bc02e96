// The validator: one pass over a recording, with every rule.
#pragma once

#include "perfref/base/result.h"
#include "perfref/check/report.h"
#include "perfref/file/source.h"

namespace perfref {

// Hears how many bytes have been read, and how many there are; 0 if that is unknown.
using ProgressHandler = std::function<void(u64 done, u64 total)>;

// Whatever is wrong with the recording is in the report. These fail only if the system does.
Result<Report> check(const Path& path, const ProgressHandler& progress = {});
Result<Report> check(const OpenInput& open, const ProgressHandler& progress = {});
Result<Report> check(Input input, const ProgressHandler& progress = {});

}  // namespace perfref
