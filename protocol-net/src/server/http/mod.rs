//! HTTP: `listener` accepts sockets, `route` decides what each request is, and `upgrade` and `post`
//! make a connection of it.

mod body;
mod listener;
mod post;
mod route;
mod tenure;
mod upgrade;
