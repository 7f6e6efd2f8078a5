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
