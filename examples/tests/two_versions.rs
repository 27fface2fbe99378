//! Version 1 and version 2 of an API work against each other, and the diff says so beforehand.
//!
//! Version 1 has left its objects, its enum and its union open. That is what lets version 2 add to each.

use moltzap_protocol::dsl::Main;
use moltzap_protocol::rpc::{Cx, Reply};
use moltzap_protocol::schema::{Bundle, diff};
use moltzap_protocol_net::{Client, Connection, Host, Peer, Server};

mod v1 {
    use moltzap_protocol::dsl::*;

    declare! {
        string_enum! { name = Status, values = ["packed", "shipped", ..] }
        tagged! { name = Event, tag = "type", variants = { Scanned { depot: String }, .. } }
        rpc! { method = "parcel/track", params = { number: u64, .. }, result = { status: Status, events: Vec<Event>, .. } }
    }
    protocol! { name = "Parcels", version = "2025-01-15" }
}

mod v2 {
    use moltzap_protocol::dsl::*;

    declare! {
        string_enum! { name = Status, values = ["packed", "shipped", "held", ..] }
        tagged! { name = Event, tag = "type", variants = { Scanned { depot: String }, Inspected { by: String }, .. } }
        rpc! { method = "parcel/track", params = { number: u64, #[wire(default = 10)] most_events: u8, .. },
            result = { status: Status, events: Vec<Event>, days_left: Option<u8>, .. } }
    }
    protocol! { name = "Parcels", version = "2025-11-25" }
}

struct Old;

impl Host<v1::Protocol> for Old {
    type State = ();

    fn open(&self, _: &Peer<v1::Protocol>) {}
}

impl<C: Sync> v1::handlers::main::ClientCallHandler<C> for Old {
    async fn parcel_track(
        &self,
        _: Cx<'_, Main, C>,
        _: v1::ParcelTrackParams,
    ) -> Reply<v1::ParcelTrack> {
        Ok(v1::ParcelTrackResult::new(
            v1::Status::Shipped,
            vec![v1::Event::scanned("Leeds".into())],
        ))
    }
}

struct New;

impl Host<v2::Protocol> for New {
    type State = ();

    fn open(&self, _: &Peer<v2::Protocol>) {}
}

impl v2::handlers::main::ClientCallHandler<Connection<v2::Protocol, ()>> for New {
    async fn parcel_track(
        &self,
        _: Cx<'_, Main, Connection<v2::Protocol, ()>>,
        params: v2::ParcelTrackParams,
    ) -> Reply<v2::ParcelTrack> {
        let events =
            [v2::Event::inspected("customs".into())].into_iter().take(params.most_events.into());
        Ok(v2::ParcelTrackResult::new(v2::Status::Held, events.collect()).with_days_left(3))
    }
}

#[test]
fn the_diff_says_that_both_pairings_work() -> anyhow::Result<()> {
    let diff = diff(&Bundle::of::<v1::Protocol>()?, &Bundle::of::<v2::Protocol>()?);
    assert!(diff.old_clients_work() && diff.new_clients_work());
    insta::assert_snapshot!(diff);
    Ok(())
}

#[tokio::test]
async fn an_old_client_keeps_what_it_does_not_know_of_a_new_servers_reply() -> anyhow::Result<()> {
    let (client, _) =
        Client::<v1::ClientCall>::builder().connect_in_memory(&Server::new(New)).await?;
    let parcel = client.call::<v1::ParcelTrack>(&v1::ParcelTrackParams::new(7)).await?;
    assert_eq!(parcel.status.as_str(), "held");
    assert!(matches!(&parcel.events[..], [v1::Event::Other { tag, .. }] if tag == "inspected"));
    Ok(())
}

#[tokio::test]
async fn a_new_client_is_served_by_an_old_server() -> anyhow::Result<()> {
    let (client, _) =
        Client::<v2::ClientCall>::builder().connect_in_memory(&Server::new(Old)).await?;
    let parcel =
        client.call::<v2::ParcelTrack>(&v2::ParcelTrackParams::new(7).with_most_events(1)).await?;
    assert_eq!((parcel.status, parcel.days_left), (v2::Status::Shipped, None));
    Ok(())
}
