//! Our types in a database, and beside the times of other crates.
#![cfg(feature = "other-crates")]

use moltzap_protocol::layers::task::{TaskId, TaskStatus};
use moltzap_protocol::prelude::*;
use sqlx::{Connection, SqliteConnection};

brand! { layer = task, name = Sku, base = Text<3, 8>, pattern = "^[A-Z]+$" }
brand! { layer = task, name = Pin, base = Text<4, 4>, secret }
brand! { layer = task, name = Seat, base = Int<1, 99> }

async fn database() -> SqliteConnection {
    SqliteConnection::connect("sqlite::memory:").await.unwrap()
}

#[tokio::test]
async fn values_come_out_of_a_database_as_they_went_in() -> anyhow::Result<()> {
    type Row = (Sku, Pin, Seat, Text<1, 9>, DateTime, TaskId, TaskStatus, Option<Uri>);
    let time = "2026-05-29T10:00:00.5+05:30".parse()?;
    let row: Row = (
        "NAIL".parse()?,
        "1234".parse()?,
        "7".parse()?,
        "é".parse()?,
        time,
        Uuid::max().into(),
        TaskStatus::Closed,
        None,
    );
    let database = &mut database().await;
    sqlx::query(
        "create table rows (a text, b text, c integer, d text, e datetime, f blob, g text, h text)",
    )
    .execute(&mut *database)
    .await?;
    let insert = sqlx::query("insert into rows values (?, ?, ?, ?, ?, ?, ?, ?)");
    insert
        .bind(&row.0)
        .bind(&row.1)
        .bind(row.2)
        .bind(&row.3)
        .bind(&row.4)
        .bind(row.5)
        .bind(row.6)
        .bind(&row.7)
        .execute(&mut *database)
        .await?;
    assert_eq!(
        sqlx::query_as::<_, Row>("select * from rows").fetch_one(&mut *database).await?,
        row
    );
    let noon: DateTime =
        sqlx::query_scalar("select datetime('2026-05-29 12:00')").fetch_one(database).await?;
    assert_eq!(noon, "2026-05-29 12:00:00Z");
    Ok(())
}

#[tokio::test]
async fn the_manuals_lines_work_on_a_pool() -> anyhow::Result<()> {
    let pool = sqlx::SqlitePool::connect("sqlite::memory:").await?;
    sqlx::query("create table items (sku text, added datetime)").execute(&pool).await?;
    let (sku, added): (Sku, DateTime) = ("NAIL".parse()?, "2026-05-29T10:00:00Z".parse()?);
    sqlx::query("insert into items values (?, ?)").bind(&sku).bind(&added).execute(&pool).await?;
    let row: (Sku, DateTime) = sqlx::query_as("select * from items").fetch_one(&pool).await?;
    assert_eq!(row, (sku, added));
    Ok(())
}

#[tokio::test]
async fn a_stored_value_that_breaks_its_type_is_refused() {
    macro_rules! fault {
        ($type:ty, $query:literal) => {
            sqlx::query_scalar::<_, $type>($query)
                .fetch_one(&mut database().await)
                .await
                .unwrap_err()
                .to_string()
        };
    }
    assert!(fault!(Sku, "select 'nail'").contains("^[A-Z]+$"));
    assert!(fault!(Text<1, 3>, "select 'four'").contains("expected 1 to 3 characters, found 4"));
    assert!(fault!(Seat, "select 100").contains("99"));
    assert!(fault!(DateTime, "select '2026-02-30T10:00:00Z'").contains("expected a date-time"));
    assert!(fault!(TaskStatus, "select 'lost'").contains("lost"));
    assert!(!fault!(Pin, "select 'hunter2'").contains("hunter2"));
}

#[test]
fn a_time_keeps_its_moment_in_each_crate() -> anyhow::Result<()> {
    for (text, in_utc) in [
        ("2026-05-29T10:00:00.123456789+05:30", "2026-05-29T04:30:00.123456789Z"),
        ("1969-12-31T23:59:59.5Z", "1969-12-31T23:59:59.500Z"),
    ] {
        let time: DateTime = text.parse()?;
        assert_eq!(DateTime::try_from(chrono::DateTime::<chrono::Utc>::try_from(&time)?)?, in_utc);
        assert_eq!(DateTime::try_from(jiff::Timestamp::try_from(&time)?)?, in_utc);
        assert_eq!(DateTime::try_from(time::OffsetDateTime::try_from(&time)?)?, in_utc);
        assert_eq!(DateTime::try_from(time::UtcDateTime::try_from(time)?)?, in_utc);
    }
    assert!(DateTime::try_from(jiff::Timestamp::MIN).is_err());
    assert!(jiff::Timestamp::try_from("9999-12-31T23:59:59-23:00".parse::<DateTime>()?).is_err());
    Ok(())
}
