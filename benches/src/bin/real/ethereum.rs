//! Blocks, receipts and logs, against alloy. It turns hex into bytes, and we check each pattern and keep the text.

use alloy_rpc_types_eth::{Block, Log, TransactionReceipt};
use moltzap_protocol::rpc::Call;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::compare::{Kind, Part, payload};
use crate::imported::ethereum as ours;

fn result<M: Call, Theirs: Serialize + DeserializeOwned + 'static>() -> Kind {
    payload::<M::Result, Theirs>(M::NAME, Part::Result)
}

pub fn kinds() -> Vec<Kind> {
    vec![
        result::<ours::EthGetBlockByHash, Option<Block>>(),
        result::<ours::EthGetBlockByNumber, Option<Block>>(),
        result::<ours::EthGetBlockReceipts, Option<Vec<TransactionReceipt>>>(),
        result::<ours::EthGetTransactionReceipt, Option<TransactionReceipt>>(),
        result::<ours::EthGetLogs, Vec<Log>>(),
    ]
}
