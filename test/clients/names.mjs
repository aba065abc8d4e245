// Anchor's client rewrites whatever an IDL has under keys such as "name".

import assert from "node:assert/strict";

import { loadProgram } from "./provider.mjs";

const { accounts } = loadProgram("names").coder;
const entry = { name: "a", path: "b", account: "c", relations: "d" };
assert.deepEqual(accounts.decode("entry", await accounts.encode("entry", entry)), entry);
