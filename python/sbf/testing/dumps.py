"""Accounts in the JSON that `solana account --output json` prints."""

import base64
import json
from pathlib import Path

from solders.account import Account
from solders.pubkey import Pubkey

from sbf.diagnostics import CompileError, read_json


def read_dump(path: Path) -> tuple[Pubkey, Account]:
    saved = read_json(path)
    try:
        address, fields = Pubkey.from_string(saved["pubkey"]), saved["account"]
        text, encoding = fields["data"]
        if encoding != "base64":
            raise CompileError.at(path, 1, 1, f"the data is in {encoding}; save it in base64")
        data = base64.b64decode(text, validate=True)
        if fields.get("space", len(data)) != len(data):
            message = f"the account has {fields['space']} bytes, but {len(data)} were saved"
            raise CompileError.at(path, 1, 1, message)
        owner = Pubkey.from_string(fields["owner"])
        return address, Account(fields["lamports"], data, owner, fields.get("executable", False))
    except (ValueError, LookupError, TypeError, OverflowError):
        message = "expected an account as 'solana account ADDRESS --output json' prints it"
        raise CompileError.at(path, 1, 1, message) from None


def format_dump(address: Pubkey, account: Account) -> str:
    fields = {
        "lamports": account.lamports,
        "data": [base64.b64encode(account.data).decode(), "base64"],
        "owner": str(account.owner),
        "executable": account.executable,
        "rentEpoch": account.rent_epoch,
        "space": len(account.data),
    }
    return json.dumps({"pubkey": str(address), "account": fields}, indent=2) + "\n"
