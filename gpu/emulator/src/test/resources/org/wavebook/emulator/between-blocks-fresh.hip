// More kernels that synchronise between blocks, on which no rule of the checks was corrected. Each runs as 4 blocks of 128.

CALLED void await(const int* flag, int value) { while (LOAD(flag, ACQUIRE) < value) __builtin_amdgcn_s_sleep(2); }

// Split-K: the blocks add their tiles to the result in turn, behind a semaphore.
KERNEL(serialSplitK) {
  __shared__ _Float16 a[256];
  a[T] = in[T + B] % 3, a[T + 128] = in[255 - T] % 2;
  __syncthreads();
#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
  auto rows = (const Vector<_Float16, 4>*)a;
  Vector<float, 4> c = __builtin_amdgcn_mfma_f32_16x16x16f16(rows[T % 64], rows[63 - T % 64], Vector<float, 4>{}, 0, 0, 0);
#else
  Vector<float, 4> c = {float(a[255 - T] * a[T ^ 64]), float(a[T / 2]), 1, 2};
#endif
  if (T == 0) await(FLAG(0), 3 - B);
  __syncthreads();
  auto result = (Vector<int, 4>*)out + (T + 64 * B) % 128;
  *result = *result * 2 + __builtin_convertvector(c, Vector<int, 4>);
  __syncthreads();
  if (T == 0) STORE(FLAG(0), 4 - B, RELEASE);
}

// A ring all-reduce through two slots a block, with credits going the other way.
KERNEL(ringAllReduce) {
  int x = in[I % 256] % 100, sum = x, next = (B + 1) % 4;
#pragma nounroll
  for (int step = 0; step < 3; step++) {
    if (T == 127) await(FLAG(4 + next), step - 1);
    __syncthreads();
    WORK[256 * next + 128 * (step % 2) + T] = x;
    __syncthreads();
    if (T == 0) {
      STORE(FLAG(next), step + 1, RELEASE);
      await(FLAG(B), step + 1);
    }
    __syncthreads();
    x = WORK[256 * B + 128 * (step % 2) + (T ^ 65)];
    __syncthreads();
    if (T == 64) STORE(FLAG(4 + B), step + 1, RELEASE);
    sum += x;
  }
  out[I] = sum;
}

// A triangular solve with no levels: each wave's first lane waits for the rows that its row needs.
KERNEL(synchronisationFreeSolve) {
  if (T % 64) return;
  int row = I / 64;
  double* x = (double*)WORK;
  double rest = in[row] % 100;
  for (int column = row - 1; column >= 0; column -= 2) {
    while (!LOAD(FLAG(0) + column, RELAXED)) {}
    FENCE(ACQUIRE);
    rest -= (in[row + column] % 5) * x[column];
  }
  x[row] = rest / (2 + in[row] % 3);
  FENCE(RELEASE);
  STORE(FLAG(0) + row, 1, RELAXED);
  out[row] = 100 * x[row];
}

// The last owner to drop a reference reads what all wrote, and wipes it.
CALLED bool dropReference(int* count) {
  if (ADD(count, 1, RELEASE) != 7) return false;
  FENCE(ACQUIRE);
  return true;
}

KERNEL(referenceCount) {
  if (T % 64 != 9) return;
  out[64 + I / 64] = WORK[8 + B];
  WORK[I / 64] = in[I % 256] % 1000;
  if (dropReference(FLAG(0))) {
    int sum = 0;
    for (int i = 0; i < 8; i++) sum += WORK[i] * (i + 1), WORK[i] = 0;
    out[0] = sum;
  }
}

// An MCS queue lock, whose nodes are indices.
KERNEL(queueLock) {
  if (T != 33) return;
  int me = B + 1, *tail = FLAG(0), *successor = FLAG(1), *go = FLAG(2);
  int before = __hip_atomic_exchange(tail, me, __ATOMIC_ACQ_REL, DEVICE);
  if (before) {
    STORE(successor + before, me, RELEASE);
    await(go + me, 1);
  }
  out[0] += me * me, out[17] ^= in[B];
  int expected = me;
  if (!__hip_atomic_compare_exchange_strong(tail, &expected, 0, __ATOMIC_RELEASE, __ATOMIC_RELAXED, DEVICE)) {
    await(successor + me, 1);
    STORE(go + LOAD(successor + me, RELAXED), 1, RELEASE);
  }
}

// Buckets with a lock each, taken by exchange and opened by exchange, between CUDA's fences.
KERNEL(lockedBuckets) {
  if (T % 64 != 1) return;
#pragma nounroll
  for (int i = 0; i < 2; i++) {
    unsigned key = in[I % 256 + i], bucket = (I / 64 + i) % 2;
    while (atomicExch(FLAG(bucket), 1)) {}
    __threadfence();
    auto entry = (unsigned long long*)out + 16 * bucket;
    entry[0] += 1, entry[1] += (unsigned long long)key * key % 1000003;
    __threadfence();
    atomicExch(FLAG(bucket), 0);
  }
}

// Partial softmax statistics from DPP and shuffles, joined by whichever block ends last.
CALLED float rescaled(float sum, float from, float to) { return sum * __builtin_amdgcn_exp2f(from - to); }

KERNEL(splitSoftmax) {
  __shared__ int arrived;
  float x = in[I % 256] % 16, most = x;
  most = fmaxf(most, __int_as_float(__builtin_amdgcn_mov_dpp(__float_as_int(most), 0xb1, 0xf, 0xf, true)));
  for (int d = 2; d < 32; d *= 2) most = fmaxf(most, __shfl_xor(most, d));
  float sum = rescaled(1, x, most);
  for (int d = 1; d < 32; d *= 2) sum += __shfl_xor(sum, d);
  float2* parts = (float2*)WORK;
  if (T % 32 == 0) parts[I / 32] = make_float2(most, sum);
  __syncthreads();
  if (T == 96) arrived = ADD(FLAG(0), 1, ACQ_REL);
  __syncthreads();
  if (arrived == 3 && T < 16) out[T] = 1000 * logf(rescaled(parts[T].y, parts[T].x, 16) + rescaled(parts[15 - T].y, parts[15 - T].x, 16)) / sqrtf(T + 1);
}

// A wavefront over a 2 by 2 grid of tiles, as in sequence alignment, with the last tile first in the grid.
KERNEL(alignmentTiles) {
  __shared__ short edge[128];
  int tile = 3 - B, up = tile - 2, left = tile % 2 ? tile - 1 : -1;
  short* borders = (short*)WORK;
  if (T == 0 && up >= 0) await(FLAG(up), 1);
  if (T == 64 && left >= 0) await(FLAG(left), 1);
  __syncthreads();
  edge[T] = max(up < 0 ? 0 : borders[128 * up + T], left < 0 ? 0 : borders[128 * left + 127 - T]) + in[T + tile] % 7;
  __syncthreads();
  out[I] = borders[128 * tile + T] = _Float16(edge[T]) * _Float16(1.5f) + _Float16(edge[(T + 70) % 128]);
  FENCE(RELEASE);
  __syncthreads();
  if (T == 32) ADD(FLAG(tile), 1, RELAXED);
}

// A lock-free stack: nodes are filled, pushed by compare-and-swap, and walked by recursion.
CALLED int total(const int* nodes, int node) {
  if (!node) return 0;
  int rest = total(nodes, nodes[2 * node + 1]);
  return (rest + nodes[2 * node] % 977) % 977;
}

KERNEL(treiberStack) {
  if (T == 70) {
    int node = B + 1, top = LOAD(FLAG(0), RELAXED);
    WORK[2 * node] = in[B] + 1;
    do WORK[2 * node + 1] = top;
    while (!__hip_atomic_compare_exchange_strong(FLAG(0), &top, node, __ATOMIC_RELEASE, __ATOMIC_RELAXED, DEVICE));
    ADD(FLAG(1), 1, RELEASE);
  } else if (I == 130) {
    out[1] = WORK[12];
    await(FLAG(1), 4);
    out[0] = total(WORK, LOAD(FLAG(0), ACQUIRE));
  }
}

// A lock in LDS among a block's waves, inside one between the blocks.
KERNEL(nestedLocks) {
  __shared__ int inner;
  if (T == 0) {
    inner = 0;
    while (__hip_atomic_fetch_or(FLAG(0), 1, __ATOMIC_ACQUIRE, DEVICE)) {}
  }
  __syncthreads();
  if (T % 64 == 2) {
    while (__hip_atomic_exchange(&inner, 1, __ATOMIC_ACQUIRE, GROUP)) {}
    out[T % 64] += in[I % 256] % 100;
    __hip_atomic_exchange(&inner, 0, __ATOMIC_RELEASE, GROUP);
  }
  __syncthreads();
  if (T == 0) __hip_atomic_fetch_and(FLAG(0), 0, __ATOMIC_RELEASE, DEVICE);
}

// Readers share a table, and a writer replaces it once they have all left. The scope is the system's.
KERNEL(readersThenWriter) {
  int seen = 0;
  if (B != 2) {
    seen = WORK[T];
    __syncthreads();
    if (T == 0) {
      __atomic_fetch_add(FLAG(0), 1, __ATOMIC_RELEASE);
      while (!__atomic_load_n(FLAG(1), __ATOMIC_ACQUIRE)) {}
    }
    __syncthreads();
    out[I] = seen + 2 * WORK[127 - T];
  } else {
    while (__atomic_load_n(FLAG(0), __ATOMIC_ACQUIRE) < 3) {}
    WORK[T] = in[T] % 1000 + 1;
    __syncthreads();
    if (T == 127) __atomic_store_n(FLAG(1), 1, __ATOMIC_SEQ_CST);
  }
}

// A stream compaction whose offsets are chained, with the stages chosen through a table of functions.
CALLED bool isOdd(int x) { return x & 1; }
CALLED bool isSmall(int x) { return x % 1000 / 7 < 60; }

KERNEL(chainedCompaction) {
  __shared__ int counts[4], start;
  bool (*const tests[])(int) = {isOdd, isSmall};
  bool keep = tests[B % 2](in[I % 256]);
  unsigned mask = __ballot(keep) >> (T % warpSize & 32);
  if (T % 32 == 0) counts[T / 32] = __popc(mask);
  __syncthreads();
  if (T == 127) {
    if (B) await(FLAG(B - 1), 1);
    start = B ? WORK[B - 1] : 0;
    WORK[B] = start + counts[0] + counts[1] + counts[2] + counts[3];
    STORE(FLAG(B), 1, RELEASE);
  }
  __syncthreads();
  int at = start + __popc(mask & ((1u << T % 32) - 1));
  for (int w = 0; w < T / 32; w++) at += counts[w];
  if (keep) out[at] = I;
}
