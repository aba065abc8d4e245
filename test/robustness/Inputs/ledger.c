// A little of everything that C has, for mutation to spoil.

void sol_log_(const char *, unsigned long);

struct entry {
  unsigned char kind;
  long amount;
  double rate;
};

static const char *const names[] = {"credit", "debit"};
static long total = 7;

static __attribute__((noinline)) long settle(struct entry entry, int depth) {
  switch (entry.kind) {
  case 0:
    return entry.amount / depth;
  case 1:
    return (long)((unsigned __int128)entry.amount * total >> 70);
  case 5:
    return entry.rate < 0.5;
  default:
    entry.kind -= 2;
    return depth ? settle(entry, depth - 1) ^ 3 : -1;
  }
}

long entrypoint(void *input, const struct entry *entries) {
  long sums[4] = {0};
  for (int i = 0; i < entries->kind; ++i)
    sums[i % 4] += settle(entries[i], i);
  sol_log_(names[sums[1] & 1], 5);
  return total += sums[entries->amount & 3];
}
