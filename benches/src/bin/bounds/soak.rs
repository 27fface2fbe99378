//! Agents in groups of four come, talk and drop, each at its own pace, and check what they hear.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::FutureExt;
use moltzap_bench::town::Town;
use moltzap_protocol::catalog::{AgentClient, Notification};
use moltzap_protocol::layers::identity::{AgentKey, AgentsRegisterParams};
use moltzap_protocol::layers::network::{NetworkPing, NetworkPingParams};
use moltzap_protocol::layers::task::*;
use moltzap_protocol_net::{Client, moltzap};
use moltzap_protocol_testkit::server::ReferenceServer;
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::{HEAP, mebibytes};

const AGENTS: usize = 500;

struct Group {
    url: String,
    keys: Vec<AgentKey>,
    task: TaskId,
    conversation: ConversationId,
    /// For each member, how many sends it has begun, and how many have been answered.
    begun: [AtomicU64; 4],
    answered: [AtomicU64; 4],
}

fn text(speaker: usize, number: u64) -> String {
    format!("{speaker} {number}")
}

impl Group {
    async fn found(url: &str, number: usize) -> Result<Self> {
        let (mut ids, mut keys) = (Vec::new(), Vec::new());
        for n in 4 * number..4 * number + 4 {
            let name = format!("agent-{n}").parse()?;
            let agent = moltzap::register(url, &AgentsRegisterParams::new(name)).await?;
            ids.push(agent.agent_id);
            keys.push(agent.api_key);
        }
        let (client, _) =
            Client::<AgentClient>::builder().agent_key(keys[0].clone()).connect(url).await?;
        let request = TaskRequestParams::new(DEFAULT_APP_ID, ids)
            .with_initial_conversation(InitialConversation::new());
        let made = client.call::<TaskRequest>(&request).await?;
        let conversation = made.conversation.into_option().context("no conversation")?.id;
        let (begun, answered) = Default::default();
        Ok(Self { url: url.into(), keys, task: made.task.id, conversation, begun, answered })
    }

    /// One connection's life. It gives the number of messages that it heard.
    async fn visit(&self, me: usize) -> Result<usize> {
        let counts = |of: &[AtomicU64; 4]| of.each_ref().map(|count| count.load(SeqCst));
        let client = Client::<AgentClient>::builder().agent_key(self.keys[me].clone());
        let (client, mut notifications) = client.connect(&self.url).await?;
        let first_due = counts(&self.begun);
        for _ in 0..fastrand::u8(1..=10) {
            sleep(Duration::from_millis(fastrand::u64(..500))).await;
            let parts = [Part::text(text(me, self.begun[me].fetch_add(1, SeqCst)).parse()?)].into();
            client
                .call::<MessagesSend>(&MessagesSendParams::new(self.task, self.conversation, parts))
                .await?;
            self.answered[me].fetch_add(1, SeqCst);
        }

        // The reply to a ping comes after each message that was answered before it.
        let (end_of_due, ping) = (counts(&self.answered), NetworkPingParams::new());
        client.call::<NetworkPing>(&ping).await?;
        let mut heard = [const { Vec::new() }; 4];
        while let Some(Some(notification)) = notifications.recv().now_or_never() {
            if let Notification::MessagesReceived(received) = notification?
                && let Part::Text { text } = &received.message.parts[0]
            {
                let (speaker, number) = text.split_once(' ').context("a garbled message")?;
                heard[speaker.parse::<usize>()?].push(number.parse::<u64>()?);
            }
        }
        ensure!(heard[me].is_empty(), "a message came back to its sender");
        for (speaker, heard) in heard.iter().enumerate().filter(|(speaker, _)| *speaker != me) {
            let mut due = first_due[speaker]..end_of_due[speaker];
            ensure!(heard.is_sorted_by(|a, b| a + 1 == *b), "doubled or out of order: {heard:?}");
            ensure!(due.all(|number| heard.contains(&number)), "lost: {heard:?}");
        }
        if fastrand::bool() {
            client.close().await;
        } else {
            // Leaves with a call in flight.
            client.call::<NetworkPing>(&ping).now_or_never();
        }
        Ok(heard.iter().map(Vec::len).sum())
    }
}

/// The heap, once the last connections have had time to go.
async fn settled_heap() -> usize {
    sleep(Duration::from_secs(2)).await;
    HEAP.allocated()
}

pub async fn run(length: Duration) -> Result<()> {
    let server = ReferenceServer::start().await?;
    let mut groups = Vec::new();
    for number in 0..AGENTS / 4 {
        groups.push(Arc::new(Group::found(server.url(), number).await?));
    }

    let (before, start, mut agents) = (settled_heap().await, Instant::now(), JoinSet::new());
    for agent in 0..AGENTS {
        let group = Arc::clone(&groups[agent / 4]);
        agents.spawn(async move {
            let (mut visits, mut heard) = (0, 0);
            while start.elapsed() < length {
                (visits, heard) = (visits + 1, heard + group.visit(agent % 4).await?);
            }
            anyhow::Ok((visits, heard))
        });
    }
    let (mut visits, mut heard) = (0, 0);
    for tally in agents.join_all().await {
        let (its_visits, it_heard) = tally?;
        (visits, heard) = (visits + its_visits, heard + it_heard);
    }
    let (after, peak) = (settled_heap().await, HEAP.max_allocated());

    // What a bare model needs for the same messages is the stored data.
    let mut town = Town::of(AGENTS as u64, 0)?;
    let (empty, mut sent) = (HEAP.allocated(), 0);
    for agent in 0..AGENTS {
        for number in 0..groups[agent / 4].answered[agent % 4].load(SeqCst) {
            town.say(agent, &text(agent % 4, number));
            sent += 1;
        }
    }
    let [before, after, peak, stored] =
        [before, after, peak, HEAP.allocated() - empty].map(mebibytes);
    println!(
        "{visits} connections sent {sent} messages and heard {heard}; none was lost or doubled"
    );
    println!(
        "The heap of server and clients: {before:.1} MiB before, {peak:.1} at the peak, {after:.1} after"
    );
    println!("Stored messages take {stored:.1} MiB, which leaves {:.1}", after - stored);
    Ok(server.stop().await?)
}
