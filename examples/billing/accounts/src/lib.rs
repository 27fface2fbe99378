//! Who is billed. This is a whole protocol of one layer, which others can take in.

moltzap_protocol::layers! { account }

/// The customers' accounts.
pub mod account {
    use {super::layer::*, moltzap_protocol::dsl::*};

    declare! {
        /// Names an account.
        brand! { layer = account, name = AccountId, base = u32 }
        /// Proves that a caller holds an account.
        brand! { layer = account, name = ApiKey, base = Text<8, 64>, secret }
        error! { layer = account, name = NoAccountError, code = 100, message = "No such account" }

        /// Opens an account.
        rpc! { layer = account, method = "account/open", params = { name: Text<1, 80>, key: ApiKey }, result = { id: AccountId } }
    }
}

moltzap_protocol::protocol! { name = "Accounts", modules = [account], default_caller = customer, catalogs = { Customer = [customer] } }
