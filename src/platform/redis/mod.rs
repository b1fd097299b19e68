//! Redis, alone, under Sentinel or as a Cluster.
//!
//! The library resends unanswered commands and does not notice a frozen server under traffic, so every connection here
//! is a plain one that is never resent on or reconnected: it is replaced.

mod commands;
mod connection;
mod keys;
mod lane;
mod topology;

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use anyhow::Result;
use arc_swap::ArcSwap;
use fred::types::FromValue;
pub use fred::types::Value;
pub use fred::types::scripts::Script;

pub use self::commands::compile;
use self::commands::{Call, Work};
pub use self::connection::Connection;
pub use self::keys::{Key, PARTITIONS, Partition};
use self::lane::Lane;
use self::topology::{Primary, Topology};
use super::fault::outage;
use super::time::Timestamp;

/// Arguments of a command, each as text.
#[macro_export]
macro_rules! args {
    ($($argument:expr),* $(,)?) => {{
        let arguments: Vec<$crate::platform::redis::Value> = vec![$($argument.to_string().into()),*];
        arguments
    }};
}

#[derive(Clone)]
pub struct Redis {
    routes: Arc<Routes>,
    /// By partition, as `lane_of` gives it.
    plain: Arc<[Lane]>,
    durable: Arc<[Lane]>,
    is_cluster: bool,
}

#[derive(Default)]
struct Routes {
    /// By partition. `None` is the open breaker: callers fail at once.
    primaries: ArcSwap<[Option<Arc<Primary>>; PARTITIONS]>,
    clock_offset_ms: AtomicI64,
}

impl Routes {
    fn primary(&self, partition: Partition) -> Result<Arc<Primary>> {
        self.primaries.load()[partition.index()].clone().ok_or_else(|| outage("Redis has no primary that answers"))
    }
}

impl Redis {
    pub fn start(url: &str) -> Result<Self> {
        let routes = Arc::new(Routes::default());
        let topology = Topology::new(url)?;
        let is_cluster = topology.is_cluster();
        tokio::spawn(topology.keep_following(Arc::downgrade(&routes)));
        let plain = Partition::all().map(|partition| Lane::plain(&routes, partition)).collect();
        let durable = Partition::all().map(|partition| Lane::durable(&routes, partition)).collect();
        Ok(Self { routes, plain, durable, is_cluster })
    }

    pub fn now(&self) -> Timestamp {
        Timestamp(Timestamp::local_now().0 + self.routes.clock_offset_ms.load(Relaxed))
    }

    pub fn check(&self) -> Result<()> {
        Partition::all().try_for_each(|partition| self.routes.primary(partition).map(drop))
    }

    /// The host and port that serve a partition, and how many replicas follow them.
    pub fn primary_of(&self, partition: Partition) -> Result<(String, u16, u64)> {
        let primary = self.routes.primary(partition)?;
        Ok((primary.server.host.to_string(), primary.server.port, primary.replicas))
    }

    /// Below `PARTITIONS`, and the same for all partitions that one primary serves.
    pub fn lane_of(&self, partition: Partition) -> Result<usize> {
        Ok(self.routes.primary(partition)?.first_partition)
    }

    /// The same for all partitions whose keys one script may use together: outside a Cluster, that is all of them.
    pub fn group_of(&self, partition: Partition) -> Partition {
        if self.is_cluster { partition } else { keys::FIRST }
    }

    async fn send(&self, lanes: &[Lane], work: Work, keys: &[&Key], arguments: Vec<Value>) -> Result<Value> {
        let partition = keys[0].partition;
        let call = Call::new(work, keys, arguments, self.group_of(partition));
        lanes[self.lane_of(partition)?].send(call).await
    }

    /// A read, or a write that may be lost in a failover.
    pub async fn call<R: FromValue>(&self, command: &'static str, key: &Key, arguments: Vec<Value>) -> Result<R> {
        Ok(self.send(&self.plain, Work::Command(command), &[key], arguments).await?.convert()?)
    }

    /// A small read that many make at once.
    pub async fn read<R: FromValue>(&self, command: &'static str, key: &Key, mut arguments: Vec<Value>) -> Result<R> {
        arguments.insert(0, Value::from_static_str(command));
        self.run(crate::script!("../lua/read.lua"; flags = "no-writes"), &[key], arguments).await
    }

    /// A short script whose writes, if any, may be lost in a failover. Concurrent calls of it share one command.
    pub async fn run<R: FromValue>(&self, script: &'static Script, keys: &[&Key], arguments: Vec<Value>) -> Result<R> {
        Ok(self.send(&self.plain, Work::Script(script), keys, arguments).await?.convert()?)
    }

    /// A script that counts only once a replica has it, and everything it read. After an error its outcome is unknown.
    pub async fn commit<R: FromValue>(
        &self,
        script: &'static Script,
        keys: &[&Key],
        arguments: Vec<Value>,
    ) -> Result<R> {
        Ok(self.send(&self.durable, Work::Script(script), keys, arguments).await?.convert()?)
    }

    /// Visits a hash a page at a time. A field that is there throughout is seen at least once.
    pub async fn scan_hash(&self, key: &Key, mut visit: impl FnMut(&str, &str) -> Result<()>) -> Result<()> {
        let mut cursor = String::from("0");
        loop {
            let pairs;
            (cursor, pairs) = page_of(self.call("HSCAN", key, args![cursor, "COUNT", 2000]).await?)?;
            for [field, value] in pairs.as_chunks().0 {
                visit(&field.as_str().unwrap_or_default(), &value.as_str().unwrap_or_default())?;
            }
            if cursor == "0" {
                return Ok(());
            }
        }
    }

    /// Deletes every key of ours but the fences, which must never fall, and no other.
    pub async fn forget_everything(&self) -> Result<()> {
        for partition in Partition::all() {
            let (primary, mut cursor) = (self.routes.primary(partition)?, String::from("0"));
            let fence = Key::fence(partition).name;
            loop {
                let scan = args![cursor, "MATCH", partition.pattern(), "COUNT", 10_000];
                let mut keys;
                (cursor, keys) = page_of(primary.connection.call("SCAN", scan).await?)?;
                keys.retain(|key| key.as_str().as_deref() != Some(&fence));
                if !keys.is_empty() {
                    primary.connection.call::<()>("UNLINK", keys).await?;
                }
                if cursor == "0" {
                    break;
                }
            }
        }
        Ok(())
    }

    /// True for one process in each `period`.
    pub async fn take_turn(&self, job: &str, period: std::time::Duration) -> Result<bool> {
        let taken: Option<String> = self.call("SET", &Key::turn(job), args![1, "NX", "PX", period.as_millis()]).await?;
        Ok(taken.is_some())
    }
}

/// A scan's next cursor and what it found.
fn page_of(answer: Value) -> Result<(String, Vec<Value>)> {
    let [cursor, found] = <[Value; 2]>::try_from(answer.into_array()).map_err(|_| outage("a broken scan"))?;
    Ok((cursor.convert()?, found.into_array()))
}
