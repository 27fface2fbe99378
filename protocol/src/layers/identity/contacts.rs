//! Contacts between users. An accepted contact makes each user's agents visible to the other's.
//!
//! An agent acts here for its owner. One that has none is unauthorized.

use super::{AgentId, UserId};
use crate::layers::transport::{
    ConflictError, ForbiddenError, InvalidParamsError, NotFoundError, UnauthorizedError,
};
use crate::prelude::*;

declare! {
    /// Names one user's contact with another.
    brand! { layer = identity, name = ContactId, base = Uuid }

    /// Labels on a contact.
    entity! { layer = identity, name = ContactMetadata, fields = { tags: Option<Vec<BTreeMap<String, String>>> } }

    /// One user's contact with another. It shows neither whose it is nor whether it was accepted.
    entity! { layer = identity, name = Contact, fields = {
        id: ContactId,
        /// The other user.
        contact_user_id: UserId,
        relationship: Option<String>,
        metadata: Option<ContactMetadata>,
    } }

    /// The call names agents that are out of the caller's reach. `presence/subscribe` says which.
    error! { layer = identity, name = NotInContactsError, code = -32005, message = "Recipient blocks unsolicited contacts",
        data = { agent_ids: Vec<AgentId> } }

    /// Lists the contacts of the caller's owner, pending and accepted, newest first.
    rpc! { layer = identity, method = "contacts/list", idempotent,
        params = { limit: Option<ListLimit>, cursor: Option<ListCursor> },
        result = { contacts: Vec<Contact>, next_cursor: Option<ListCursor> },
        errors = [UnauthorizedError, InvalidParamsError] }

    /// Asks another user to become a contact of the caller's owner.
    rpc! { layer = identity, method = "contacts/add",
        params = { contact_user_id: UserId, relationship: Option<String> },
        result = { contact: Contact },
        errors = [UnauthorizedError, ForbiddenError, ConflictError] }

    /// Accepts a request that was made of the caller's owner, and gives the requester's contact.
    rpc! { layer = identity, method = "contacts/accept",
        params = { contact_id: ContactId },
        result = { contact: Contact },
        errors = [UnauthorizedError, ForbiddenError, NotFoundError] }

    /// Gives one of the contacts of the caller's owner.
    rpc! { layer = identity, method = "contacts/byId",
        params = { contact_id: ContactId },
        result = { contact: Contact },
        errors = [UnauthorizedError, NotFoundError] }

    /// To a user's active agents: someone asks that user to become a contact.
    notification! { layer = identity, method = "contact/request", params = { contact: Contact } }

    /// To the requester's active agents: the request was accepted.
    notification! { layer = identity, method = "contact/accepted", params = { contact: Contact } }
}
