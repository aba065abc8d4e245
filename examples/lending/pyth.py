"""The price accounts of Pyth's receiver program."""

from typing import Literal

from sbf import Account, Bytes, Pubkey, external_account, i32, i64, struct, u8, u64

RECEIVER = Pubkey("rec5EKMGg6MxZYaMdyBfgwp4d5rB9T1VQH5pJv5LtFJ")
FeedId = Bytes[Literal[32]]


@struct
class Partial:
    num_signatures: u8


@struct
class Full:
    pass


VerificationLevel = Partial | Full


@struct
class PriceMessage:
    feed_id: FeedId
    price: i64
    confidence: u64
    exponent: i32
    publish_time: i64


@external_account(RECEIVER, discriminator=bytes.fromhex("22f123639d7ef4cd"))
class PriceUpdate(Account):
    """The fields that come after these are not needed."""

    write_authority: Pubkey
    verification: VerificationLevel
    message: PriceMessage
