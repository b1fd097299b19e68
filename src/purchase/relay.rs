//! Moves the outbox to RabbitMQ. Every node relays every partition, so a dead node's entries are simply taken over.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

use crate::platform::Platform;
use crate::platform::batcher::{BUSY, pace};
use crate::platform::broker::Publisher;
use crate::platform::ids::OfferId;
use crate::platform::metrics::METRICS;
use crate::platform::redis::{Partition, Redis};
use crate::platform::worker::{self, Backlog};
use crate::stock::Stock;

/// Finds what was not written through this node: hand-overs, repairs, and what another node left.
const LOOK_EVERY: Duration = Duration::from_millis(700);
const AFTER_FAILURE: Duration = Duration::from_millis(500);
const GATHER: Duration = Duration::from_millis(120);
/// Just under `GATHER`, so that a turn has ended when its holder comes back.
const TURN: Duration = Duration::from_millis(110);

pub struct Relay {
    redis: Redis,
    stock: Stock,
    publisher: Publisher,
    due: Mutex<BTreeSet<Partition>>,
    nudged: Notify,
}

impl Relay {
    pub(super) fn start(platform: &Arc<Platform>) -> Arc<Self> {
        let (stock, publisher) = (Stock::new(platform), Publisher::new(&platform.broker));
        let relay = Arc::new(Self {
            redis: platform.redis.clone(),
            stock,
            publisher,
            due: Mutex::default(),
            nudged: Notify::new(),
        });
        worker::repeat("relay", AFTER_FAILURE, relay.clone(), |relay| async move {
            let mut rush_until = None;
            loop {
                relay.nudged.notified().await;
                let rush = relay.send_due(rush_until.is_some_and(|until| Instant::now() < until)).await?;
                rush_until = rush.then(|| Instant::now() + GATHER);
            }
        });
        worker::repeat("outbox", LOOK_EVERY, relay.clone(), |relay| async move {
            relay.nudge(relay.stock.partitions_with_outbox().await);
            Ok(Backlog::Drained)
        });
        relay
    }

    /// In a rush the nodes take turns, because a message costs RabbitMQ much the same whatever it holds.
    /// Returns whether the next round should.
    async fn send_due(&self, rush: bool) -> Result<bool> {
        let (started, due) = (Instant::now(), std::mem::take(&mut *self.due.lock()));
        let ours = if rush { self.take_turns(&due).await } else { due.clone() };
        let theirs = &due - &ours;
        let (lines, unfinished) = self.stock.relay(ours, &self.publisher).await?;
        METRICS.observe_batch("relay", lines);
        let (size, caught_up) = (if theirs.is_empty() { lines } else { BUSY }, unfinished.is_empty());
        if caught_up {
            pace(started, size, usize::MAX, GATHER).await;
        }
        self.nudge(unfinished.into_iter().chain(theirs));
        Ok(caught_up && size >= BUSY)
    }

    /// A turn only saves work, so one that cannot be asked for counts as given.
    async fn take_turns(&self, partitions: &BTreeSet<Partition>) -> BTreeSet<Partition> {
        let take = async |&partition: &Partition| {
            let taken = self.redis.take_turn(&format!("relay:{}", partition.index()), TURN).await;
            taken.unwrap_or(true).then_some(partition)
        };
        join_all(partitions.iter().map(take)).await.into_iter().flatten().collect()
    }

    pub fn nudge_for(&self, offers: impl IntoIterator<Item = OfferId>) {
        self.nudge(offers.into_iter().map(|offer| self.stock.outlet_of(offer)));
    }

    fn nudge(&self, partitions: impl IntoIterator<Item = Partition>) {
        let mut due = self.due.lock();
        due.extend(partitions);
        if !due.is_empty() {
            self.nudged.notify_one();
        }
    }
}
