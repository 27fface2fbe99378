//! Whole frames of MCP, against `rmcp`. Each side reads them as its own client and server do.

use std::hint::black_box;

use moltzap_protocol::rpc::{Call, Codec, Frame, Success};
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};

use crate::compare::{Captured, Kind, Part, Way, with_serde};
use crate::imported::mcp_2025::*;

const THEIRS: Way = Way {
    decode: |it| match it.is_from_client {
        true => black_box(&serde_json::from_str::<ClientJsonRpcMessage>(&it.frame)).is_ok(),
        false => black_box(&serde_json::from_str::<ServerJsonRpcMessage>(&it.frame)).is_ok(),
    },
    prepare: |it| match it.is_from_client {
        true => with_serde::<ClientJsonRpcMessage>(&it.frame),
        false => with_serde::<ServerJsonRpcMessage>(&it.frame),
    },
};

const INVOCATIONS: Way = Way {
    decode: |it| match it.is_from_client {
        true => black_box(&decode_client_inbound(&it.frame)).is_ok(),
        false => black_box(&decode_server_inbound(&it.frame)).is_ok(),
    },
    prepare: |it| {
        let codec = Codec::<Protocol>::new();
        if it.is_from_client {
            let frame = decode_client_inbound(&it.frame).unwrap();
            Box::new(move || codec.encode(&frame).unwrap())
        } else {
            let frame = decode_server_inbound(&it.frame).unwrap();
            Box::new(move || codec.encode(&frame).unwrap())
        }
    },
};

fn success(captured: &Captured) -> Option<Success> {
    if let Ok(Frame::Success(success)) = decode_server_inbound(&captured.frame) {
        Some(success)
    } else {
        None
    }
}

fn result<M: Call>() -> Kind {
    let ours = Way {
        decode: |it| success(it).is_some_and(|it| black_box(&it.result_of::<M>()).is_ok()),
        prepare: |it| {
            let (success, codec) = (success(it).unwrap(), Codec::<Protocol>::new());
            let result = success.result_of::<M>().unwrap();
            Box::new(move || codec.encode_success::<M>(&success.id, &result).unwrap())
        },
    };
    Kind { method: Some(M::NAME), part: Part::Result, ours, theirs: THEIRS }
}

pub fn kinds() -> Vec<Kind> {
    macro_rules! results {
        ($($Call:ident)*) => { [$(result::<$Call>()),*] };
    }
    let results = results! {
        CompletionComplete ElicitationCreate Initialize LoggingSetLevel Ping PromptsGet PromptsList ResourcesList
        ResourcesRead ResourcesSubscribe ResourcesTemplatesList ResourcesUnsubscribe RootsList SamplingCreateMessage
        TasksCancel TasksGet TasksList TasksResult ToolsCall ToolsList
    };
    results
        .into_iter()
        .chain([Kind { method: None, part: Part::Params, ours: INVOCATIONS, theirs: THEIRS }])
        .collect()
}
