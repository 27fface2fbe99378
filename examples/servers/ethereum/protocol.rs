//! As much of Ethereum's API as this node needs. Its params go by position.

use moltzap_protocol::dsl::*;

declare! {
    /// A number in hex, with no leading zeros.
    brand! { name = Quantity, base = String, pattern = "^0x(0|[1-9a-fA-F][0-9a-fA-F]*)$" }
    brand! { name = Bytes, base = String, pattern = "^0x([0-9a-f]{2})*$" }
    brand! { name = Address, base = String, pattern = "^0x[0-9a-fA-F]{40}$" }
    brand! { name = Hash, base = String, pattern = "^0x[0-9a-f]{64}$" }
    string_enum! { name = Tag, values = ["earliest", "latest", "safe", "finalized", "pending"] }
    union! { name = Height, variants = { Number(Quantity), Tag(Tag), Hash(Hash) } }

    entity! { name = Header, fields = {
        hash: Bytes, parent_hash: Bytes, sha3_uncles: Bytes, state_root: Bytes, transactions_root: Bytes,
        receipts_root: Bytes, mix_hash: Bytes, miner: Bytes, logs_bloom: Bytes, nonce: Bytes, extra_data: Bytes,
        number: Quantity, difficulty: Quantity, gas_limit: Quantity, gas_used: Quantity, timestamp: Quantity,
    } }
    entity! { name = Block, fields = { ..header: Header, size: Quantity, transactions: Vec<Bytes>, uncles: Vec<Bytes> } }

    error! { name = NoBlockError, code = -32001, message = "No such block" }
    error! { name = RevertedError, code = 3, message = "execution reverted", required_data = Bytes }
    error! { name = UnauthorizedError, code = 4100, message = "Mining needs the token" }

    rpc! { method = "eth_chainId", params = (), result = Quantity }
    rpc! { method = "eth_blockNumber", params = (), result = Quantity }
    rpc! { method = "eth_getBalance", params = [address: Address, block: Option<Height>], result = Quantity, errors = [NoBlockError] }
    rpc! { method = "eth_getBlockByNumber", params = [block: Height, in_full: bool], result = Nullable<Block> }
    rpc! { method = "eth_call", params = [transaction: JsonObject, block: Option<Height>], result = Bytes, errors = [RevertedError] }
    rpc! { method = "evm_mine", params = (), result = Quantity, errors = [UnauthorizedError] }

    string_enum! { name = Topic, values = ["newHeads"] }
    rpc! { method = "eth_subscribe", params = [topic: Topic], result = Quantity }
    rpc! { method = "eth_unsubscribe", params = [subscription: String], result = bool }
    notification! { method = "eth_subscription", params = { subscription: Quantity, result: Header } }
}

protocol! { name = "Ethereum", version = "1.0" }
