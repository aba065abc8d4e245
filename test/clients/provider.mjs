// An Anchor provider whose cluster is LiteSVM. Everything above it is the stock client.

import anchor from "@anchor-lang/core";
import { getTransactionDecoder } from "@solana/kit";
import { FailedTransactionMetadata, LiteSVM } from "litesvm";
import { readFileSync } from "node:fs";

const { Keypair, PublicKey } = anchor.web3;

class LiteProvider {
  svm = new LiteSVM();
  payer = this.createWallet();
  publicKey = this.payer.publicKey;
  /** Of the last transaction. */
  logs = [];

  connection = {
    getAccountInfo: async (key) => {
      const account = this.svm.getAccount(key.toBase58());
      if (!account.exists || !account.lamports) return null;
      return { data: Buffer.from(account.data), owner: new PublicKey(account.programAddress) };
    },
    getAccountInfoAndContext: async (key) => ({
      context: { slot: 0 },
      value: await this.connection.getAccountInfo(key),
    }),
  };

  createWallet() {
    const wallet = Keypair.generate();
    this.svm.airdrop(wallet.publicKey.toBase58(), 10n ** 10n);
    return wallet;
  }

  createAccount(data, owner) {
    const key = Keypair.generate().publicKey;
    this.svm.setAccount({
      address: key.toBase58(),
      data,
      executable: false,
      lamports: this.svm.minimumBalanceForRentExemption(BigInt(data.length)),
      programAddress: owner,
      space: BigInt(data.length),
    });
    return key;
  }

  async sendAndConfirm(transaction, signers = []) {
    this.svm.expireBlockhash();
    transaction.feePayer = this.publicKey;
    transaction.recentBlockhash = this.svm.latestBlockhash();
    transaction.sign(this.payer, ...signers);
    const result = this.svm.sendTransaction(getTransactionDecoder().decode(transaction.serialize()));
    const failed = result instanceof FailedTransactionMetadata;
    this.logs = (failed ? result.meta() : result).logs();
    // An RPC node reports a failure with the last log line's text and with the logs.
    if (failed) throw Object.assign(new Error(this.logs.at(-1)), { logs: this.logs });
    return anchor.utils.bytes.bs58.encode(transaction.signature);
  }
}

/** The program that `sbf build` has left under ./target. */
export function loadProgram(name) {
  const idl = JSON.parse(readFileSync(`target/idl/${name}.json`, "utf8"));
  const provider = new LiteProvider();
  provider.svm.addProgramFromFile(idl.address, `target/deploy/${name}.so`);
  return new anchor.Program(idl, provider);
}

export function lastEvents(program) {
  const parser = new anchor.EventParser(program.programId, program.coder);
  return [...parser.parseLogs(program.provider.logs)];
}

/** For `assert.rejects`. */
export const named = (name) => (error) => error.error?.errorCode.code === name;
