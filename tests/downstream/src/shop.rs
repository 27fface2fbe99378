//! An own protocol, with calls and notifications in both directions.

rpckit::layers! { stock, orders: [stock] }

/// What is on the shelves. Nothing but `protocol!` refers to its method.
pub mod stock {
    use {super::layer::stock, rpckit::dsl::*};

    declare! {
        brand! { layer = stock, name = Sku, base = Text<3, 8>, pattern = "^[A-Z]+$" }
        error! { layer = stock, name = SoldOutError, code = 1, message = "Sold out", data = { sku: Sku } }
        error! { layer = stock, name = ClosedError, code = 2, message = "Closed" }
        error_set! { name = Availability, errors = [SoldOutError, ClosedError] }
        rpc! { layer = stock, method = "stock.count", params = { sku: Sku }, result = u32, idempotent = true }
        notification! { layer = stock, method = "stock.low", params = { sku: Sku } }
    }
}

/// What is being bought. It has a block of its own, and re-exports another's.
pub mod orders {
    pub use self::voiding::*;
    use super::stock::{ClosedError, Sku, SoldOutError};
    use {super::layer::orders, rpckit::dsl::*};

    pub(crate) mod voiding {
        use {super::super::layer::orders, rpckit::dsl::*};

        declare! { rpc! { layer = orders, method = "order/void", caller = clerk, params = { n: Int<1, 99> }, result = {} } }
    }

    declare! {
        rpc! { layer = orders, method = "order/place", params = { sku: Sku }, result = { n: Int<1, 99> }, errors = [SoldOutError, ClosedError] }
        rpc! { layer = orders, method = "order/confirm", caller = server, params = { n: Int<1, 99> }, result = bool }
        notification! { layer = orders, method = "$/cancel", name = Cancel, caller = customer, params = {} }
        #[cfg(test)]
        rpc! { layer = orders, method = "order/probe", params = { in_tests: bool }, result = {} }
        #[cfg(not(test))]
        rpc! { layer = orders, method = "order/probe", params = {}, result = {} }
        rpc! { #[cfg(false)] layer = orders, method = "order/never", params = { gone: Gone }, result = {} }
        /// Use `order/place`.
        #[deprecated = "use order/place"]
        rpc! { layer = orders, method = "order/buy", params = {}, result = {} }
    }
}

rpckit::protocol! {
    name = "Shop",
    version = "1.2",
    modules = [stock, orders, self::orders::voiding, #[cfg(false)] gone],
    default_caller = customer,
    catalogs = { Customer = [customer], Clerk = [customer, clerk], Callback = [server], Event = notifications },
}

#[cfg(test)]
mod tests {
    use rpckit::rpc::{
        CallContext, Catalog, Codec, Cx, Frame, Protocol as _, Provides, Reply, Serve, Service,
        Side,
    };
    use rpckit::schema::Bundle;
    use rpckit::wire::Int;

    use super::{Callback, Clerk, Customer, Event, Protocol, handlers, layer, orders, stock};
    use super::{decode_client_inbound, decode_server_inbound};

    #[test]
    fn the_catalogs_hold_what_is_compiled() {
        let names = |info: &rpckit::rpc::CatalogInfo| {
            info.methods().iter().map(|it| it.name).collect::<Vec<_>>()
        };
        assert_eq!(
            names(Customer::INFO),
            ["order/buy", "order/place", "order/probe", "stock.count"]
        );
        assert_eq!(
            names(Clerk::INFO),
            ["order/buy", "order/place", "order/probe", "order/void", "stock.count"]
        );
        assert_eq!(names(Callback::INFO), ["order/confirm"]);
        assert_eq!(names(Event::INFO), ["$/cancel", "stock.low"]);
        assert_eq!(Protocol::INFO.find("$/cancel").unwrap().sender, Side::Client);
        assert!(orders::OrderProbeParams::new(true).in_tests);
    }

    #[test]
    fn numeric_ids_are_taken_and_stay_apart_from_strings() {
        for id in ["0", "\"0\"", "-9223372036854775808"] {
            let text = format!(
                r#"{{"jsonrpc":"2.0","id":{id},"method":"order/confirm","params":{{"n":1}}}}"#
            );
            let frame = decode_server_inbound(&text).unwrap();
            assert!(matches!(&frame, Frame::Request(request) if request.id.to_string() == id));
            assert_eq!(Codec::<Protocol>::new().encode(&frame).unwrap(), text);
        }
        assert_eq!(
            decode_client_inbound(r#"{"jsonrpc":"2.0","id":true,"result":1}"#).unwrap_err().path(),
            "/id"
        );
    }

    #[test]
    fn the_bundle_describes_it() {
        let bundle = Bundle::of::<Protocol>().unwrap();
        let document = bundle.as_value();
        assert_eq!(
            (bundle.protocol_version(), &document["layers"][1]["mayUse"][0]),
            ("1.2", &"stock".into())
        );
        assert_eq!(document["methods"]["order/buy"]["deprecated"], true);
        assert_eq!(document["methods"]["order/buy"]["description"], "Use `order/place`.");
        assert_eq!(document["methods"]["order/place"]["errors"].to_string(), "[2,1]");
    }

    struct Shelf(u32);

    impl Service for Shelf {
        type Layer = layer::stock;
    }

    impl Provides<Shelf> for Shelf {
        fn provide(&self) -> &Shelf {
            self
        }
    }

    impl Shelf {
        fn take(&self, sku: stock::Sku) -> Result<(), stock::Availability> {
            let sold_out = stock::SoldOutError::new().with_data(&stock::SoldOutErrorData::new(sku));
            if self.0 == 0 { Err(sold_out.into()) } else { Ok(()) }
        }
    }

    struct Shop;

    impl handlers::stock::ClerkHandler<Shelf> for Shop {
        async fn stock_count(
            &self,
            cx: Cx<'_, layer::stock, Shelf>,
            _: stock::StockCountParams,
        ) -> Reply<stock::StockCount> {
            Ok(cx.service::<Shelf>().0)
        }
    }

    type Orders<'a> = Cx<'a, layer::orders, Shelf>;

    #[allow(deprecated)]
    impl handlers::orders::ClerkHandler<Shelf> for Shop {
        async fn order_place(
            &self,
            cx: Orders<'_>,
            params: orders::OrderPlaceParams,
        ) -> Reply<orders::OrderPlace> {
            cx.service::<Shelf>().take(params.sku)?;
            Ok(orders::OrderPlaceResult::new(Int::of::<1>()))
        }

        async fn order_buy(
            &self,
            _: Orders<'_>,
            _: orders::OrderBuyParams,
        ) -> Reply<orders::OrderBuy> {
            Err(rpckit::rpc::InternalError::new("Gone"))?
        }

        async fn order_probe(
            &self,
            _: Orders<'_>,
            _: orders::OrderProbeParams,
        ) -> Reply<orders::OrderProbe> {
            Ok(orders::OrderProbeResult::new())
        }

        async fn order_void(
            &self,
            _: Orders<'_>,
            _: orders::OrderVoidParams,
        ) -> Reply<orders::OrderVoid> {
            Ok(orders::OrderVoidResult::new())
        }
    }

    #[test]
    fn a_call_reaches_its_handler_and_a_shared_error_set_converts() {
        let place = Clerk::OrderPlace(orders::OrderPlaceParams::new("NAIL".parse().unwrap()));
        assert_eq!(
            crate::now(place.clone().serve(&Shop, &Shelf(1), &CallContext::default()))
                .unwrap()
                .as_str(),
            r#"{"n":1}"#
        );
        let error = crate::now(place.serve(&Shop, &Shelf(0), &CallContext::default())).unwrap_err();
        assert_eq!((error.code(), error.raw_data().unwrap().as_str()), (1, r#"{"sku":"NAIL"}"#));
    }
}
