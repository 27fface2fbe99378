//! One server answers the methods of all three crates.

use std::sync::Mutex;

use accounts::account::*;
use billing::payment::*;
use billing::{Auditor, Clerk, Event, Protocol};
use invoices::invoice::*;
use invoices::money::{Currency, Money};
use moltzap_protocol::rpc::{Cx, OrInternal, Reply};
use moltzap_protocol_net::{Client, Connection, Host, Peer, Server};

#[derive(Default)]
struct Books {
    invoices: Mutex<Vec<Invoice>>,
    payments: Mutex<Vec<Payment>>,
}

type Conn = Connection<Protocol, ()>;

impl Host<Protocol> for Books {
    type State = ();
    fn open(&self, _: &Peer<Protocol>) {}
}

impl accounts::handlers::account::CustomerHandler<Conn> for Books {
    async fn account_open(
        &self,
        _: Cx<'_, accounts::layer::account, Conn>,
        _: AccountOpenParams,
    ) -> Reply<AccountOpen> {
        Ok(AccountOpenResult::new(AccountId::new(1)))
    }
}

impl invoices::handlers::invoice::ClerkHandler<Conn> for Books {
    async fn invoice_issue(
        &self,
        _: Cx<'_, invoices::layer::invoice, Conn>,
        params: InvoiceIssueParams,
    ) -> Reply<InvoiceIssue> {
        let mut invoices = self.invoices.lock().or_internal()?;
        let (id, vat) = (u32::try_from(invoices.len()).or_internal()?, vat(params.net.cents));
        Ok(invoices.push_mut(Invoice::new(id.into(), params.net, vat)).clone())
    }

    async fn invoice_get(
        &self,
        _: Cx<'_, invoices::layer::invoice, Conn>,
        params: InvoiceGetParams,
    ) -> Reply<InvoiceGet> {
        let invoices = self.invoices.lock().or_internal()?;
        Ok(invoices
            .iter()
            .find(|it| it.id == params.id)
            .cloned()
            .ok_or_else(NoInvoiceError::new)?)
    }
}

impl billing::handlers::payment::ServerHandler<Conn> for Books {
    async fn payment_make(
        &self,
        cx: Cx<'_, billing::layer::payment, Conn>,
        params: PaymentMakeParams,
    ) -> Reply<PaymentMake> {
        let mut payments = self.payments.lock().or_internal()?;
        let id = u32::try_from(payments.len()).or_internal()?;
        cx.notify::<InvoiceSettled>(&InvoiceSettledParams::new(params.invoice))?;
        Ok(payments.push_mut(Payment::new(id.into(), params.account, params.invoice)).clone())
    }

    async fn payment_list(
        &self,
        _: Cx<'_, billing::layer::payment, Conn>,
        _: PaymentListParams,
    ) -> Reply<PaymentList> {
        Ok(self.payments.lock().or_internal()?.clone())
    }
}

#[tokio::test]
async fn a_clerk_bills_and_an_auditor_sees_the_payment() -> Result<(), Box<dyn std::error::Error>> {
    let server = Server::new(Books::default());
    let (clerk, mut events) = Client::<Clerk>::builder().connect_in_memory(&server).await?;
    let account = clerk
        .call::<AccountOpen>(&AccountOpenParams::new("Ada".parse()?, "open-sesame".parse()?))
        .await?;
    let net = Money::new(1000.into(), Currency::Eur);
    let invoice = clerk
        .call::<InvoiceIssue>(&InvoiceIssueParams::new(net, ["Nails".parse()?].into()))
        .await?;
    assert_eq!(*invoice.vat, 200);

    let payment =
        clerk.call::<PaymentMake>(&PaymentMakeParams::new(account.id, invoice.id)).await?;
    assert!(
        matches!(events.recv().await, Some(Ok(Event::InvoiceSettled(it))) if it.id == invoice.id)
    );

    let (auditor, _) = Client::<Auditor>::builder().connect_in_memory(&server).await?;
    assert_eq!(auditor.call::<PaymentList>(&PaymentListParams::new()).await?, [payment]);
    Ok(())
}
