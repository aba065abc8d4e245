// The client that Codama has written drives the counter.

import * as kit from "@solana/kit";
import { build } from "esbuild-wasm";
import { FailedTransactionMetadata, LiteSVM } from "litesvm";
import assert from "node:assert/strict";

await build({
  entryPoints: ["counter/src/generated/index.ts"],
  outfile: "client.mjs",
  format: "esm",
  bundle: true,
  packages: "external",
});
const client = await import("./client.mjs");

const svm = new LiteSVM();
svm.addProgramFromFile(client.COUNTER_PROGRAM_ADDRESS, "target/deploy/counter.so");
const authority = await kit.generateKeyPairSigner();
svm.airdrop(authority.address, 10n ** 10n);

/** Gives the error's code, or 0. */
async function send(instruction) {
  svm.expireBlockhash();
  const lifetime = { blockhash: svm.latestBlockhash(), lastValidBlockHeight: 0n };
  const message = kit.pipe(
    kit.createTransactionMessage({ version: 0 }),
    (draft) => kit.setTransactionMessageFeePayerSigner(authority, draft),
    (draft) => kit.setTransactionMessageLifetimeUsingBlockhash(lifetime, draft),
    (draft) => kit.appendTransactionMessageInstruction(instruction, draft),
  );
  const result = svm.sendTransaction(await kit.signTransactionMessageWithSigners(message));
  return result instanceof FailedTransactionMetadata ? result.err().err().code : 0;
}

const [counter, bump] = await client.findCounterPda({ authority: authority.address });
const increment = (step) => send(client.getIncrementInstruction({ authority, counter, step }));

assert.equal(await send(await client.getCreateInstructionAsync({ authority })), 0);
assert.deepEqual([await increment(2), await increment(2n ** 63n)], [0, 0]);
const { data } = client.decodeCounter(svm.getAccount(counter));
assert.deepEqual([data.authority, data.count, data.bump], [authority.address, 2n ** 63n + 2n, bump]);

assert.equal(await increment(0), client.COUNTER_ERROR__ZERO_STEP);
assert.equal(await increment(2n ** 63n), client.COUNTER_ERROR__OVERFLOW_ERROR);

assert.equal(await send(client.getCloseInstruction({ authority, counter })), 0);
assert.equal(svm.getAccount(counter).exists, false);
