#pragma once

#include <map>

#include "perfref/format/record.h"
#include "perfref/record/options.h"

namespace perfref {

// The records that the kernel would have written, had it been recording all along. Their trailers
// are zero, so readers give them to the first event and take them before any record with a time.
class StartupRecords {
 public:
  explicit StartupRecords(const Event& first_event) : context_{.event = &first_event} {}

  void add(RecordType type, u16 misc, RecordBody body);
  void add_kernel(const Notify& notify);
  void add_name(pid_t pid, pid_t tid);
  void add_process(pid_t pid, bool data_mappings);

  [[nodiscard]] Bytes bytes() const { return bytes_; }

 private:
  void add_mapping(Mmap2 mapping, u16 misc, Buffer build_id);
  void add_threads(pid_t pid);
  void add_mappings(pid_t pid, bool data_mappings);
  Buffer build_id_of(const Mmap2& mapping, const Path& task);

  Context context_;
  Buffer bytes_;
  std::map<std::tuple<u32, u32, u64>, Buffer> build_ids_;  // By device and inode.
};

}  // namespace perfref
