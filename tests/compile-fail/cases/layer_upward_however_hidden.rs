use moltzap_protocol::layers::task::{self as upper, TaskClosedError, TaskId, TaskId as Renamed};
use moltzap_protocol::prelude::*;
use moltzap_protocol::rpc::Call;

type Alias = Vec<TaskId>;
macro_rules! hidden { () => { TaskId }; }

entity! { layer = identity, name = Page<T>, fields = { items: Vec<T> } }
entity! { layer = identity, name = Hiding, fields = {
    nested: Option<BTreeMap<String, List<Nullable<Box<TaskId>>>>>,
    key: BTreeMap<TaskId, bool>,
    alias: Alias,
    renamed: Renamed,
    by_macro: hidden!(),
    associated: <upper::TaskClose as Call>::Result,
    argument: Page<TaskId>,
} }
entity! { layer = identity, name = Generic<T>, fields = { value: T, id: TaskId } }
tagged! { layer = identity, name = Choice, tag = "t", variants = { One { id: TaskId } } }
brand! { layer = identity, name = Rebranded, base = TaskId }
error! { layer = identity, name = OddError, code = 1, message = "Odd", data = { id: TaskId } }
rpc! { layer = identity, method = "item/get", params = upper::Task, result = {}, errors = [TaskClosedError] }

fn main() {}
