#include "perfref/rewrite/batcher.h"

namespace perfref {

void Batcher::compress_from_now(CompressionOptions options, ByteOrder order) {
  drain();
  compressors_.clear();
  while (compressors_.size() < kThreads) compressors_.emplace_back(options, order);
}

void Batcher::switch_to(size_t part) {
  drain();
  part_ = part;
}

void Batcher::submit() {
  if (batch_.to_compress.empty() && jobs_.empty()) return write(batch_);
  Batch spare = jobs_.size() == kThreads ? write_oldest() : Batch();
  const bool worth_a_thread = batch_.to_compress.size() >= 64 * kKiB;
  const auto pack = [](Compressor* compressor, Batch batch) {
    compressor->pack(batch.to_compress, batch.packed);
    return batch;
  };
  jobs_.push_back(std::async(worth_a_thread ? std::launch::async : std::launch::deferred, pack,
                             &compressors_[submitted_++ % kThreads],
                             std::exchange(batch_, std::move(spare))));
}

Batcher::Batch Batcher::write_oldest() {
  Batch batch = jobs_.front().get();
  jobs_.pop_front();
  write(batch);
  return batch;
}

void Batcher::write(Batch& batch) {
  for (Buffer* bytes : {&batch.packed, &batch.plain}) {
    if (!bytes->empty()) must(writer_->write_through(*bytes, part_));
    bytes->clear();
  }
  batch.to_compress.clear();
}

void Batcher::drain() {
  submit();
  while (!jobs_.empty()) write_oldest();
}

}  // namespace perfref
