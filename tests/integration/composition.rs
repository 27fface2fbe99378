//! Protocols that are put together from others.

use moltzap_protocol::catalog as moltzap;
use moltzap_protocol::layers::task::{TaskList, TaskListParams};
use moltzap_protocol::rpc::{Catalog, Cx, Errors, Frame, Has, Protocol, Reply, RpcError};
use moltzap_protocol::schema::Bundle;
use moltzap_protocol::wire::{Layer, MayUse};
use moltzap_protocol::{layer, layers::transport::NotFoundError};
use moltzap_protocol_testkit::conform::{self, Check, Options};
use moltzap_protocol_testkit::server::{ReferenceServer, Session};
use serde_json::json;

mod stars {
    use moltzap_protocol::prelude::*;

    declare! {
        error! { layer = task, name = TooManyStarsError, code = 1, message = "Too many", data = { most: u8 } }
        rpc! { layer = task, method = "task/star", params = {}, result = u32 }
        notification! { layer = task, method = "task/starred", params = {} }
    }
    protocol! { extends = moltzap_protocol::catalog, version = "2026.600.0", modules = [self], catalogs = { AgentClient = [agent] } }
}

mod audits {
    use {layer::audit, moltzap_protocol::dsl::*};

    layers! { above = [moltzap_protocol::layer::task], audit }
    declare! { rpc! { layer = audit, method = "audit/count", caller = auditor, params = {}, result = u32 } }
    protocol! { extends = moltzap_protocol::catalog, modules = [self], catalogs = { Auditor = [auditor], Inspector = [agent, auditor] } }
}

/// It extends nothing, and knows nothing of `MoltZap`.
mod clock {
    use {layer::time, moltzap_protocol::dsl::*};

    layers! { time }
    declare! { rpc! { layer = time, method = "clock/read", params = {}, result = u32 } }
    protocol! { modules = [self], default_caller = agent, catalogs = { Anyone = [agent] } }
}

mod all {
    moltzap_protocol::layers! { above = [super::audits::layer::All, super::clock::layer::time, moltzap_protocol::layer::network], top }
    moltzap_protocol::protocol! { extends = [super::stars, super::audits, super::clock] }
}

/// `stars` does not list `TaskMaster`, so there is no enum of it to wrap.
mod above_stars {
    moltzap_protocol::protocol! { extends = super::stars, catalogs = { TaskMaster = [task_master] } }
}

fn sizes<P: Protocol>() -> Vec<(String, usize)> {
    Bundle::of::<P>()
        .unwrap()
        .catalogs()
        .iter()
        .map(|(name, methods)| (name.clone(), methods.len()))
        .collect()
}

#[test]
fn an_extension_adds_a_caller_and_its_catalogs() {
    let expected = [
        ("agentClient", 23),
        ("auditor", 1),
        ("inspector", 24),
        ("notifications", 15),
        ("server", 32),
        ("taskCallback", 3),
        ("taskMaster", 31),
    ];
    assert_eq!(sizes::<audits::Protocol>(), expected.map(|(name, size)| (name.to_owned(), size)));
    let call = audits::Inspector::from_json("task/list", "{}").unwrap().unwrap();
    assert_eq!(
        call,
        audits::Inspector::Base(moltzap::AgentClient::TaskList(TaskListParams::new()))
    );
    assert!(audits::Auditor::from_json("task/list", "{}").is_none());
}

#[test]
fn siblings_that_share_a_base_have_each_of_its_methods_once() {
    let expected = [
        ("agentClient", 25),
        ("anyone", 25),
        ("auditor", 1),
        ("inspector", 26),
        ("notifications", 16),
        ("server", 34),
        ("taskCallback", 3),
        ("taskMaster", 33),
    ];
    assert_eq!(sizes::<all::Protocol>(), expected.map(|(name, size)| (name.to_owned(), size)));
    assert_eq!(all::Protocol::VERSION, "2026.600.0");
    let frame = all::decode_client_inbound(
        r#"{"jsonrpc":"2.0","id":"1","method":"task/list","params":{}}"#,
    );
    assert!(matches!(frame, Ok(Frame::Request(it)) if matches!(it.call, all::Server::TaskList(_))));
    assert!(matches!(
        all::AnyError::from_wire(RpcError::new(1, "")),
        all::AnyError::TooManyStars(_)
    ));
    assert!(matches!(
        all::AnyError::from_wire(NotFoundError::new().into()),
        all::AnyError::NotFound(_)
    ));
}

#[test]
fn a_catalog_that_its_base_only_inherits_still_has_that_bases_calls() {
    const fn has<K: Has<M>, M>() {}
    has::<above_stars::TaskMaster, stars::TaskStar>();
    assert_eq!(above_stars::TaskMaster::INFO.methods().len(), 32);
}

#[test]
fn a_graph_above_several_may_use_what_each_of_them_may() {
    fn may_use<L: Layer>() -> bool
    where
        all::layer::top: MayUse<L>,
    {
        all::layer::top::INFO.may_use(L::INFO)
    }
    assert!(
        may_use::<layer::task>() && may_use::<layer::network>() && may_use::<layer::transport>()
    );
    assert!(may_use::<audits::layer::audit>() && may_use::<clock::layer::time>());
    assert!(!all::layer::top::INFO.may_use(layer::app::INFO));
}

#[test]
fn errors_and_catalogs_serialize_as_they_travel() {
    let error = stars::TooManyStarsError::new().with_data(&stars::TooManyStarsErrorData::new(5));
    let expected = json!({ "code": 1, "message": "Too many", "data": { "most": 5 } });
    assert_eq!(
        [json!(error), json!(stars::AnyError::from(error.clone()))],
        [expected.clone(), expected]
    );
    assert_eq!(json!(RpcError::new(2, "No")), json!({ "code": 2, "message": "No" }));
    let call = stars::Server::from_json("task/list", r#"{"limit": 5}"#).unwrap().unwrap();
    assert_eq!(json!(call), json!({ "method": "task/list", "params": { "limit": 5 } }));
}

struct Handlers;

type Conn = Session<all::Protocol>;

impl stars::handlers::task::ServerHandler<Conn> for Handlers {
    async fn task_star(
        &self,
        cx: Cx<'_, layer::task, Conn>,
        _: stars::TaskStarParams,
    ) -> Reply<stars::TaskStar> {
        let everyone = cx.model(|state| Vec::from_iter(state.agents().map(|agent| agent.id)));
        cx.notify::<stars::TaskStarred>(everyone, &stars::TaskStarredParams::new())?;
        Ok(1)
    }
}

impl audits::handlers::audit::ServerHandler<Conn> for Handlers {
    async fn audit_count(
        &self,
        _: Cx<'_, audits::layer::audit, Conn>,
        _: audits::AuditCountParams,
    ) -> Reply<audits::AuditCount> {
        Ok(2)
    }
}

impl clock::handlers::time::AnyoneHandler<Conn> for Handlers {
    async fn clock_read(
        &self,
        _: Cx<'_, clock::layer::time, Conn>,
        _: clock::ClockReadParams,
    ) -> Reply<clock::ClockRead> {
        Ok(3)
    }
}

#[tokio::test]
async fn the_reference_server_serves_them_all_and_conform_runs_checks_of_ones_own() {
    let server = ReferenceServer::start_extended::<all::Protocol, _>(Default::default(), Handlers)
        .await
        .unwrap();
    let mut options = Options::for_extension::<all::Protocol>();
    options.checks = vec![
        // It notifies the agents of the check `delivery` too, which runs beside it.
        Check::new("each-answers", "Each protocol's call is answered", |server| async move {
            let client = server.agent::<all::Server>().await?.client;
            for _ in 0..50 {
                assert_eq!(client.call::<stars::TaskStar>(&stars::TaskStarParams::new()).await?, 1);
            }
            assert_eq!(
                client.call::<audits::AuditCount>(&audits::AuditCountParams::new()).await?,
                2
            );
            assert_eq!(client.call::<clock::ClockRead>(&clock::ClockReadParams::new()).await?, 3);
            Ok(client.call::<TaskList>(&TaskListParams::new()).await.map(drop)?)
        }),
        Check::new("asserts", "Two are one", |server| async move {
            assert_eq!(server.url(), "elsewhere", "a planted fault");
            Ok(())
        }),
    ];
    options.only = ["delivery", "each-answers", "asserts"].map(String::from).into();
    let report = conform::run(server.url(), &options, |_| {}).await.unwrap().to_string();
    assert!(
        report.starts_with("FAILED asserts: Two are one") && report.contains("a planted fault"),
        "{report}"
    );
    assert!(report.ends_with("2 passed, 1 failed, 0 skipped (seed 0)\n"), "{report}");

    options.checks.push(options.checks[0].clone());
    assert!(
        conform::run(server.url(), &options, |_| {})
            .await
            .unwrap_err()
            .to_string()
            .contains("two checks")
    );
}
