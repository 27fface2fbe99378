//! What each method does.

use futures_util::StreamExt;
use moltzap_protocol::rpc::{Cx, Reply};
use moltzap_protocol::wire::Main;
use moltzap_protocol_net::{Connection, Host, Peer};

use super::chain::{Chain, block, bytes, quantity};
use super::protocol::*;

const RICH_ADDRESS: &str = "0x00000000000000000000000000000000deadcafe";
const WEI_IN_ETHER: u128 = 10_u128.pow(18);

#[derive(Default)]
pub struct Node {
    chain: Chain,
}

pub struct Rights {
    may_mine: bool,
}

impl Host<Protocol> for Node {
    type State = Rights;

    /// The header is that of a POST, or of a WebSocket's handshake.
    fn open(&self, peer: &Peer<Protocol>) -> Rights {
        Rights { may_mine: peer.header("authorization") == Some("Bearer let-me-mine") }
    }
}

type Wallet = Connection<Protocol, Rights>;
type Context<'a> = Cx<'a, Main, Wallet>;

impl handlers::main::ClientCallHandler<Wallet> for Node {
    async fn eth_chain_id(&self, _: Context<'_>, (): ()) -> Reply<EthChainId> {
        Ok(quantity(31_337_u32))
    }

    async fn eth_block_number(&self, _: Context<'_>, (): ()) -> Reply<EthBlockNumber> {
        Ok(quantity(self.chain.head()))
    }

    async fn eth_get_balance(
        &self,
        _: Context<'_>,
        params: EthGetBalanceParams,
    ) -> Reply<EthGetBalance> {
        let height = params.block.unwrap_or(Height::Tag(Tag::Latest));
        let number = self.chain.find(&height).ok_or_else(NoBlockError::new)?;
        let ether =
            if params.address.eq_ignore_ascii_case(RICH_ADDRESS) { 100 + number } else { 0 };
        Ok(quantity(u128::from(ether) * WEI_IN_ETHER))
    }

    async fn eth_get_block_by_number(
        &self,
        _: Context<'_>,
        params: EthGetBlockByNumberParams,
    ) -> Reply<EthGetBlockByNumber> {
        Ok(self.chain.find(&params.block).map(block).into())
    }

    async fn eth_call(&self, _: Context<'_>, _: EthCallParams) -> Reply<EthCall> {
        Err(RevertedError::new(&bytes(0x8ac5_ff0b, 4)).into())
    }

    async fn evm_mine(&self, cx: Context<'_>, (): ()) -> Reply<EvmMine> {
        if !cx.state().may_mine {
            return Err(UnauthorizedError::new().into());
        }
        Ok(quantity(self.chain.mine()))
    }

    async fn eth_subscribe(&self, cx: Context<'_>, _: EthSubscribeParams) -> Reply<EthSubscribe> {
        let id = quantity(rand::random::<u128>());
        let subscription = id.clone();
        let notification = move |header| {
            ServerNotification::EthSubscription(EthSubscriptionParams::new(
                subscription.clone(),
                header,
            ))
        };
        cx.subscribe(&id, self.chain.heads().map(notification))?;
        Ok(id)
    }

    async fn eth_unsubscribe(
        &self,
        cx: Context<'_>,
        params: EthUnsubscribeParams,
    ) -> Reply<EthUnsubscribe> {
        Ok(cx.unsubscribe(params.subscription))
    }
}
