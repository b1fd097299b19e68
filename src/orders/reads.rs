//! A shopper's own order: from Redis first, so that it can be read while MySQL is away.

use std::time::Duration;

use anyhow::Result;
use sqlx::MySqlExecutor;
use tokio::time::{Instant, timeout_at};

use super::Orders;
use crate::platform::ids::{OrderId, ShopperId};
use crate::platform::web::{Answer, OrNotFound};
use crate::stock::{Order, Status};

const FRESH_MS: i64 = 200;

/// Covers a lost notice. About a second, and spread, so that those who wait do not all read at once.
fn next_recheck() -> Instant {
    Instant::now() + Duration::from_millis(fastrand::u64(750..1250))
}

pub async fn from_mysql(database: impl MySqlExecutor<'_>, id: OrderId) -> Result<Option<Order>> {
    let query = sqlx::query_as("SELECT * FROM orders WHERE item_id = ? AND serial = ?").bind(id.item).bind(id.serial);
    Ok(query.fetch_optional(database).await?)
}

impl Orders {
    /// Another shopper's order is not found.
    pub async fn own(&self, shopper: ShopperId, id: OrderId) -> Answer<Order> {
        let (offer, _) = self.catalog.home(id.item).await?.or_not_found()?;
        let order = match self.stock.order(offer, shopper, id).await? {
            Some(order) => Some(order),
            None => {
                let database = self.platform.database.clone();
                // A task of its own, because a caller who hangs up must not cut a MySQL exchange short.
                tokio::spawn(async move { database.watched(async { from_mysql(&database.pool()?, id).await }).await })
                    .await??
            }
        };
        order.filter(|order| order.shopper_id == shopper).or_not_found()
    }

    pub(super) async fn once_written(&self, shopper: ShopperId, id: OrderId, patience: Duration) -> Answer<Order> {
        let deadline = Instant::now() + patience;
        // An order accepted a moment ago is still queued unless a notice has said otherwise, so it need not be read yet.
        let is_fresh = (self.platform.now().0 - id.serial.time().0).abs() < FRESH_MS && !patience.is_zero();
        let waiter = is_fresh.then(|| self.waiters.wait_for(id.serial)).flatten();
        if let Some(mut waiter) = waiter.filter(|_| self.waiters.is_ahead_of_notices(id.serial)) {
            drop(timeout_at(next_recheck(), &mut waiter.woken).await);
        }
        loop {
            // Registered before the read, so that a notice in between is not missed.
            let waiter = self.waiters.wait_for(id.serial);
            let order = self.own(shopper, id).await?;
            match waiter {
                Some(mut waiter) if order.status == Status::Queued && Instant::now() < deadline => {
                    drop(timeout_at(deadline.min(next_recheck()), &mut waiter.woken).await);
                }
                _ => return Ok(order),
            }
        }
    }

    pub async fn stored(&self, id: OrderId) -> Answer<Order> {
        from_mysql(&self.platform.database.pool()?, id).await?.or_not_found()
    }
}
