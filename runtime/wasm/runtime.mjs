// What every module needs to call its kernels. Arguments and results pass through memory that
// follows the module's own. A call takes what it needs from `top`, and gives it back as it ends.

class KernelError extends Error {
  constructor(code) {
    const [name, message] = errors.get(code) ?? ["Error", ""];
    super(message ? `${name}: ${message}` : `${name} (code ${code})`);
    this.name = name;
    this.code = code <= Number.MAX_SAFE_INTEGER ? Number(code) : code;
  }
}

async function download() {
  if (url.protocol === "file:" && globalThis.process?.versions?.node) {
    // Bundlers would try to resolve a literal name.
    const files = "node:fs/promises";
    return (await import(/* webpackIgnore: true */ /* @vite-ignore */ files)).readFile(url);
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`cannot load ${url}: status ${response.status}`);
  return response.arrayBuffer();
}

const PAGE = 65536;
const MAX_U64 = 2n ** 64n - 1n;
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const binary = await download();
const { instance } = await WebAssembly.instantiate(binary, { env: { sbf_on_log: keepLog } });
const wasm = instance.exports;
const memory = wasm.__memory;
const stackTop = wasm.__stack_pointer.value;

let bytes, view;
let limit = memory.buffer.byteLength;
let top = limit;
let logs = [];
let logger = (text) => console.log(text);
/** While arguments are written: each object met so far, and whether the kernel changes it. */
let seen = null;
/** Likewise the typed arrays, by their buffers. */
const spans = new Map();
/** Of the argument that is being written. */
let argument = "";
let isChanged = false;
/** The types of which the kernel may have put a new one in an argument. */
let replaced = [];
/** Where reading goes on. */
let next = 0;

function reserve(size) {
  const start = top;
  if (start + size > limit) {
    memory.grow(Math.ceil((start + size - limit) / PAGE));
    bytes = new Uint8Array(memory.buffer);
    view = new DataView(memory.buffer);
    limit = bytes.length;
  }
  top += size;
  return start;
}

/** Room that is never given back, for kernels that take and give only scalars. */
const spare = reserve(spareSize + 1);

function setLogger(callback) {
  if (typeof callback !== "function") throw expected("a function", callback, "setLogger");
  logger = callback;
}

// A logger runs once the kernel has returned, so it may throw, or call another.
function keepLog(address, length) {
  logs.push(decoder.decode(bytes.subarray(address >>> 0, (address >>> 0) + length)));
}

function leave(mark) {
  top = mark;
  if (logs.length > 0) for (const text of logs.splice(0)) logger(text);
}

/** A trap skips the code that would have given the stack back. */
function recover(error) {
  wasm.__stack_pointer.value = stackTop;
  seen = null;
  return error;
}

function failure(code) {
  return new KernelError(BigInt.asUintN(64, code));
}

// Errors about arguments. Their messages start with the path to the part at fault.

function describe(value) {
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "string") return JSON.stringify(value.slice(0, 60));
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (ArrayBuffer.isView(value)) return `${value[Symbol.toStringTag]}(${value.length})`;
  return isList(value) ? `${value.length} items` : "an object";
}

const paths = new WeakSet();

function expected(what, value, path = "", Kind = TypeError) {
  const error = new Kind(`${path}: expected ${what}, not ${describe(value)}`);
  paths.add(error);
  return error;
}

function within(step, error) {
  if (!paths.has(error)) return error;
  const longer = new error.constructor(step + error.message);
  paths.add(longer);
  return longer;
}

function miscount(name, least, most, given) {
  const count = least === most ? most : `${least} to ${most}`;
  return new TypeError(`${name} takes ${count} argument${count === 1 ? "" : "s"}, not ${given}`);
}

function isList(value) {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
}

function items(value, count, path) {
  if (isList(value) && value.length === count) return value;
  throw expected(`an array of ${count} items`, value, path, isList(value) ? RangeError : TypeError);
}

// A kernel works on copies, so it would not see one object change in two places.

function watchArguments() {
  seen = new Map();
  spans.clear();
}

function note(object, item) {
  if (seen === null) return;
  if (seen.has(object) && (isChanged || seen.get(object)))
    throw expected("a copy, as the kernel changes this and it is passed twice", object);
  seen.set(object, isChanged);
  if (ArrayBuffer.isView(object)) {
    // Another kind would wrap or round what it is given.
    if (isChanged && object[Symbol.toStringTag] !== item.typed)
      throw expected(`an array${item.typed ? ` or ${item.typed}` : ""} to change`, object);
    if (!spans.has(object.buffer)) spans.set(object.buffer, []);
    const { byteOffset: start, byteLength: size } = object;
    if (size > 0) spans.get(object.buffer).push({ start, end: start + size, argument, isChanged });
  } else if (isChanged && Object.isFrozen(object)) {
    throw expected("a copy that is not frozen, as the kernel changes this", object);
  }
}

function refuseOverlaps() {
  seen = null;
  for (const shared of spans.values()) {
    let furthest = { end: 0 };
    for (const span of shared.sort((a, b) => a.start - b.start)) {
      if (span.start < furthest.end && (span.isChanged || furthest.isChanged))
        throw new TypeError(
          `${span.argument}: it overlaps ${furthest.argument}, and one is changed; pass a copy`,
        );
      if (span.end > furthest.end) furthest = span;
    }
  }
  spans.clear();
}

function isEqual(a, b) {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) {
    // A small integer may have been given as a BigInt.
    return Object.is(a, typeof a === "number" && typeof b === "bigint" ? Number(b) : b);
  }
  return a.length === b.length && Object.keys(a).every((key) => isEqual(a[key], b[key]));
}

/** Where the kernel may have put another array or struct, the old one must not change. */
function readPart(type, old) {
  if (old === undefined || !isReplaced(type)) return type.read(old);
  const value = type.read();
  return isEqual(value, old) ? old : value;
}

function isReplaced(type) {
  return replaced.includes(type) || type.choices?.some(isReplaced);
}

// Types. Each can `write` a value at `top`, and `read` one at `next`, into the old value if it is
// given one. A scalar can also `check` a value, and `set` and `get` it at an address. `typed` names
// the typed array of a number.

function scalar(size, check, set, get, typed) {
  function write(value) {
    const checked = check(value, "");
    set(reserve(size), checked);
  }
  return { check, set, get, typed, write, read: () => get((next += size) - size) };
}

function misfit(value, path, name, isInteger, kind) {
  return isInteger
    ? expected(`a value that fits ${name}`, value, path, RangeError)
    : expected(`${name} as ${kind}`, value, path);
}

function small(name, size, min, set, get) {
  const max = min + 2 ** (8 * size) - 1;
  function check(value, path) {
    const isInteger = Number.isInteger(value) || typeof value === "bigint";
    if (isInteger && value >= min && value <= max) return Number(value);
    throw misfit(value, path, name, isInteger, "a whole number");
  }
  return scalar(size, check, set, get, `${min < 0 ? "Int" : "Uint"}${8 * size}Array`);
}

// Each operation on a BigInt allocates, unless the engine can see that it has 64 bits.
function checkU64(value, path) {
  if (typeof value === "bigint" && BigInt.asUintN(64, value) === value) return value;
  throw misfit(value, path, "u64", typeof value === "bigint", "a BigInt");
}

function checkI64(value, path) {
  if (typeof value === "bigint" && BigInt.asIntN(64, value) === value) return value;
  throw misfit(value, path, "i64", typeof value === "bigint", "a BigInt");
}

function wide(bits, isSigned) {
  const name = `${isSigned ? "i" : "u"}${bits}`;
  const min = isSigned ? -(1n << BigInt(bits - 1)) : 0n;
  const end = min + (1n << BigInt(bits));
  const size = bits / 8;
  function check(value, path) {
    if (typeof value === "bigint" && value >= min && value < end) return value;
    throw misfit(value, path, name, typeof value === "bigint", "a BigInt");
  }
  function set(at, value) {
    const stop = at + size;
    set64(at, value);
    for (at += 8; at < stop && (value > MAX_U64 || value < 0n); at += 8) set64(at, (value >>= 64n));
    for (; at < stop; at += 4) set32(at, 0);
  }
  function get(at) {
    let last = at + size - 8;
    const isNegative = isSigned && bytes[last + 7] > 127;
    while (last > at && (view.getInt32(last) | view.getInt32(last + 4)) === 0) last -= 8;
    let value = isNegative ? view.getBigInt64(last, true) : view.getBigUint64(last, true);
    while (last > at) value = (value << 64n) | view.getBigUint64((last -= 8), true);
    return value;
  }
  return scalar(size, check, set, get);
}

function checkFloat(value, path) {
  if (typeof value === "number") return value;
  throw expected("a number", value, path);
}

function checkBool(value, path) {
  if (typeof value === "boolean") return +value;
  throw expected("true or false", value, path);
}

const set8 = (at, value) => view.setUint8(at, value);
const set16 = (at, value) => view.setUint16(at, value, true);
const set32 = (at, value) => view.setUint32(at, value, true);
const set64 = (at, value) => view.setBigUint64(at, value, true);
const u8 = small("u8", 1, 0, set8, (at) => view.getUint8(at));
const i8 = small("i8", 1, -128, set8, (at) => view.getInt8(at));
const u16 = small("u16", 2, 0, set16, (at) => view.getUint16(at, true));
const i16 = small("i16", 2, -32768, set16, (at) => view.getInt16(at, true));
const u32 = small("u32", 4, 0, set32, (at) => view.getUint32(at, true));
const i32 = small("i32", 4, -(2 ** 31), set32, (at) => view.getInt32(at, true));
const u64 = scalar(8, checkU64, set64, (at) => view.getBigUint64(at, true), "BigUint64Array");
const i64 = scalar(8, checkI64, set64, (at) => view.getBigInt64(at, true), "BigInt64Array");
const bool = scalar(1, checkBool, set8, (at) => bytes[at] !== 0);
// All NaNs are one value, with the bits that the chain stores.
const f32 = scalar(
  4,
  checkFloat,
  (at, value) => (value === value ? view.setFloat32(at, value, true) : set32(at, 0x7fc00000)),
  (at) => view.getFloat32(at, true),
  "Float32Array",
);
const f64 = scalar(
  8,
  checkFloat,
  (at, value) => (value === value ? view.setFloat64(at, value, true) : set64(at, 0x7ff8n << 48n)),
  (at) => view.getFloat64(at, true),
  "Float64Array",
);

function enumeration(members) {
  const positions = new Map(members.map((member, position) => [member, position]));
  function check(value, path) {
    if (positions.has(value)) return positions.get(value);
    const Kind = typeof value === "string" ? RangeError : TypeError;
    throw expected(`one of ${members.map(describe).join(", ")}`, value, path, Kind);
  }
  return scalar(1, check, set8, (at) => members[bytes[at]]);
}

function toBytes(value, path) {
  // Unlike `instanceof`, this knows the arrays of other frames.
  if (ArrayBuffer.isView(value) && value[Symbol.toStringTag] === "Uint8Array") return value;
  throw expected("a Uint8Array", value, path);
}

function encode(value, path) {
  if (typeof value === "string" && !/\p{Surrogate}/u.test(value)) return encoder.encode(value);
  throw expected("a well-formed string", value, path);
}

const bytesAt = (at, length) => bytes.slice(at, at + length);
const textAt = (at, length) => decoder.decode(bytes.subarray(at, at + length));

function append(data) {
  const at = reserve(data.length);
  bytes.set(data, at);
  return at;
}

function fixedBytes(length) {
  return {
    write: (value) => append(items(toBytes(value), length)),
    read: () => bytesAt((next += length) - length, length),
  };
}

function fromBase58(text) {
  const digits = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
  const reversed = [];
  if (/^[1-9A-HJ-NP-Za-km-z]{32,44}$/.test(text)) {
    let number = [...text].reduce((sum, digit) => sum * 58n + BigInt(digits.indexOf(digit)), 0n);
    for (; number > 0n; number >>= 8n) reversed.push(Number(number & 255n));
    for (let index = 0; text[index] === "1"; index++) reversed.push(0);
  }
  if (reversed.length !== 32) throw expected("an address in base58", text, "", RangeError);
  return Uint8Array.from(reversed.reverse());
}

const key = fixedBytes(32);
const pubkey = {
  write: (value) => key.write(typeof value === "string" ? fromBase58(value) : value),
  read: key.read,
};

function writeLength(value, capacity, unit) {
  if (value.length > capacity) throw expected(`at most ${capacity} ${unit}`, value, "", RangeError);
  u32.write(value.length);
}

/** Bytes or text after their length. */
function counted(capacity, toData, at) {
  return {
    write(value) {
      const data = toData(value);
      writeLength(data, capacity, "bytes");
      append(data);
    },
    read() {
      const length = u32.read();
      return at((next += length) - length, length);
    },
  };
}

function writeItems(value, count, typeOf) {
  let index = 0;
  try {
    for (; index < count; index++) typeOf(index).write(value[index]);
  } catch (error) {
    throw within(`[${index}]`, error);
  }
}

function readItems(count, type, old) {
  const value = old ?? [];
  for (let index = 0; index < count; index++) value[index] = readPart(type, old?.[index]);
  if (value.length > count) value.length = count;
  return value;
}

function array(type, length) {
  return {
    write(value) {
      note(items(value, length), type);
      writeItems(value, length, () => type);
    },
    read: (old) => readItems(length, type, old),
  };
}

function list(type, capacity) {
  return {
    write(value) {
      // A typed array could not follow a change of length.
      if (!(seen !== null && isChanged ? Array.isArray(value) : isList(value)))
        throw expected("an array", value);
      const { length } = value;
      note(value, type);
      writeLength(value, capacity, "items");
      writeItems(value, length, () => type);
    },
    read: (old) => readItems(u32.read(), type, old),
  };
}

function tuple(types) {
  return {
    write: (value) => writeItems(items(value, types.length), types.length, (index) => types[index]),
    read: (old) => types.map((type, index) => readPart(type, old?.[index])),
  };
}

/** Like a tuple, a short vector never changes. */
function lanes(type, length) {
  return tuple(Array(length).fill(type));
}

function option(type) {
  return {
    write(value) {
      bool.write(value !== null);
      if (value !== null) type.write(value);
    },
    read: (old) => (bool.read() ? type.read(old ?? undefined) : null),
    choices: [type],
  };
}

/** Each field is its name, its type, and the padding after it. */
function struct(name, fields) {
  return {
    write(value) {
      if (typeof value !== "object" || value === null || isList(value))
        throw expected(`an object with the fields of ${name}`, value);
      if (fields.length > 0) note(value);
      for (const [field, type, padding] of fields) {
        try {
          type.write(value[field]);
        } catch (error) {
          throw within(`.${field}`, error);
        }
        if (padding > 0) append(new Uint8Array(padding));
      }
    },
    read(old) {
      const entries = [];
      for (const [field, type, padding] of fields) {
        entries.push([field, readPart(type, old?.[field])]);
        next += padding;
      }
      if (!old) return Object.fromEntries(entries);
      for (const [field, value] of entries) if (!Object.is(old[field], value)) old[field] = value;
      return old;
    },
  };
}

/** An enum whose variants have fields. A value has one key, which names its variant. */
function union(names, types) {
  return {
    write(value) {
      const keys = typeof value === "object" && value !== null ? Object.keys(value) : [];
      const tag = keys.length === 1 ? names.indexOf(keys[0]) : -1;
      if (tag < 0) throw expected(`an object with one of the keys ${names.join(", ")}`, value);
      u8.write(tag);
      try {
        types[tag].write(value[keys[0]]);
      } catch (error) {
        throw within(`.${keys[0]}`, error);
      }
    },
    read(old) {
      const tag = u8.read();
      const isSame = old && Object.hasOwn(old, names[tag]);
      const variant = types[tag].read(isSame ? old[names[tag]] : undefined);
      return isSame ? old : { [names[tag]]: variant };
    },
    choices: types,
  };
}

/** Writes an argument into room for `size` bytes, and gives its address. */
function put(type, size, value, path, changes = false) {
  reserve(-top & 15);
  const start = top;
  argument = path;
  isChanged = changes;
  try {
    type.write(value);
  } catch (error) {
    throw within(path, error);
  }
  reserve(Math.max(start + size - top, 0));
  return start;
}

/** Reads a result, or shows in the argument `old` what the kernel has done to its copy. */
function take(type, at, old, replaces) {
  // A getter of `old` may have made this call.
  const outer = { next, replaced };
  next = at;
  replaced = replaces;
  try {
    return type.read(old);
  } finally {
    ({ next, replaced } = outer);
  }
}

/** The address of a length and of that much room, which is enough for any bytes returned. */
function reserveBytes(mark) {
  const room = heapSize + binary.byteLength + (top - mark);
  const at = reserve(4 + room);
  set32(at, room);
  return at;
}
