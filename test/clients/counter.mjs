// Anchor's client drives the counter.

import anchor from "@anchor-lang/core";
import assert from "node:assert/strict";

import { lastEvents, loadProgram, named } from "./provider.mjs";

const program = loadProgram("counter");
const authority = program.provider.publicKey;

const { pubkeys } = await program.methods.create().accounts({ authority }).rpcAndKeys();
const { counter } = pubkeys;
const increment = (step) => program.methods.increment(new anchor.BN(step)).accounts({ counter });

await increment(2).rpc();
await increment(3).rpc();
const [event] = lastEvents(program);
assert.deepEqual([event.name, event.data.count.toNumber()], ["counted", 5]);
const stored = await program.account.counter.fetch(counter);
assert.deepEqual([stored.authority, stored.count.toNumber()], [authority, 5]);

await assert.rejects(increment(0).rpc(), named("ZeroStep"));
await assert.rejects(increment("18446744073709551615").rpc(), named("OverflowError"));
const other = program.provider.createWallet();
await assert.rejects(
  increment(1).accountsPartial({ authority: other.publicKey }).signers([other]).rpc(),
  named("ConstraintHasOne"),
);

await program.methods.close().accounts({ counter }).rpc();
assert.equal(await program.account.counter.fetchNullable(counter), null);
