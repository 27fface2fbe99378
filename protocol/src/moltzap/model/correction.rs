//! Where we differ from upstream.

crate::string_enum! {
    /// A rule in which we differ from upstream on purpose, or on which it is silent.
    #[non_exhaustive]
    layer = crate::wire::layer::Primitive, name = Correction, values = [
        /// An unknown method gets -32601 and bad params get -32602, with the request's id.
        "request-errors",
        /// Absent or null params are `{}`, and the text `null` is an invalid request.
        "empty-params",
        /// Duplicate keys, deep nesting, unsafe integers and odd times are refused.
        "strict-decoding",
        /// Every spelling of a uuid is one id, written in lower case.
        "one-id-spelling",
        /// An error always carries a message.
        "error-messages",
        /// Messages and archive notices go to those who are members when they are sent.
        "current-members",
        /// A connection gets a notification once, however often its agent is listed.
        "notify-once",
        /// A bad initial conversation fails `task/request` before anything is created.
        "conversation-checked-first",
        /// A taken name, an unknown participant, a verdict on a closed task and a bad `sinceSeq`
        /// get errors of their own, not internal ones.
        "typed-errors",
        /// A lease is for a member, and only that agent can spend it, in that conversation.
        "bound-leases",
        /// Conversations are paged by the key that they are sorted by.
        "conversation-paging",
        /// An app id belongs to the agent that first registered it.
        "app-ownership",
        /// A task that has failed or closed never changes again.
        "final-states",
        /// A 257th member cannot be added.
        "member-limit",
        /// A call that waits for a verdict is settled even if its caller has gone.
        "calls-outlive-callers",
    ]
}
