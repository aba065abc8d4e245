// Compares a module's `main` with the oracle's answers, in Node.js or in a browser.

function show(value) {
  return JSON.stringify(value, (_, item) => {
    if (typeof item === "bigint") return `${item}n`;
    if (typeof item === "number") return Object.is(item, -0) ? "number -0" : `number ${item}`;
    return item instanceof Uint8Array ? `bytes ${item}` : item;
  });
}

export async function tryAll(path, cases) {
  const { main, setLogger, KernelError } = await import(path);
  for (const { given, value, error, logs, overflows } of cases) {
    const call = `${path}: main(${show(given)})`;
    const actual = { value: undefined, error: undefined, logs: [] };
    setLogger((text) => actual.logs.push(text));
    try {
      actual.value = main(...given);
    } catch (thrown) {
      if (!(thrown instanceof KernelError)) throw new Error(`${call}: ${thrown.stack}`);
      actual.error = thrown.name;
    }
    const allowed = [{ value, error, logs }];
    for (const count of overflows)
      allowed.push({ error: "OverflowError", logs: logs.slice(0, count) });
    if (!allowed.map(show).includes(show(actual)))
      throw new Error(`${call} gives\n${show(actual)}, but expected\n${show(allowed[0])}`);
  }
}
