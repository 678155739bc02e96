#include "probes.h"

#include <zstd.h>
#include <zstd_errors.h>

namespace perfref::test {
namespace {

constexpr auto kZstdError = static_cast<size_t>(-ZSTD_error_memory_allocation);

std::atomic<Probe*> active = nullptr;

bool zstd_call_fails() {
  Probe* probe = active;
  return probe != nullptr && probe->zstd_calls++ == probe->failing_zstd_call;
}

size_t noted(size_t size) {
  if (Probe* probe = active) {
    size_t largest = probe->largest_allocation;
    while (size > largest && !probe->largest_allocation.compare_exchange_weak(largest, size)) {
    }
  }
  return size;
}

}  // namespace

Probe::Probe() { active = this; }
Probe::~Probe() { active = nullptr; }

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
extern "C" {

decltype(ZSTD_createCCtx) __real_ZSTD_createCCtx;
decltype(ZSTD_createDCtx) __real_ZSTD_createDCtx;
decltype(ZSTD_compress2) __real_ZSTD_compress2;
decltype(ZSTD_decompressStream) __real_ZSTD_decompressStream;

ZSTD_CCtx* __wrap_ZSTD_createCCtx() {
  if (Probe* probe = active) ++probe->compression_contexts;
  return zstd_call_fails() ? nullptr : __real_ZSTD_createCCtx();
}

ZSTD_DCtx* __wrap_ZSTD_createDCtx() {
  if (Probe* probe = active) ++probe->decompression_contexts;
  return zstd_call_fails() ? nullptr : __real_ZSTD_createDCtx();
}

size_t __wrap_ZSTD_compress2(ZSTD_CCtx* context, void* to, size_t room, const void* from,
                             size_t size) {
  return zstd_call_fails() ? kZstdError : __real_ZSTD_compress2(context, to, room, from, size);
}

size_t __wrap_ZSTD_decompressStream(ZSTD_DCtx* context, ZSTD_outBuffer* out, ZSTD_inBuffer* in) {
  if (Probe* probe = active; probe != nullptr && probe->owner != std::this_thread::get_id()) {
    probe->decompressed_on_another_thread = true;
  }
  return zstd_call_fails() ? kZstdError : __real_ZSTD_decompressStream(context, out, in);
}

// operator new and operator new[], whose symbols end in the letter for the type of a size.
#define WRAP_ALLOCATOR(symbol)        \
  void* __real_##symbol(size_t size); \
  void* __wrap_##symbol(size_t size) { return __real_##symbol(noted(size)); }
#if __SIZEOF_POINTER__ == 8
WRAP_ALLOCATOR(_Znwm)
WRAP_ALLOCATOR(_Znam)
#else
WRAP_ALLOCATOR(_Znwj)
WRAP_ALLOCATOR(_Znaj)
#endif
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace perfref::test
