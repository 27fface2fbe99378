//! An extension is served and called beside the protocol that it extends.

use moltzap_protocol::rpc::{Cx, Reply};
use moltzap_protocol_net::{Client, Connection, Host, Peer, Server};

use super::lab::listener;

mod base {
    use {layer::*, moltzap_protocol::dsl::*};

    layers! { sums }
    declare! { rpc! { layer = sums, method = "double", params = { n: u8 }, result = u16 } }
    protocol! { modules = [self], default_caller = user, catalogs = { User = [user] } }
}

mod more {
    use {super::base::layer::*, moltzap_protocol::dsl::*};

    declare! { rpc! { layer = sums, method = "square", params = { n: u8 }, result = u16 } }
    protocol! { extends = super::base, modules = [self], default_caller = user, catalogs = { User = [user] } }
}

struct Calculator;

type Conn = Connection<more::Protocol, ()>;
type Context<'a> = Cx<'a, base::layer::sums, Conn>;

impl Host<more::Protocol> for Calculator {
    type State = ();
    fn open(&self, _: &Peer<more::Protocol>) {}
}

impl base::handlers::sums::UserHandler<Conn> for Calculator {
    async fn double(&self, _: Context<'_>, params: base::DoubleParams) -> Reply<base::Double> {
        Ok(2 * u16::from(params.n))
    }
}

impl more::handlers::sums::UserHandler<Conn> for Calculator {
    async fn square(&self, _: Context<'_>, params: more::SquareParams) -> Reply<more::Square> {
        Ok(u16::from(params.n).pow(2))
    }
}

#[tokio::test]
async fn one_server_answers_clients_of_both() {
    let (listener, url) = listener().await;
    tokio::spawn(Server::new(Calculator).listen(listener));
    let (new, _) = Client::<more::User>::connect(&url).await.unwrap();
    assert_eq!(new.call::<more::Square>(&more::SquareParams::new(5)).await, Ok(25));
    assert_eq!(new.call::<base::Double>(&base::DoubleParams::new(5)).await, Ok(10));
    let (old, _) = Client::<base::User>::connect(&url).await.unwrap();
    assert_eq!(old.call::<base::Double>(&base::DoubleParams::new(4)).await, Ok(8));
}
