// Kernels for MutationTest that synchronise between blocks. Each runs as 4 blocks of 128.

// Each block hands a tile to the next.
KERNEL(relay) {
  if (T == 0 && B > 0) while (!LOAD(FLAG(B - 1), ACQUIRE)) {}
  __syncthreads();
  int x = in[T] % 100 + (B > 0 ? WORK[128 * (B - 1) + 127 - T] : 0);
  WORK[I] = x;
  __syncthreads();
  if (T == 64) STORE(FLAG(B), 1, RELEASE);
  out[I] = x;
}

// One slot, filled three times and acknowledged, with relaxed flags between fences.
KERNEL(pingPong) {
  if (T >= 16 || B > 1) return;
  int sum = 0;
#pragma nounroll
  for (int round = 1; round <= 3; round++) {
    if (B == 1) {
      while (LOAD(FLAG(1), RELAXED) != round - 1) {}
      FENCE(ACQUIRE);
      WORK[T] = in[T + round];
      FENCE(RELEASE);
      if (T == 0) STORE(FLAG(0), round, RELAXED);
    } else {
      while (LOAD(FLAG(0), RELAXED) != round) {}
      FENCE(ACQUIRE);
      int x = WORK[15 - T];
      FENCE(RELEASE);
      if (T == 0) STORE(FLAG(1), round, RELAXED);
      sum = 3 * sum + x;
    }
  }
  out[I] = sum;
}

CALLED void lock(int* mutex) {
  for (int open = 0; !__hip_atomic_compare_exchange_strong(mutex, &open, 1, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED, DEVICE);) open = 0;
}

CALLED void unlock(int* mutex) { STORE(mutex, 0, RELEASE); }

KERNEL(lockedLedger) {
  if (T % 64) return;
#pragma nounroll
  for (int i = 0; i < 2; i++) {
    lock(FLAG(0));
    out[in[I % 256 + i] & 1] += I + 1;
    out[40] += 1;
    unlock(FLAG(0));
  }
}

// The whole block works inside a ticket lock.
KERNEL(ticketLock) {
#pragma nounroll
  for (int i = 0; i < 2; i++) {
    if (T == 5) {
      int ticket = ADD(FLAG(0), 1, RELAXED);
      while (LOAD(FLAG(1), ACQUIRE) != ticket) __builtin_amdgcn_s_sleep(1);
    }
    __syncthreads();
    out[(T + 32 * B + 64 * i) % 128] += in[T] % 7 + B;
    __syncthreads();
    if (T == 100) ADD(FLAG(1), 1, RELEASE);
  }
}

KERNEL(lastBlockSums) {
  __shared__ int s[128];
  __shared__ bool isLast;
  s[T] = in[I % 256] % 1000 + B;
  for (int d = 64; d >= 16; d /= 2) {
    __syncthreads();
    if (T < d) s[T] += s[T + d];
  }
  if (T < 16) WORK[16 * B + T] = s[T];
  __threadfence();
  __syncthreads();
  if (T == 0) isLast = ADD(FLAG(0), 1, ACQ_REL) == 3;
  __syncthreads();
  if (isLast && T >= 112) out[T] = WORK[T - 112] + WORK[T - 96] + WORK[T - 80] + WORK[T - 64];
}

// Decoupled look-back, with the aggregates and the prefixes apart from their status.
KERNEL(lookBack) {
  __shared__ int tile, total, before;
  if (T == 0) tile = ADD(FLAG(8), 1, RELAXED), total = 0;
  __syncthreads();
  int x = in[(128 * tile + T) % 251] % 50;
  atomicAdd(&total, x);
  __syncthreads();
  if (T == 64) {
    WORK[tile] = total;
    STORE(FLAG(tile), 1, RELEASE);
    int sum = 0;
    for (int other = tile - 1; other >= 0; other--) {
      int status;
      while (!(status = LOAD(FLAG(other), ACQUIRE))) {}
      sum += WORK[status == 2 ? 4 + other : other];
      if (status == 2) break;
    }
    WORK[4 + tile] = sum + total;
    STORE(FLAG(tile), 2, RELEASE);
    before = sum;
  }
  __syncthreads();
  out[128 * tile + T] = before + x;
}

CALLED void allBlocksArrive(int* count, int goal) {
  __syncthreads();
  if (T == 0) {
    ADD(count, 1, RELEASE);
    while (LOAD(count, RELAXED) < goal) {}
    FENCE(ACQUIRE);
  }
  __syncthreads();
}

KERNEL(jacobiInPlace) {
  out[I] = in[I % 256] % 64;
#pragma nounroll
  for (int step = 0; step < 2; step++) {
    allBlocksArrive(FLAG(0), 8 * step + 4);
    int x = out[(I + 100) % 512] + out[(I + 412) % 512];
    allBlocksArrive(FLAG(0), 8 * step + 8);
    out[I] = x;
  }
}

// A message goes from wave to wave through LDS, and then to another block, which must see what the first wave wrote.
KERNEL(twoScopes) {
  __shared__ int ready;
  if (T == 0) ready = 0;
  __syncthreads();
  if (B == 2 && T == 70) {
    WORK[1] = in[T];
    __hip_atomic_store(&ready, 1, __ATOMIC_RELEASE, GROUP);
  } else if (B == 2 && T == 3) {
    while (!__hip_atomic_load(&ready, __ATOMIC_ACQUIRE, GROUP)) {}
    STORE(FLAG(0), 1, RELEASE);
  } else if (B == 0 && T == 3) {
    out[3] = WORK[T];
    while (!LOAD(FLAG(0), ACQUIRE)) {}
    __hip_atomic_store(&ready, 1, __ATOMIC_RELEASE, GROUP);
  } else if (B == 0 && T == 70) {
    out[40] = WORK[T / 10];
    while (!__hip_atomic_load(&ready, __ATOMIC_ACQUIRE, GROUP)) {}
    out[70] = WORK[T / 64];
  }
}

// The second of two children to arrive computes their parent, as in refitting a bounding volume hierarchy.
CALLED void climb(int* tree, int* arrivals, int node, int value) {
  tree[node] = value;
  if (node > 1 && ADD(arrivals + node / 2, 1, ACQ_REL) == 1) {
    climb(tree, arrivals, node / 2, 3 * tree[node & ~1] + tree[node | 1]);
    tree[64 + node / 2] = node / 2;
  }
}

KERNEL(refit) {
  if (T % 64 == 0) climb(out, WORK, 8 + I / 64, in[I / 64] % 100);
}

// Three blocks fill a queue, and the first drains it through a function pointer.
CALLED int weigh(const int* item) { return item[0] * item[1]; }
CALLED int count(const int* item) { return item[0] + item[1]; }

KERNEL(queueOfItems) {
  if (B > 0 && T % 64 == 0) {
    int slot = ADD(FLAG(0), 1, RELAXED);
    WORK[2 * slot] = I, WORK[2 * slot + 1] = in[T] % 9;
    STORE(FLAG(1) + slot, 1, RELEASE);
  } else if (B == 0 && T == 1) {
    int (*use)(const int*) = in[0] % 2 ? weigh : count;
    int sum = 0;
#pragma nounroll
    for (int slot = 0; slot < 6; slot++) {
      while (!LOAD(FLAG(1) + slot, ACQUIRE)) {}
      sum += use(WORK + 2 * slot);
    }
    out[0] = sum;
  }
}

// Relaxed additions are published by a counter, and then read with plain loads.
KERNEL(normalisedHistogram) {
  atomicAdd(WORK + in[I % 256] % 16, B + 1);
  __syncthreads();
  if (T == 127) {
    ADD(FLAG(0), 1, SEQ_CST);
    while (LOAD(FLAG(0), SEQ_CST) < 4) {}
  }
  __syncthreads();
  out[I] = 100 * __builtin_amdgcn_rcpf(1 + WORK[T % 16]) + WORK[(T + 1) % 16];
}

// The first block to ask builds a table, and the others wait for it.
CALLED float entry(int x) { return __builtin_amdgcn_exp2f(x % 8) / (1 + x % 5); }

KERNEL(builtOnce) {
  __shared__ int builds;
  if (T == 0) builds = __hip_atomic_exchange(FLAG(0), 1, __ATOMIC_RELAXED, DEVICE) == 0;
  int guess = WORK[120 + T % 8];
  __syncthreads();
  if (builds) {
    if (T < 120) WORK[T] = 16 * entry(in[T]);
    __threadfence();
    __syncthreads();
    if (T == 0) atomicExch(FLAG(1), 1);
  } else {
    while (!LOAD(FLAG(1), RELAXED)) {}
    __threadfence();
  }
  out[I] = WORK[119 - T % 120] + guess;
}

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
