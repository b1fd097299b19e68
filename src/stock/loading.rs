//! Loading offers into Redis from MySQL: the first time, and again whenever Redis has lost them.
//!
//! Redis is filled while the offer's row is locked, and opened only after the raised generation has committed. So a
//! change that commits later finds its generation in Redis, and one that committed earlier is in the snapshot.

use std::fmt::Display;
use std::time::Duration;

use anyhow::{Result, ensure};
use sqlx::MySqlConnection;

use super::terms::{self, ItemTerms};
use super::{Entry, Order, PAGE, Stock, lock_offers, stock_script, together};
use crate::args;
use crate::platform::fault::outage;
use crate::platform::ids::{ItemId, OfferId, SaleId, Serial};
use crate::platform::mysql::{execute, id_list, rows};
use crate::platform::redis::{Key, Partition};
use crate::platform::time::{DAY, Timestamp};

const LOADED_AHEAD: Duration = DAY.saturating_mul(3);
/// Beyond the longest payment deadline, so that waitlists and draws have time to finish.
const KEPT_AFTER: Duration = DAY.saturating_mul(8);
/// MySQL frees the locks of a connection that is silent for 8 s. What a statement read must reach Redis before that,
/// or a loader that was frozen would overwrite the work of the one that took over.
const LOCK_SURELY_HELD: Duration = Duration::from_secs(7);
const OFFERS_AT_ONCE: usize = 500;

/// Whether a sale with this window belongs in Redis.
pub fn is_kept_loaded(starts_at: Timestamp, ends_at: Timestamp, now: Timestamp) -> bool {
    starts_at < now + LOADED_AHEAD && ends_at > now - KEPT_AFTER
}

impl Stock {
    pub(super) fn lock_deadline(&self) -> Timestamp {
        self.platform.now() + LOCK_SURELY_HELD
    }

    /// Offers that are not loaded and whose time has come.
    pub async fn due_offers(&self) -> Result<Vec<OfferId>> {
        let now = self.platform.now();
        let query = sqlx::query_scalar(
            "SELECT offers.id FROM sales STRAIGHT_JOIN offers ON sale_id = sales.id AND loaded = FALSE
             WHERE ends_at > ? AND starts_at < ?",
        );
        Ok(query.bind(now - KEPT_AFTER).bind(now + LOADED_AHEAD).fetch_all(&self.platform.database.pool()?).await?)
    }

    /// Whether a partition has been emptied since [`Self::mark_partitions`].
    pub async fn has_unmarked_partition(&self) -> Result<bool> {
        let marked = |partition| async move {
            self.platform.redis.read::<bool>("HEXISTS", &Key::counters(partition), args!["marked"]).await
        };
        Ok(together(Partition::all().map(marked).collect()).await?.contains(&false))
    }

    pub async fn mark_partitions(&self) -> Result<()> {
        let mark = |partition| async move {
            self.platform.redis.call::<()>("HSET", &Key::counters(partition), args!["marked", 1]).await
        };
        together(Partition::all().map(mark).collect()).await.map(drop)
    }

    pub async fn loaded_offers(&self) -> Result<Vec<(OfferId, u64)>> {
        rows(
            &self.platform.database.pool()?,
            "SELECT id, generation FROM offers WHERE loaded = TRUE ORDER BY id".into(),
        )
        .await
    }

    /// Offers that MySQL takes to be loaded and Redis does not have. It also finishes any hand-over left undone.
    pub async fn lost_offers(&self) -> Result<Vec<OfferId>> {
        let check = |(offer, generation): (OfferId, u64)| async move {
            let redis = &self.platform.redis;
            let found: Vec<Option<u64>> = redis.read("HMGET", &Key::offer(offer), args!["ready", "generation"]).await?;
            if redis.read("EXISTS", &Key::line(offer), args![]).await? {
                self.hand_over(offer).await?;
            }
            Ok((found != [Some(1), Some(generation)]).then_some(offer))
        };
        Ok(together(self.loaded_offers().await?.into_iter().map(check).collect())
            .await?
            .into_iter()
            .flatten()
            .collect())
    }

    /// Leaves alone an offer that Redis has in the present generation, unless `even_if_present`.
    pub async fn load(&self, offers: &[OfferId], even_if_present: bool) -> Result<()> {
        for offers in offers.chunks(OFFERS_AT_ONCE) {
            self.load_together(offers, even_if_present).await?;
        }
        Ok(())
    }

    async fn load_together(&self, offers: &[OfferId], even_if_present: bool) -> Result<()> {
        let mut transaction = self.platform.database.begin().await?;
        // An edit that is under way either commits first, or finds these offers loaded.
        let of_offers = format!("SELECT DISTINCT sale_id FROM offers WHERE id IN {}", id_list(offers));
        let sales: Vec<(SaleId,)> = rows(&mut *transaction, of_offers).await?;
        let sales = id_list(sales.into_iter().map(|(sale,)| sale));
        execute(&mut *transaction, format!("SELECT id FROM sales WHERE id IN {sales} ORDER BY id FOR SHARE")).await?;
        let locked = lock_offers(&mut transaction, offers.iter().copied().collect()).await?;
        let deadline = self.lock_deadline();
        let items = terms::read(&mut *transaction, &format!("offers.id IN {}", id_list(offers))).await?;

        let by_offer: Vec<&[ItemTerms]> = terms::by_offer(&items).collect();
        let begin = |index: usize| {
            let offer = locked[&by_offer[index][0].offer_id];
            self.begin(by_offer[index], offer.generation, offer.loaded && !even_if_present, deadline)
        };
        let begun = together((0..by_offer.len()).map(begin).collect()).await?;
        let mut filled = Vec::new();
        for (index, _) in begun.into_iter().enumerate().filter(|(_, begun)| *begun) {
            let offer = locked[&by_offer[index][0].offer_id];
            let mut last_serial = Serial(0);
            // An offer that was never loaded has never sold.
            for item in by_offer[index].iter().filter(|_| offer.generation > 0) {
                last_serial =
                    last_serial.max(self.fill(&mut transaction, offer.id, offer.generation + 1, item.item_id).await?);
            }
            filled.push((offer.id, offer.generation + 1, last_serial));
        }
        let ids = id_list(filled.iter().map(|(offer, ..)| *offer));
        execute(
            &mut *transaction,
            format!("UPDATE offers SET loaded = TRUE, generation = generation + 1 WHERE id IN {ids}"),
        )
        .await?;
        transaction.commit().await?;

        let open = |(offer, generation, last_serial): (OfferId, u64, Serial)| async move {
            let script = stock_script!("lua/load_open.lua");
            let anyone_waits =
                self.platform.redis.commit(script, &self.keys_of(offer).all(), args![generation, last_serial]).await?;
            if anyone_waits { self.hand_over(offer).await } else { Ok(()) }
        };
        together(filled.into_iter().map(open).collect()).await.map(drop)
    }

    async fn begin(
        &self,
        items: &[ItemTerms],
        generation: u64,
        keep_if_present: bool,
        deadline: Timestamp,
    ) -> Result<bool> {
        let (offer, kept) = (items[0].offer_id, if keep_if_present { generation } else { 0 });
        let mut arguments =
            args![deadline.0, kept, "id", offer, "generation", generation + 1, "version", items[0].version];
        arguments.extend(terms::fields(items));
        for ItemTerms { item_id, stock, unpaid, paid, .. } in items {
            let counts = [("stock", *stock), ("available", stock.saturating_sub(unpaid + paid)), ("paid", *paid)];
            arguments.extend(counts.into_iter().flat_map(|(name, count)| args![format!("{name}:{item_id}"), count]));
        }
        self.platform.redis.commit(stock_script!("lua/load_begin.lua"), &self.keys_of(offer).all(), arguments).await
    }

    /// Copies an item's holders, lapses and entries. Returns its highest serial.
    async fn fill(
        &self,
        connection: &mut MySqlConnection,
        offer: OfferId,
        generation: u64,
        item: ItemId,
    ) -> Result<Serial> {
        let page = |table: &str, after: Serial| {
            format!(
                "SELECT * FROM {table} WHERE item_id = {item} AND serial > {after} ORDER BY serial LIMIT {}",
                5 * PAGE
            )
        };
        let (mut last_order, mut last_entry) = (Serial(0), Serial(0));
        loop {
            let deadline = self.lock_deadline();
            let mut orders: Vec<Order> = rows(&mut *connection, page("orders", last_order)).await?;
            let mut entries: Vec<Entry> = rows(&mut *connection, page("entries", last_entry)).await?;
            let done = orders.len().max(entries.len()) < 5 * PAGE;
            last_order = orders.last().map_or(last_order, |order| order.id.serial);
            last_entry = entries.last().map_or(last_entry, |entry| entry.serial);
            orders.retain(|order| order.status.is_live() || order.lapsed);
            entries.retain(|entry| !entry.ended);
            self.load_pages(offer, generation, "order", &orders, deadline).await?;
            self.load_pages(offer, generation, "entry", &entries, deadline).await?;
            if done {
                return Ok(last_order.max(last_entry));
            }
        }
    }

    pub(super) async fn load_pages(
        &self,
        offer: OfferId,
        generation: u64,
        kind: &str,
        records: &[impl Display + Sync],
        deadline: Timestamp,
    ) -> Result<()> {
        for page in records.chunks(PAGE) {
            let mut arguments = args![deadline.0, generation, kind];
            arguments.extend(page.iter().map(|record| record.to_string().into()));
            let taken: bool = self
                .platform
                .redis
                .commit(stock_script!("lua/load_page.lua"), &self.keys_of(offer).all(), arguments)
                .await?;
            ensure!(taken, outage("Redis lost the offer while it was being loaded"));
        }
        Ok(())
    }

    /// Frees Redis of offers whose sale is long over and that have no unpaid order.
    pub async fn unload_old_offers(&self) -> Result<()> {
        let before = (self.platform.now() - KEPT_AFTER).0;
        let old = format!(
            "SELECT offers.id FROM offers JOIN sales ON sales.id = sale_id WHERE loaded = TRUE AND ends_at < {before}
             AND NOT EXISTS (SELECT 1 FROM items WHERE offer_id = offers.id AND unpaid > 0) LIMIT {OFFERS_AT_ONCE}"
        );
        let old: Vec<(OfferId,)> = rows(&self.platform.database.pool()?, old).await?;
        if old.is_empty() {
            return Ok(());
        }
        let mut transaction = self.platform.database.begin().await?;
        let locked = lock_offers(&mut transaction, old.into_iter().map(|(offer,)| offer).collect()).await?;
        let unload = |offer: super::Locked| async move {
            let script = stock_script!("lua/unload.lua"; flags = "allow-oom");
            self.platform.redis.commit::<()>(script, &self.keys_of(offer.id).all(), args![offer.generation]).await
        };
        together(locked.values().copied().map(unload).collect()).await?;
        execute(&mut *transaction, format!("UPDATE offers SET loaded = FALSE WHERE id IN {}", id_list(locked.keys())))
            .await?;
        transaction.commit().await
    }
}
