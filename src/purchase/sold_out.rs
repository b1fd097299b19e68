//! Refusing from memory once an item is gone.
//!
//! A winner who asks again must get their order and not "sold out", so a flag carries the set of holders. It is trusted
//! only while Redis has lately confirmed that nothing has moved, so a lost notice cannot keep a unit off sale.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::RwLock;

use crate::platform::ids::{ItemId, OfferId, ShopperId};
use crate::platform::worker::{self, Backlog, warn_seldom};
use crate::stock::{ItemCounts, Outcome, Stock};

const CHECK_AFTER: Duration = Duration::from_millis(150);
const TRUSTED_FOR: Duration = Duration::from_millis(400);
/// How long the one caller who sets off a check waits for it.
const PATIENCE: Duration = Duration::from_millis(50);
const FORGOTTEN_AFTER: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct SoldOutFlags {
    stock: Stock,
    flags: Arc<RwLock<HashMap<ItemId, Flag>>>,
}

#[derive(Default)]
struct Flag {
    checked_at: Option<Instant>,
    checking: bool,
    /// While holders come and go, a scan of them proves nothing, and must not start again at once.
    resting_until: Option<Instant>,
    /// How many times a notice has cleared it, so that a check which began before one is not believed.
    clears: u64,
    gone: Option<Gone>,
}

#[derive(Clone)]
struct Gone {
    /// There can be no new holder unless one of these has changed.
    version: [i64; 3],
    /// Sorted.
    holders: Arc<[ShopperId]>,
    may_return: bool,
}

impl Flag {
    fn is_within(&self, age: Duration) -> bool {
        self.checked_at.is_some_and(|at| at.elapsed() < age)
    }

    fn refusal(&self, shopper: ShopperId) -> Option<Outcome> {
        let gone = self
            .gone
            .as_ref()
            .filter(|gone| self.is_within(TRUSTED_FOR) && gone.holders.binary_search(&shopper).is_err())?;
        Some(Outcome::SoldOut { may_return: gone.may_return })
    }
}

impl SoldOutFlags {
    pub fn start(stock: Stock) -> Self {
        let flags = Self { stock, flags: Arc::default() };
        worker::repeat("sold-out flags", FORGOTTEN_AFTER, flags.clone(), |all| async move {
            all.flags.write().retain(|_, flag| flag.checking || flag.is_within(FORGOTTEN_AFTER));
            Ok(Backlog::Drained)
        });
        flags
    }

    /// Whether it was gone when last checked.
    pub(super) fn is_raised(&self, item: ItemId) -> bool {
        self.flags.read().get(&item).is_some_and(|flag| flag.gone.is_some())
    }

    pub(super) async fn refusal(&self, offer: OfferId, item: ItemId, shopper: ShopperId) -> Option<Outcome> {
        if let Some(flag) = self.flags.read().get(&item).filter(|flag| flag.checking || flag.is_within(CHECK_AFTER)) {
            return flag.refusal(shopper);
        }
        if let Some(check) = self.start_check(offer, item) {
            drop(tokio::time::timeout(PATIENCE, check).await);
        }
        self.flags.read().get(&item)?.refusal(shopper)
    }

    /// Redis has just said so.
    pub(super) fn note_gone(&self, offer: OfferId, item: ItemId) {
        if self.flags.read().get(&item).is_none_or(|flag| flag.gone.is_none() && !flag.checking) {
            self.start_check(offer, item);
        }
    }

    pub fn clear(&self, item: ItemId) {
        if let Some(flag) = self.flags.write().get_mut(&item) {
            (flag.gone, flag.clears) = (None, flag.clears + 1);
        }
    }

    fn start_check(&self, offer: OfferId, item: ItemId) -> Option<tokio::task::JoinHandle<()>> {
        let mut flags = self.flags.write();
        let flag = flags.entry(item).or_default();
        let started = Instant::now();
        if flag.resting_until > Some(started) || std::mem::replace(&mut flag.checking, true) {
            return None;
        }
        let (all, known, clears) = (self.clone(), flag.gone.clone(), flag.clears);
        Some(tokio::spawn(async move {
            let (checked_at, gone) = all.check(offer, item, known).await.unwrap_or_else(|error| {
                warn_seldom("sold-out flag", &error);
                (Instant::now(), None)
            });
            let mut flags = all.flags.write();
            let flag = flags.entry(item).or_default();
            *flag = Flag {
                checked_at: Some(checked_at),
                checking: false,
                resting_until: gone.is_none().then(|| started + 10 * started.elapsed().min(TRUSTED_FOR)),
                clears: flag.clears,
                gone: gone.filter(|_| flag.clears == clears),
            };
        }))
    }

    async fn check(&self, offer: OfferId, item: ItemId, known: Option<Gone>) -> Result<(Instant, Option<Gone>)> {
        let read = || async {
            let (asked, counts) = (Instant::now(), self.stock.counts(offer, &[item]).await?);
            let state = counts.and_then(|counts| {
                let ItemCounts { stock, available, paid, released, .. } = counts.items[&item];
                (available <= 0).then_some(([counts.generation as i64, stock, released], paid < stock))
            });
            anyhow::Ok((asked, state))
        };
        let (asked, state) = read().await?;
        let Some((version, may_return)) = state else { return Ok((asked, None)) };
        if let Some(known) = known.filter(|known| known.version == version) {
            return Ok((asked, Some(Gone { may_return, ..known })));
        }
        let mut holders = Vec::new();
        self.stock.each_holder(offer, |order| holders.push(order.shopper_id)).await?;
        holders.sort_unstable();
        let (asked, state) = read().await?;
        let unmoved = state.filter(|(after, _)| *after == version);
        Ok((asked, unmoved.map(|(version, may_return)| Gone { version, holders: holders.into(), may_return })))
    }
}
