// Prints the nanoseconds of processor time that one call of a kernel takes, and that its twin in
// plain JavaScript takes. The twins check no types and no ranges.
// Usage: node calls.mjs MODULE NAME

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";

const WAD = 10n ** 18n;
const twins = {
  swap_out(amount, reserveIn, reserveOut, feeBps) {
    const net = amount * BigInt(10_000 - feeBps);
    return (net * reserveOut) / (reserveIn * 10_000n + net);
  },
  next_price(price, liquidity, amount) {
    const scaled = liquidity << 64n;
    const divisor = scaled + amount * price;
    return (scaled * price + divisor - 1n) / divisor;
  },
  shares(a, b) {
    const square = a * b;
    let root = BigInt(Math.ceil(Math.sqrt(Number(square)) * (1 + 2 ** -50)));
    for (let next; (next = (root + square / root) >> 1n) < root; ) root = next;
    return root;
  },
  compound(rate, periods) {
    let result = WAD;
    for (; periods; periods >>>= 1) {
      if (periods & 1) result = (result * rate) / WAD;
      rate = (rate * rate) / WAD;
    }
    return result;
  },
  stable_invariant(x, y, amplification) {
    const leverage = BigInt(4 * amplification);
    let d = x + y;
    for (let round = 0; round < 32; round++) {
      const product = (((d * d) / (2n * x)) * d) / (2n * y);
      const previous = d;
      d = ((leverage * (x + y) + 2n * product) * d) / ((leverage - 1n) * d + 3n * product);
      if (d - previous <= 1n && previous - d <= 1n) break;
    }
    return d;
  },
  fnv1a(data) {
    let state = 0xcbf29ce484222325n;
    for (let index = 0; index < data.length; index++)
      state = BigInt.asUintN(64, (state ^ BigInt(data[index])) * 0x100000001b3n);
    return state;
  },
};

const samples = {
  swap_out: (n) => [10n ** 9n + n, 5n * 10n ** 13n, 8n * 10n ** 14n + n, 30],
  next_price: (n) => [(3n << 64n) + n, 10n ** 21n + n, 10n ** 10n + n],
  shares: (n) => [10n ** 24n + n, 7n * 10n ** 21n + n],
  compound: (n) => [WAD + 1_500_000_000n + n, 31_536_000],
  stable_invariant: (n) => [10n ** 15n + n, 3n * 10n ** 14n, 100],
  fnv1a: (n) => [new Uint8Array(256).fill(Number(n))],
};

const [path, name] = process.argv.slice(2);
const kernel = (await import(pathToFileURL(path)))[name];
const inputs = Array.from({ length: 64 }, (_, n) => samples[name](BigInt(n)));
for (const input of inputs) assert.equal(kernel(...input), twins[name](...input));

function time(target) {
  // Each gets a loop of its own, so that neither sees the other's calls.
  const list = inputs[0].map((_, index) => `input[${index}]`);
  const loop = new Function(
    "target, inputs, results, count",
    `for (let i = 0; i < count; i++) {
       const input = inputs[i & 63];
       results[i & 63] = target(${list}); // ${target === kernel}
     }`,
  );
  let best = Infinity;
  for (let round = 0, count = 1000; round < 7; ) {
    const start = process.cpuUsage();
    loop(target, inputs, [], count);
    const { user, system } = process.cpuUsage(start);
    if (user + system < 30_000) count *= 2;
    else [best, round] = [Math.min(best, (1000 * (user + system)) / count), round + 1];
  }
  return best;
}

console.log(time(kernel), time(twins[name]));
