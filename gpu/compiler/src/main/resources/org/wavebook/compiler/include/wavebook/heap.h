// malloc, free, new and delete in device code, and what virtual tables need of the C++ runtime.
#pragma once

#if defined(__AMDGCN__)
// A block is a power of two of 16-byte units, after one unit that describes it. Freed blocks wait on a list
// for each size. No lane ever waits for another, which it could not do within a wave. DeviceHeap.java has this layout too.
struct __wb_arena {
  static constexpr unsigned units = (8 << 20) / 16, sizes = 20;
  // Set only in a rehearsal of %%check: 1, or 2 if blocks are to be reached at aliases.
  unsigned rehearsal;
  // The first free block, under a count of changes that keeps a stale link from being installed.
  unsigned long long free[sizes];
  unsigned used;
  // past is one more than the bytes that were asked for, and 0 while the block is free.
  struct alignas(16) { unsigned size, next, past, generation; } unit[units];
};
template <class = void> __device__ __wb_arena __wb_heap;

template <class V = void> __attribute__((device, nodebug)) void* __wb_hand_out(size_t block, size_t bytes) {
  __wb_arena& heap = __wb_heap<V>;
  heap.unit[block - 1].past = bytes + 1;
  size_t generation = ++heap.unit[block - 1].generation & 0xff;
  return heap.rehearsal == 2 ? (void*)(1ul << 61 | generation << 52 | block << 32 | 1ul << 31) : &heap.unit[block];
}

template <class V = void> __attribute__((device, nodebug)) void* __wb_allocate(size_t bytes) {
  __wb_arena& heap = __wb_heap<V>;
  if (bytes >= sizeof heap.unit) return nullptr;
  unsigned size = bytes <= 16 ? 0 : 28 - __builtin_clz(bytes - 1), needed = (1u << size) + 1;
  for (auto head = __atomic_load_n(&heap.free[size], __ATOMIC_ACQUIRE); unsigned block = head;) {
    auto rest = ((head >> 32) + 1) << 32 | __atomic_load_n(&heap.unit[block - 1].next, __ATOMIC_RELAXED);
    if (__atomic_compare_exchange_n(&heap.free[size], &head, rest, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE)) return __wb_hand_out<V>(block, bytes);
  }
  for (unsigned used = __atomic_load_n(&heap.used, __ATOMIC_RELAXED); used + needed <= heap.units;) {
    if (__atomic_compare_exchange_n(&heap.used, &used, used + needed, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
      heap.unit[used].size = size;
      return __wb_hand_out<V>(used + 1, bytes);
    }
  }
  return nullptr;
}

template <class V = void> __attribute__((device, nodebug)) void __wb_release(void* p) {
  __wb_arena& heap = __wb_heap<V>;
  if (!p) return;
  size_t offset = (size_t)p - (size_t)heap.unit, block = offset / 16;
  if (heap.rehearsal && (size_t)p >> 61) block = (size_t)p >> 32 & (heap.units - 1);
  // A block from before a rehearsal lies in the heap of another build.
  else if (heap.rehearsal && block >= heap.units) return;
  if (offset % 16 || block - 1 >= heap.units - 1) __builtin_trap();
  auto& header = heap.unit[block - 1];
  if (header.size >= heap.sizes || !header.past) __builtin_trap();
  header.past = 0;
  auto head = __atomic_load_n(&heap.free[header.size], __ATOMIC_RELAXED);
  do __atomic_store_n(&header.next, (unsigned)head, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(&heap.free[header.size], &head, ((head >> 32) + 1) << 32 | block, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED));
}

__WB_BUILTIN void* malloc(size_t bytes) { return __wb_allocate(bytes); }
__WB_BUILTIN void free(void* p) { __wb_release(p); }
#else
// NVIDIA's driver has a heap of its own.
extern "C" __device__ void* malloc(size_t);
extern "C" __device__ void free(void*);
#endif

__WB_BUILTIN void* __wb_new(size_t bytes) {
  void* p = malloc(bytes);
  if (!p) __builtin_trap();
  return p;
}
__WB_BUILTIN void* operator new(size_t bytes) { return __wb_new(bytes); }
__WB_BUILTIN void* operator new[](size_t bytes) { return __wb_new(bytes); }
__WB_BUILTIN void operator delete(void* p) noexcept { free(p); }
__WB_BUILTIN void operator delete[](void* p) noexcept { free(p); }
__WB_BUILTIN void operator delete(void* p, size_t) noexcept { free(p); }
__WB_BUILTIN void operator delete[](void* p, size_t) noexcept { free(p); }

__WB_BUILTIN void* operator new(size_t, void* place) noexcept { return place; }
__WB_BUILTIN void* operator new[](size_t, void* place) noexcept { return place; }
__WB_BUILTIN void operator delete(void*, void*) noexcept {}
__WB_BUILTIN void operator delete[](void*, void*) noexcept {}

#if defined(__AMDGCN__)
extern "C" __WB_BUILTIN void __cxa_pure_virtual() { __builtin_trap(); }
extern "C" __WB_BUILTIN void __cxa_deleted_virtual() { __builtin_trap(); }
#endif

namespace std {
using ::malloc, ::free;
}
