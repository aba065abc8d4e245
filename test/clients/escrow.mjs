// Anchor's client drives the escrow.

import anchor from "@anchor-lang/core";
import assert from "node:assert/strict";

import { lastEvents, loadProgram, named } from "./provider.mjs";

const TOKEN_PROGRAM = "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA";
const program = loadProgram("escrow");
const { provider } = program;
const amounts = (...values) => values.map((value) => new anchor.BN(value));

function createMint() {
  const data = Buffer.alloc(82);
  data[45] = 1;
  return provider.createAccount(data, TOKEN_PROGRAM);
}

function createTokens(mint, owner, amount) {
  const data = Buffer.concat([mint.toBuffer(), owner.toBuffer()], 165);
  data.writeBigUInt64LE(amount, 64);
  data[108] = 1;
  return provider.createAccount(data, TOKEN_PROGRAM);
}

const balance = async (key) => (await provider.connection.getAccountInfo(key)).data.readBigUInt64LE(64);

const [mintA, mintB] = [createMint(), createMint()];
const maker = provider.publicKey;
const taker = provider.createWallet();
const makerA = createTokens(mintA, maker, 150n);
const makerB = createTokens(mintB, maker, 0n);
const takerA = createTokens(mintA, taker.publicKey, 0n);
const takerB = createTokens(mintB, taker.publicKey, 10n);

const make = (...terms) =>
  program.methods.make(...amounts(...terms)).accounts({ maker, mintA, makerA, makerB });
await assert.rejects(make(0, 7).rpc(), named("ZeroAmount"));
const { escrow } = (await make(100, 7).rpcAndKeys()).pubkeys;
const [made] = lastEvents(program);
assert.deepEqual([made.name, made.data.mintB, made.data.offered.toNumber()], ["made", mintB, 100]);
const stored = await program.account.escrow.fetch(escrow);
assert.deepEqual([stored.maker, stored.wanted.toNumber()], [maker, 7]);

const take = (...limits) =>
  program.methods
    .take(...amounts(...limits))
    .accountsPartial({ taker: taker.publicKey, escrow, takerA, takerB })
    .signers([taker]);
await assert.rejects(take(100, 6).rpc(), named("TermsChanged"));
await take(100, 7).rpc();
assert.equal(lastEvents(program)[0].name, "taken");
assert.deepEqual(await Promise.all([makerA, makerB, takerA, takerB].map(balance)), [50n, 7n, 100n, 3n]);

await make(50, 1).rpc();
await program.methods.refund().accounts({ maker, makerA }).rpc();
assert.equal(await balance(makerA), 50n);
assert.equal(await program.account.escrow.fetchNullable(escrow), null);
