//! The tools and the resource that both MCP servers have.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use moltzap_protocol::dsl::*;
use moltzap_protocol::rpc::{InternalError, OrInternal};
use moltzap_protocol::schema;
use tokio::sync::watch;

/// The one resource. It holds the text of the last `echo`.
pub const MEMO: &str = "memo://last-echo";

union! { name = Id, variants = { Number(i64), Text(String) } }
entity! { name = Implementation, fields = { name: String, version: String, .. } }
entity! { name = Progress, fields = { progress_token: Id, progress: u32, total: u32 } }

entity! { name = Tool, fields = {
    name: String, description: String, input_schema: JsonValue, output_schema: Option<JsonValue>,
} }
entity! { name = TextContent, fields = { r#type: "text", text: String, .. } }
entity! { name = Outcome, fields = {
    content: Vec<TextContent>, structured_content: Option<JsonValue>, is_error: Option<bool>,
} }
entity! { name = Resource, fields = { uri: String, name: String } }
entity! { name = ResourceText, fields = { uri: String, text: String } }

entity! { name = Nothing, fields = { .. } }
entity! { name = Echo, fields = { text: String, .. } }
entity! { name = Add, fields = { a: Float, b: Float, .. } }
entity! { name = Total, fields = { sum: Float } }
entity! { name = Slow, fields = { steps: u32, ms: u32, .. } }
entity! { name = Ask, fields = { question: String, .. } }

/// Describes a tool. Its schema comes from the type that its arguments are decoded as.
pub fn tool<Arguments: Wire>(name: &str, description: &str) -> Result<Tool, InternalError> {
    Ok(Tool::new(name.into(), description.into(), schema_of::<Arguments>()?))
}

pub fn schema_of<T: Wire>() -> Result<JsonValue, InternalError> {
    schema::of::<T>().or_internal()?.try_into().or_internal()
}

impl Outcome {
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(vec![TextContent::new(text.into())])
    }

    pub fn failure(text: impl Into<String>) -> Self {
        Self::text(text).with_is_error(true)
    }
}

#[derive(Default)]
pub struct Toolbox {
    pub memo: watch::Sender<String>,
    stopped_early: AtomicU32,
}

impl Toolbox {
    pub fn tools() -> Result<Vec<Tool>, InternalError> {
        Ok(vec![
            tool::<Echo>("echo", "Gives a text back, and keeps it in the memo")?,
            tool::<Add>("add", "Adds two numbers")?.with_output_schema(schema_of::<Total>()?),
            tool::<Slow>("slow", "Waits in steps, and reports each")?,
            tool::<Nothing>("cancelled_count", "Counts the runs of `slow` that were stopped")?,
            tool::<Ask>("ask", "Puts a question to the client")?,
        ])
    }

    pub fn resources() -> Vec<Resource> {
        vec![Resource::new(MEMO.into(), "The last echo".into())]
    }

    pub fn read(&self, uri: String) -> Option<ResourceText> {
        (uri == MEMO).then(|| ResourceText::new(uri, self.memo.borrow().clone()))
    }

    pub fn echo(&self, Echo { text }: Echo) -> Outcome {
        self.memo.send_replace(text.clone());
        Outcome::text(text)
    }

    pub fn add(Add { a, b }: Add) -> Outcome {
        match Float::new(a.get() + b.get()).and_then(|sum| JsonValue::of(&Total::new(sum))) {
            Ok(total) => Outcome::text(total.to_string()).with_structured_content(total),
            Err(too_large) => Outcome::failure(too_large.to_string()),
        }
    }

    /// `report` is called before each step, if the caller has given a `token`.
    pub async fn slow(
        &self,
        Slow { steps, ms }: Slow,
        token: Option<Id>,
        report: impl Fn(Progress),
    ) -> Outcome {
        // A handler that is cancelled is dropped, and this with it.
        let mut run = Run { stopped_early: &self.stopped_early, has_ended: false };
        for step in 1..=steps {
            if let Some(token) = &token {
                report(Progress::new(token.clone(), step, steps));
            }
            tokio::time::sleep(Duration::from_millis(ms.into())).await;
        }
        run.has_ended = true;
        Outcome::text("done")
    }

    pub fn cancelled_count(&self) -> Outcome {
        Outcome::text(self.stopped_early.load(Ordering::Relaxed).to_string())
    }
}

struct Run<'a> {
    stopped_early: &'a AtomicU32,
    has_ended: bool,
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        if !self.has_ended {
            self.stopped_early.fetch_add(1, Ordering::Relaxed);
        }
    }
}
