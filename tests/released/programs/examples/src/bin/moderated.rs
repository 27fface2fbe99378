//! Two agents talk on the reference server, and a task master blocks their spoilers.

use std::sync::OnceLock;

use moltzap_protocol::catalog::{AgentClient, Notification, TaskMaster, handlers};
use moltzap_protocol::layer::app;
use moltzap_protocol::layers::{app::*, identity::*, task::*};
use moltzap_protocol::rpc::{Cx, Reply};
use moltzap_protocol::wire::Uuid;
use moltzap_protocol_net::{CallError, Client, moltzap};
use moltzap_protocol_testkit::server::ReferenceServer;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Context<'a> = Cx<'a, app, Client<TaskMaster>>;

const BOOK_CLUB: AppId = AppId::new(Uuid::from_u128(0xb00c));

/// Hosts one meeting.
#[derive(Default)]
struct Moderator {
    members: OnceLock<Vec<AgentId>>,
}

impl handlers::app::TaskCallbackHandler<Client<TaskMaster>> for Moderator {
    async fn task_create(&self, _: Context<'_>, task: TaskCreateParams) -> Reply<TaskCreate> {
        let members = [task.invited_agent_ids, vec![task.initiator_agent_id]].concat();
        Ok(TaskCreateResult::new(match self.members.set(members) {
            Ok(()) => TaskVerdict::Accept,
            Err(_) => TaskVerdict::Reject { reason: None },
        }))
    }

    async fn messages_authorize(
        &self,
        _: Context<'_>,
        params: MessagesAuthorizeParams,
    ) -> Reply<MessagesAuthorize> {
        let is_spoiler =
            params.message.parts.is_some_and(|parts| text_of(&parts).contains("butler"));
        Ok(MessagesAuthorizeResult::new(if is_spoiler {
            MessageVerdict::Block { reason: Some("no spoilers".into()) }
        } else {
            MessageVerdict::Forward { recipients: self.members.get().cloned().unwrap_or_default() }
        }))
    }

    async fn dispatch_authorize(
        &self,
        _: Context<'_>,
        _: DispatchAuthorizeParams,
    ) -> Reply<DispatchAuthorize> {
        Ok(DispatchAuthorizeResult::new(AdmissionDecision::Hold { reason: None }))
    }
}

fn text_of(parts: &[Part]) -> &str {
    if let [Part::Text { text }, ..] = parts { text } else { "" }
}

#[tokio::main]
async fn main() -> Result<()> {
    let server = ReferenceServer::start().await?;
    let url = server.url();
    let register = async |name: &str| {
        Result::Ok(moltzap::register(url, &AgentsRegisterParams::new(name.parse()?)).await?)
    };
    let (host, alice, bob) =
        (register("host").await?, register("alice").await?, register("bob").await?);

    let manifest = AppManifest::new(BOOK_CLUB.to_string(), "Book club".into());
    let master = Client::<TaskMaster>::builder().agent_key(host.api_key).app(manifest);
    let (master, _) = master.handler(Moderator::default()).connect(url).await?;

    let request = TaskRequestParams::new(BOOK_CLUB, vec![bob.agent_id])
        .with_initial_conversation(InitialConversation::new());
    let log_in = |key| Client::<AgentClient>::builder().agent_key(key).connect(url);
    let (mut alice, mut bob) = (log_in(alice.api_key).await?, log_in(bob.api_key).await?);
    let TaskRequestResult { task, conversation, .. } =
        alice.0.call::<TaskRequest>(&request).await?;
    let conversation = conversation.into_option().ok_or("no conversation")?;

    for (speaker, text) in [
        ("alice", "Have you finished it?"),
        ("bob", "Yes, the butler did it."),
        ("bob", "Yes, and I say no more."),
    ] {
        let ((client, _), (_, others_news)) =
            if speaker == "alice" { (&alice, &mut bob) } else { (&bob, &mut alice) };
        let message = MessagesSendParams::new(
            task.id,
            conversation.id,
            [Part::Text { text: text.parse()? }].into(),
        );
        match client.call::<MessagesSend>(&message).await {
            Err(CallError::Failed(MessagesSendErrors::HookBlocked(blocked))) => {
                let data = blocked.data().ok_or("no reason")??;
                println!("{speaker} is blocked: {}", data.reason);
                continue;
            }
            sent => drop(sent?),
        }
        while let Some(notification) = others_news.recv().await {
            if let Notification::MessagesReceived(received) = notification? {
                println!("{speaker} is heard: {}", text_of(&received.message.parts));
                break;
            }
        }
    }

    let closed = master.call::<TaskClose>(&TaskCloseParams::new(task.id)).await?;
    println!("the task is {}", closed.task.status);
    Ok(server.stop().await?)
}
