//! Writing events, in the transaction that makes them true. `events` numbers and delivers them.

use std::io::Write;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use sqlx::MySqlConnection;

use super::Payment;
use crate::platform::time::Timestamp;
use crate::stock::Order;
use crate::text_enum;

text_enum!(EventType {
    Created = "order.created",
    Paid = "order.paid",
    Cancelled = "order.cancelled",
    Expired = "order.expired",
    Refunded = "order.refunded",
    RefundDue = "order.refund_due",
    PaymentRefunded = "order.payment_refunded",
    Failed = "order.failed",
});

pub struct LoggedEvent {
    pub kind: EventType,
    /// As the event left it.
    pub order: Order,
    pub payment: Option<Payment>,
}

impl std::str::FromStr for LoggedEvent {
    type Err = anyhow::Error;
    fn from_str(line: &str) -> Result<Self> {
        let mut parts = line.splitn(3, '\t');
        Ok(Self {
            kind: parts.next().context("a broken event")?.parse()?,
            order: parts.next().context("a broken event")?.parse()?,
            payment: parts.next().map(serde_json::from_str).transpose()?,
        })
    }
}

/// What MySQL's `COMPRESS()` gives, without the master's time: the length, then zlib.
fn compressed(body: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(u32::try_from(body.len())?.to_le_bytes().to_vec(), Compression::fast());
    encoder.write_all(body)?;
    Ok(encoder.finish()?)
}

/// One row for all of them: a row each would double the cost of an order.
pub async fn append(connection: &mut MySqlConnection, events: &[LoggedEvent], now: Timestamp) -> Result<()> {
    if events.is_empty() {
        return Ok(());
    }
    let mut body = Vec::with_capacity(events.len() * 100);
    for LoggedEvent { kind, order, payment } in events {
        write!(body, "{kind}\t{order}")?;
        if let Some(payment) = payment {
            write!(body, "\t{}", serde_json::to_string(payment)?)?;
        }
        body.push(b'\n');
    }
    let insert = sqlx::query("INSERT INTO order_changes (body, events, created_at) VALUES (?, ?, ?)");
    let row = insert
        .bind(compressed(&body)?)
        .bind(events.len() as u64)
        .bind(now)
        .execute(&mut *connection)
        .await?
        .last_insert_id();
    sqlx::query("INSERT INTO event_positions (change_id) VALUES (?)").bind(row).execute(connection).await?;
    Ok(())
}
