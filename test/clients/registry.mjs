// Anchor's client writes and reads enums with fields, nested lists and a C layout.

import anchor from "@anchor-lang/core";
import assert from "node:assert/strict";

import { lastEvents, loadProgram } from "./provider.mjs";

const program = loadProgram("registry");
const owner = program.provider.publicKey;
const { room, totals } = (await program.methods.create().accounts({ owner }).rpcAndKeys()).pubkeys;

const counted = await program.account.totals.fetch(totals);
assert.deepEqual(
  [counted.rooms, counted.takings.toString(), counted.seats, counted.isOpen],
  [1, (2n ** 100n).toString(), [3, 4], true],
);

const invited = { invited: { guests: ["ann", "bé"], discount: null } };
const notes = [{ text: "first", marks: [1, 2] }];
await program.methods.change(invited, []).accounts({ room }).rpc();
const priced = { priced: { amount: new anchor.BN(9) } };
await program.methods.change(priced, notes).accounts({ room }).rpc();
assert.deepEqual(lastEvents(program)[0].data, { old: invited, notes });

await program.methods.enter("ann").accounts({ room }).rpc();
const stored = await program.account.room.fetch(room);
assert.deepEqual(stored.history, [{ closed: {} }, invited]);
assert.deepEqual([stored.access.priced.amount.toNumber(), stored.visits], [10, 8]);
