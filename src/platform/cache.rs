//! Cache-aside for the catalogue: this process, then Redis, then MySQL.
//!
//! Every edit changes one *edition* value in Redis, which each process polls. An entry is current only if it was read
//! under the present edition, so there is nothing to invalidate and no race with a slow reader. An entry that is not
//! current is still kept, and is served when MySQL cannot be reached.

use std::convert::Infallible;
use std::fmt::Display;
use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;
use arc_swap::ArcSwapOption;
use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sqlx::MySqlPool;
use tokio::sync::Mutex;

use super::fault;
use super::mysql::Database;
use super::redis::{Key, Redis};
use super::time::{DAY, Timestamp};
use super::worker::{self, Backlog, within};
use crate::args;

const POLL: Duration = Duration::from_millis(200);
/// Only a lost change of edition can leave an entry wrong for this long.
const FRESH: Duration = Duration::from_secs(60);
const KEPT: Duration = DAY.saturating_mul(30);
const MISS_KEPT: Duration = Duration::from_secs(10);
/// How long a reader waits for MySQL when there is an older entry to serve.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct Cache {
    redis: Redis,
    database: Database,
    edition: Arc<AtomicU64>,
}

impl Cache {
    pub fn start(redis: Redis, database: Database) -> Self {
        let cache = Self { redis, database, edition: Arc::default() };
        worker::repeat("cache edition", POLL, cache.clone(), |cache| async move {
            cache.catch_up().await?;
            Ok(Backlog::Drained)
        });
        cache
    }

    async fn catch_up(&self) -> Result<()> {
        let edition: Option<u64> = self.redis.call("GET", &Key::edition(), args![]).await?;
        self.edition.store(edition.unwrap_or(0), Relaxed);
        Ok(())
    }

    /// Call after an edit has committed.
    pub async fn new_edition(&self) -> Result<()> {
        let edition = rand::random::<u64>() >> 1;
        self.redis.call::<()>("SET", &Key::edition(), args![edition]).await?;
        self.edition.store(edition, Relaxed);
        Ok(())
    }
}

#[derive(Serialize, Deserialize)]
struct Entry<V> {
    edition: u64,
    fresh_until: Timestamp,
    /// `None` is a cached miss.
    value: Option<Arc<V>>,
    #[serde(skip)]
    refreshing: AtomicBool,
}

/// One key's entry, which stays readable while its replacement is fetched.
struct Slot<V> {
    entry: ArcSwapOption<Entry<V>>,
    fetch_lock: Mutex<()>,
}

type Read<K, V> = fn(MySqlPool, K) -> BoxFuture<'static, Result<Option<V>>>;

#[derive(PartialEq)]
pub enum Edits {
    Possible,
    /// Once found, a value is good for ever.
    Never,
}

/// The entries of one kind.
pub struct Shelf<K, V> {
    name: &'static str,
    cache: Cache,
    read: Read<K, V>,
    edits: Edits,
    slots: quick_cache::sync::Cache<K, Arc<Slot<V>>>,
}

impl<K, V> Shelf<K, V>
where
    K: Copy + Display + Hash + Eq + Send + Sync + 'static,
    V: Serialize + DeserializeOwned + Send + Sync + 'static,
{
    pub fn new(cache: &Cache, name: &'static str, capacity: usize, edits: Edits, read: Read<K, V>) -> Arc<Self> {
        Arc::new(Self { name, cache: cache.clone(), read, edits, slots: quick_cache::sync::Cache::new(capacity) })
    }

    pub async fn get(self: &Arc<Self>, key: K) -> Result<Option<Arc<V>>> {
        let create_slot = || Ok::<_, Infallible>(Arc::new(Slot { entry: None.into(), fetch_lock: Mutex::new(()) }));
        let Ok(slot) = self.slots.get_or_insert_with(&key, create_slot);
        if let Some(entry) = &*slot.entry.load()
            && entry.value.is_some()
            && (self.edits == Edits::Never || entry.edition == self.cache.edition.load(Relaxed))
        {
            if !self.is_good(entry) && !entry.refreshing.swap(true, Relaxed) {
                tokio::spawn(self.clone().refresh(key, slot.clone()));
            }
            return Ok(entry.value.clone());
        }
        tokio::spawn(self.clone().refresh(key, slot)).await?
    }

    fn is_good(&self, entry: &Entry<V>) -> bool {
        self.edits == Edits::Never && entry.value.is_some()
            || entry.edition == self.cache.edition.load(Relaxed) && entry.fresh_until >= self.cache.redis.now()
    }

    /// Callers for one key take turns, so the first fetches and the rest find its entry.
    async fn refresh(self: Arc<Self>, key: K, slot: Arc<Slot<V>>) -> Result<Option<Arc<V>>> {
        if slot.entry.load_full().is_some_and(|entry| entry.value.is_none()) {
            // It may have been created a moment ago through another node.
            self.cache.catch_up().await?;
        }
        let _guard = slot.fetch_lock.lock().await;
        let entry = match slot.entry.load_full() {
            Some(entry) if self.is_good(&entry) => entry,
            held => Arc::new(self.fetch(key, held).await?),
        };
        slot.entry.store(Some(entry.clone()));
        Ok(entry.value.clone())
    }

    async fn fetch(&self, key: K, held: Option<Arc<Entry<V>>>) -> Result<Entry<V>> {
        let Cache { redis, database, .. } = &self.cache;
        let shared_key = Key::cached(self.name, &key.to_string());
        // Redis being away is no reason not to ask MySQL, and an entry of another shape is just a miss.
        let (_, shared) =
            tokio::join!(self.cache.catch_up(), redis.call::<Option<String>>("GET", &shared_key, args![]));
        let older = match shared.unwrap_or_default().and_then(|json| serde_json::from_str::<Entry<V>>(&json).ok()) {
            Some(entry) if self.is_good(&entry) => return Ok(entry),
            shared => shared.and_then(|entry| entry.value).or_else(|| held?.value.clone()),
        };

        let edition = self.cache.edition.load(Relaxed);
        let entry = |value, fresh: Duration| Entry {
            edition,
            fresh_until: redis.now() + fresh.mul_f64(0.75 + fastrand::f64() / 2.0),
            value,
            refreshing: AtomicBool::new(false),
        };
        let read = database.watched(async { (self.read)(database.pool()?, key).await });
        let value = match older {
            None => read.await?,
            Some(older) => match within(PATIENCE, "MySQL", read).await {
                Ok(value) => value,
                Err(error) if fault::is_passing(&error) => return Ok(entry(Some(older), PATIENCE)),
                Err(error) => return Err(error),
            },
        };
        let (fresh, kept) = if value.is_some() { (FRESH, KEPT) } else { (MISS_KEPT, MISS_KEPT) };
        let entry = entry(value.map(Arc::new), fresh);
        let stored = redis.call::<()>("SET", &shared_key, args![serde_json::to_string(&entry)?, "EX", kept.as_secs()]);
        if let Err(error) = stored.await {
            worker::warn_seldom("cache write", &error);
        }
        Ok(entry)
    }
}
