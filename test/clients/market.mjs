// Anchor's client fills in the accounts of nested groups.

import anchor from "@anchor-lang/core";
import assert from "node:assert/strict";

import { loadProgram, named } from "./provider.mjs";

const program = loadProgram("market");
const [ann, bob] = [program.provider.createWallet(), program.provider.createWallet()];
const stalls = [];
for (const wallet of [ann, bob]) {
  const call = program.methods.open().accounts({ new: { owner: wallet.publicKey } });
  stalls.push((await call.signers([wallet]).rpcAndKeys()).pubkeys.new.stall);
}

const trade = (seller, signers) =>
  program.methods
    .trade(new anchor.BN(0))
    .accountsPartial({ deal: { buyer: { owner: ann.publicKey }, seller, witness: null } })
    .signers(signers)
    .rpc();
await trade({ owner: bob.publicKey }, [ann, bob]);
assert.equal((await program.account.stall.fetch(stalls[1])).sales.toNumber(), 1);
await assert.rejects(trade({ owner: ann.publicKey }, [ann]), named("ConstraintDuplicateMutableAccount"));
