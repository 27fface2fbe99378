use moltzap_protocol::layers::task::{TaskId, TaskParticipant};
use moltzap_protocol::prelude::*;

entity! { layer = identity, name = Flattened, fields = { ..task: TaskParticipant } }
entity! { layer = identity, name = Kept, fields = { ..others: BTreeMap<String, TaskId> } }
entity! { layer = identity, name = InTuple, fields = { pair: (u8, TaskId) } }
entity! { layer = identity, name = InUniqueList, fields = { ids: UniqueList<TaskId> } }
entity! { layer = identity, name = InBoundedMap, fields = { ids: BoundedMap<TaskId, u8, 0, 3> } }
entity! { layer = identity, name = InAdapter, fields = { id: Serde<String, TaskId> } }
union! { layer = identity, name = Wrapped, variants = { Task(TaskId), Number(u8) } }
tagged! { layer = identity, name = WrappedWithTag, tag = "type", variants = { Task(TaskParticipant) } }
tagged! { layer = identity, name = InFallback, tag = "type", variants = { Known, ..Custom { id: TaskId } } }
rpc! { layer = identity, method = "positional", params = [id: TaskId], result = () }
rpc! { layer = identity, method = "either", params = { id: TaskId }, either_way, result = () }
rpc! { layer = identity, method = "array", params = Vec<TaskId>, result = () }
error! { layer = identity, name = RequiredError, code = 1, message = "Required", required_data = TaskId }

fn main() {}
