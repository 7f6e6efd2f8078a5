// More kernels that synchronise between blocks, on which no rule of the checks was corrected. Each runs as 4 blocks of 128.

// A dissemination barrier between two passes of a butterfly.
CALLED void disseminate(int* flags, int epoch) {
  __syncthreads();
  for (int round = 0; T == 0 && round < 2; round++) {
    STORE(flags + 32 * ((B + (1 << round)) % 4) + round, epoch, RELEASE);
    while (LOAD(flags + 32 * B + round, ACQUIRE) < epoch) {}
  }
  __syncthreads();
}

KERNEL(walshAcrossBlocks) {
  int x = in[I % 256] % 100 + B;
#pragma nounroll
  for (int pass = 0; pass < 2; pass++) {
    WORK[I] = x;
    disseminate(FLAG(0), 2 * pass + 1);
    int other = WORK[I ^ 128 << pass];
    disseminate(FLAG(0), 2 * pass + 2);
    x = B >> pass & 1 ? other - x : other + x;
  }
  out[I] = x;
}

// Persistent blocks take tasks from a counter, and each task needs the one two before it.
KERNEL(taskChains) {
  __shared__ int task;
  for (;;) {
    __syncthreads();
    if (T == 0) {
      task = ADD(FLAG(0), 1, RELAXED);
      if (task >= 2 && task < 7) while (!LOAD(FLAG(1) + task - 2, ACQUIRE)) {}
    }
    __syncthreads();
    int t = task;
    if (t >= 7) break;
    if (T >= 64) out[64 * t + T - 64] = in[T + t] % 50 + (t < 2 ? 0 : 2 * out[64 * (t - 2) + 127 - T]);
    __syncthreads();
    if (T == 1) STORE(FLAG(1) + t, 1, RELEASE);
  }
}

// Peterson's lock between two blocks. Machine code cannot tell two atomic stores from a race, so the turn is exchanged.
KERNEL(peterson) {
  if (T != 0 || B > 1) return;
#pragma nounroll
  for (int i = 0; i < 2; i++) {
    STORE(FLAG(B), 1, SEQ_CST);
    __hip_atomic_exchange(FLAG(2), 1 - B, __ATOMIC_SEQ_CST, DEVICE);
    while (LOAD(FLAG(1 - B), SEQ_CST) && LOAD(FLAG(2), SEQ_CST) == 1 - B) {}
    out[0] += in[B + i] % 100 + 1;
    STORE(FLAG(B), 0, RELEASE);
  }
}

// A ring of two records from one block to another, with a head and a tail.
struct Record { int key; float weight; short a, b; int check; };

CALLED void push(Record* ring, int* head, const int* tail, int n, Record record) {
  while (n - LOAD(tail, ACQUIRE) >= 2) {}
  ring[n % 2] = record;
  STORE(head, n + 1, RELEASE);
}

CALLED Record pop(const Record* ring, const int* head, int* tail, int n) {
  while (LOAD(head, ACQUIRE) <= n) {}
  Record record = ring[n % 2];
  STORE(tail, n + 1, RELEASE);
  return record;
}

KERNEL(boundedRing) {
  if (T != 64 || B % 3) return;
#pragma nounroll
  for (int n = 0; n < 5; n++) {
    if (B) push((Record*)WORK, FLAG(0), FLAG(1), n, {in[n] % 99, sqrtf(n + 2), short(n), short(-n), n * n});
    else {
      Record r = pop((Record*)WORK, FLAG(0), FLAG(1), n);
      out[n] = r.key / r.weight * 10 + r.a * r.b + r.check;
    }
  }
}

// Two levels of last arrivers: one for each pair of blocks, and then one for the pairs.
KERNEL(twoLevelMaximum) {
  __shared__ int goesOn;
  unsigned long long key = (unsigned long long)(in[I % 256] % 10007 + B) << 32 | I;
  for (int d = 16; d; d /= 2) key = max(key, (unsigned long long)__shfl_xor((long long)key, d));
  auto keys = (unsigned long long*)WORK;
  if (T % 32 == 0) keys[I / 32] = key;
  __syncthreads();
  if (T == 0) goesOn = ADD(FLAG(B / 2), 1, ACQ_REL);
  __syncthreads();
  if (!goesOn || T != 100) return;
  for (int i = 0; i < 8; i++) key = max(key, keys[8 * (B / 2) + i]);
  keys[16 + B / 2] = key;
  if (ADD(FLAG(2), 1, ACQ_REL)) out[0] = max(keys[16], keys[17]), out[1] = min(keys[16], keys[17]) >> 32;
}

// A halo exchange with both neighbours, in bytes, with fences around relaxed counters.
KERNEL(haloExchange) {
  __shared__ unsigned char cells[130];
  auto halos = (unsigned char*)WORK;
  cells[T + 1] = in[I % 256] + B;
#pragma nounroll
  for (int step = 0; step < 3; step++) {
    __syncthreads();
    if (T == 0 || T == 127) {
      int side = T / 127, neighbour = (B + 3 + 2 * side) % 4;
      halos[8 * (step % 2) + 2 * B + side] = cells[T + 1];
      FENCE(RELEASE);
      ADD(FLAG(2 * B + side), 1, RELAXED);
      while (LOAD(FLAG(2 * neighbour + 1 - side), RELAXED) <= step) {}
      FENCE(ACQUIRE);
      cells[129 * side] = halos[8 * (step % 2) + 2 * neighbour + 1 - side];
    }
    __syncthreads();
    int next = (cells[T] + 2 * cells[T + 1] + cells[T + 2]) / 3;
    __syncthreads();
    cells[T + 1] = next;
  }
  out[I] = cells[T + 1];
}

// A hash table whose slots are claimed, filled and then marked ready. Others that want the key wait for its value.
CALLED int memoised(int* states, int* values, int key) {
  int empty = 0;
  if (__hip_atomic_compare_exchange_strong(states + key, &empty, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED, DEVICE)) {
    values[key] = key < 2 ? key + 5 : memoised(states, values, key - 1) + memoised(states, values, key - 2);
    STORE(states + key, 2, RELEASE);
  } else {
    while (LOAD(states + key, ACQUIRE) != 2) {}
  }
  return values[key];
}

KERNEL(sharedMemo) {
  if (T % 64 == 7) out[I] = memoised(FLAG(0), WORK, 1 + I / 64 % 5);
}

// One block scatters work, all compute with matrix or dot instructions, and the first gathers.
KERNEL(scatterGather) {
  if (B == 0) {
    for (int i = T; i < 512; i += 128) WORK[i] = in[i % 256] % 9 + i / 256;
    __threadfence();
  }
  __syncthreads();
  if (I == 0) STORE(FLAG(0), 1, RELAXED);
  while (!LOAD(FLAG(0), ACQUIRE)) {}
  float x = WORK[511 - I];
#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
  x = __builtin_amdgcn_mfma_f32_4x4x1f32(x, x + 1, Vector<float, 4>{x, 1, 2, 3}, 0, 0, 0)[0];
#else
  x = __builtin_amdgcn_fdot2({_Float16(x), 2}, {3, _Float16(x)}, x, false);
#endif
  WORK[512 + I] = 100 * __builtin_amdgcn_rsqf(x + 1) + __builtin_amdgcn_update_dpp(0, (int)x, 0x111, 0xf, 0xf, false);
  if (T % 32 == 0) ADD(FLAG(1), 1, RELEASE);
  if (B == 0) {
    while (LOAD(FLAG(1), ACQUIRE) < 16) {}
    out[T] = WORK[512 + 4 * T] + WORK[1023 - T];
  }
}

// A reader-writer lock: writers keep two words equal in sum, and readers check that.
KERNEL(readerWriterLock) {
  if (T % 64 != 20) return;
  if (T < 64) {
    for (int idle = 0; !__hip_atomic_compare_exchange_weak(FLAG(0), &idle, -1, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED, DEVICE);) idle = 0;
    out[32] += in[B] % 10 + 1, out[64] -= in[B] % 10 + 1;
    STORE(FLAG(0), 0, RELEASE);
  } else {
    int readers = 0;
    do readers = max(readers, 0);
    while (!__hip_atomic_compare_exchange_weak(FLAG(0), &readers, readers + 1, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED, DEVICE));
    int balance = out[32] + out[64];
    ADD(FLAG(0), -1, RELEASE);
    out[128 + 32 * B] = balance + 7;
  }
}

// One pass of a radix sort: counts in LDS, then offsets from all blocks' counts, with a key of the caller's choice.
CALLED int lowDigit(unsigned x) { return x % 4; }
CALLED int highDigit(unsigned x) { return x / 1000 % 4; }

KERNEL(countThenOffsets) {
  __shared__ int counts[4], offsets[4];
  if (T < 4) counts[T] = 0;
  __syncthreads();
  int digit = (T & 16 ? lowDigit : highDigit)(in[I % 256] + B);
  atomicAdd(counts + digit, 1);
  __syncthreads();
  if (T / 4 == 17) {
    WORK[4 * (T % 4) + B] = counts[T % 4];
    ADD(FLAG(0), 1, RELEASE);
    while (LOAD(FLAG(0), ACQUIRE) < 16) __builtin_amdgcn_s_sleep(1);
    int sum = 0;
    for (int i = 0; i < 4 * (T % 4) + B; i++) sum += WORK[i];
    offsets[T % 4] = sum;
  }
  __syncthreads();
  out[I] = offsets[digit];
}

// A loading wave and a computing wave hand tiles over in LDS, and the computing waves pass a token between blocks.
KERNEL(specialisedWaves) {
  __shared__ int tile[32], filled, drained;
  if (T == 0) filled = drained = 0;
  __syncthreads();
  double sum = 0;
#pragma nounroll
  for (int n = 1; n <= 2; n++) {
    if (T < 32) {
      while (__hip_atomic_load(&drained, __ATOMIC_ACQUIRE, GROUP) < n - 1) {}
      tile[T] = in[32 * n + T + B] % 30;
      if (T == 0) __hip_atomic_store(&filled, n, __ATOMIC_RELEASE, GROUP);
    } else if (T >= 96) {
      while (__hip_atomic_load(&filled, __ATOMIC_ACQUIRE, GROUP) < n) {}
      sum += exp(tile[127 - T] / 10.0);
      if (T == 96) __hip_atomic_store(&drained, n, __ATOMIC_RELEASE, GROUP);
    }
  }
  if (T >= 96) {
    while (LOAD(FLAG(0), ACQUIRE) != (B ^ 1)) {}
    out[T] = 2 * out[T] + int(sum);
    if (T == 96) STORE(FLAG(0), (B ^ 1) + 1, RELEASE);
  }
}

// Floating-point additions with no return, and then a count; the last block scales the sums with plain accesses.
KERNEL(accumulateThenScale) {
  __shared__ int last;
  atomicAdd((float*)WORK + T % 8, float(in[I % 256] % 16));
  __threadfence();
  __syncthreads();
  if (T == 64) last = atomicInc((unsigned*)FLAG(0), 100) == 3;
  __syncthreads();
  if (last && T < 8) {
    __threadfence();
    out[T] = ((float*)WORK)[T] / (1 + ((float*)WORK)[7 - T]) * 1000;
  }
}
