//! Contacts: one row for each ordered pair of users, pending and then accepted.

use super::ReferenceState;
use super::paging::{Order, key};
use super::records::{Caller, ContactRecord};
use super::step::{Step, ensure_fresh};
use crate::catalog::Notification;
use crate::layers::identity::*;
use crate::layers::transport::{ConflictError, ForbiddenError, NotFoundError, UnauthorizedError};
use crate::rpc::Reply;

impl ReferenceState {
    pub(super) fn list_contacts(
        &self,
        caller: &Caller,
        params: &ContactsListParams,
    ) -> Reply<ContactsList> {
        let rows = self.users.get(&self.require_owner(caller)?).map(|user| &user.contacts);
        let page =
            Order::Creation.page(rows, params.limit, params.cursor.as_ref().map(AsRef::as_ref))?;
        let rows = page.ids.into_iter().filter_map(|id| self.contacts.get(&id.into()));
        Ok(ContactsListResult {
            contacts: rows.map(|row| row.contact.clone()).collect(),
            next_cursor: page.next_cursor.map(Into::into),
        })
    }

    pub(super) fn contact_by_id(
        &self,
        caller: &Caller,
        params: &ContactsByIdParams,
    ) -> Reply<ContactsById> {
        let owner = self.require_owner(caller)?;
        let row = self
            .contacts
            .get(&params.contact_id)
            .filter(|row| row.owner == owner)
            .ok_or_else(NotFoundError::new)?;
        Ok(ContactsByIdResult::new(row.contact.clone()))
    }

    fn require_owner(&self, caller: &Caller) -> Result<UserId, UnauthorizedError> {
        self.owner(caller.agent)
            .ok_or_else(|| UnauthorizedError::new().with_message("The agent has no owner"))
    }

    fn has_contact(&self, owner: UserId, other: UserId) -> bool {
        self.users.get(&owner).is_some_and(|user| user.contact_with.contains_key(&other))
    }

    fn active_agents_of(&self, user: UserId) -> Vec<AgentId> {
        let agents = self.users.get(&user).into_iter().flat_map(|user| &user.agents);
        agents.map(|(_, id)| AgentId::new(*id)).filter(|id| self.is_active(*id)).collect()
    }
}

impl Step<'_> {
    pub(super) fn add_contact(
        &mut self,
        caller: &Caller,
        params: ContactsAddParams,
    ) -> Reply<ContactsAdd> {
        let (owner, other) = (self.state.require_owner(caller)?, params.contact_user_id);
        if other == owner {
            Err(ForbiddenError::new().with_message("A user cannot be its own contact"))?;
        }
        if self.state.has_contact(owner, other) {
            Err(ConflictError::new().with_message("That contact exists already"))?;
        }
        let contact = self.store_contact(owner, other, params.relationship)?;
        self.notify(
            self.state.active_agents_of(other),
            Notification::ContactRequest(ContactRequestParams::new(contact.clone())),
        );
        Ok(ContactsAddResult::new(contact))
    }

    pub(super) fn accept_contact(
        &mut self,
        caller: &Caller,
        params: &ContactsAcceptParams,
    ) -> Reply<ContactsAccept> {
        let accepter = self.state.require_owner(caller)?;
        let row = self.state.contacts.get(&params.contact_id).ok_or_else(NotFoundError::new)?;
        let ContactRecord { contact, owner: requester } = row.clone();
        if contact.contact_user_id != accepter {
            Err(ForbiddenError::new().with_message("Only the user who was asked can accept"))?;
        }
        if !self.state.has_contact(accepter, requester) {
            self.store_contact(accepter, requester, contact.relationship.clone())?;
        }
        self.state.users.entry(accepter).or_default().accepted.insert(requester);
        if self.state.users.entry(requester).or_default().accepted.insert(accepter) {
            self.notify(
                self.state.active_agents_of(requester),
                Notification::ContactAccepted(ContactAcceptedParams::new(contact.clone())),
            );
        }
        Ok(ContactsAcceptResult::new(contact))
    }

    fn store_contact(
        &mut self,
        owner: UserId,
        other: UserId,
        relationship: Option<String>,
    ) -> Result<Contact, crate::rpc::InternalError> {
        let id = ContactId::new(self.ids[0]);
        ensure_fresh(self.state.contacts.contains_key(&id))?;
        let user = self.state.users.entry(owner).or_default();
        user.contacts.insert(key(self.state.now, id));
        user.contact_with.insert(other, id);
        let contact = Contact { relationship, ..Contact::new(id, other) };
        self.state.contacts.insert(id, ContactRecord { contact: contact.clone(), owner });
        Ok(contact)
    }
}
