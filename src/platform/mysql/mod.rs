//! MySQL: finds the one writable server among several, and follows it when that changes.

mod lists;
mod probe;
mod schema;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use sqlx::mysql::{MySqlConnectOptions, MySqlPoolOptions};
use sqlx::pool::PoolConnection;
use sqlx::{Executor, MySql, MySqlConnection, MySqlPool};
use tokio::sync::watch;

pub use self::lists::{Sql, execute, id_list, order_filter, rows};
pub use self::probe::Health;
use super::fault::outage;
use super::metrics::METRICS;
use super::worker::within;

/// The server drops a connection that is silent for 8 s, which frees the locks of a frozen process.
const SESSION: &str =
    "SET SESSION wait_timeout = 8, innodb_lock_wait_timeout = 10, transaction_isolation = 'READ-COMMITTED'";
const LONGEST_IDLE: Duration = Duration::from_secs(5);
const LONGEST_WORK: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub struct Database(Arc<Members>);

struct Members {
    options: Vec<MySqlConnectOptions>,
    health: Mutex<Vec<Health>>,
    /// `None` is the open breaker: callers fail at once.
    master: watch::Sender<Option<(usize, MySqlPool)>>,
}

impl Database {
    pub fn start(urls: &[String]) -> Result<Self> {
        let options: Result<Vec<MySqlConnectOptions>, _> = urls.iter().map(|url| url.parse()).collect();
        let options = options.context("database_urls holds an address that is not valid")?;
        METRICS.mysql_members_configured.set(urls.len() as i64);
        let health = Mutex::new(vec![Health::Unknown; urls.len()]);
        let database = Self(Arc::new(Members { options, health, master: watch::Sender::new(None) }));
        for member in 0..urls.len() {
            tokio::spawn(probe::keep_probing(Arc::downgrade(&database.0), member));
        }
        Ok(database)
    }

    /// For single statements.
    pub fn pool(&self) -> Result<MySqlPool> {
        let master = self.0.master.borrow();
        master.as_ref().map(|(_, pool)| pool.clone()).ok_or_else(|| outage("MySQL has no single writable server"))
    }

    pub async fn connection(&self) -> Result<PoolConnection<MySql>> {
        // Unboxed, this large future would be part of every caller's, and overflow the stack of an unoptimised build.
        Ok(Box::pin(self.pool()?.acquire()).await?)
    }

    /// The master's place in `database_urls`.
    pub fn master(&self) -> Option<usize> {
        self.0.master.borrow().as_ref().map(|(member, _)| *member)
    }

    pub fn health(&self) -> Vec<Health> {
        self.0.health.lock().clone()
    }

    pub async fn begin(&self) -> Result<Transaction> {
        self.open("BEGIN").await
    }

    /// A transaction whose reads all see one moment.
    pub async fn snapshot(&self) -> Result<Transaction> {
        self.open("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; START TRANSACTION WITH CONSISTENT SNAPSHOT").await
    }

    /// A transaction that holds a job's row, and the job's position; or `None` while another consumer has it.
    pub async fn claim(&self, job: &'static str) -> Result<Option<(Transaction, u64)>> {
        let mut transaction = self.begin().await?;
        let query = sqlx::query_scalar("SELECT position FROM jobs WHERE name = ? FOR UPDATE SKIP LOCKED").bind(job);
        match query.fetch_optional(&mut *transaction).await? {
            Some(position) => Ok(Some((transaction, position))),
            None => transaction.commit().await.map(|()| None),
        }
    }

    async fn open(&self, statement: &'static str) -> Result<Transaction> {
        let mut transaction = Transaction { connection: self.connection().await?, ended: false };
        transaction.connection.execute(statement).await?;
        Ok(transaction)
    }

    /// Gives up on `work` as soon as the master is lost: a frozen server never answers and never hangs up.
    pub fn watched<'a, T: Send + 'a>(
        &'a self,
        work: impl Future<Output = Result<T>> + Send + 'a,
    ) -> BoxFuture<'a, Result<T>> {
        self.run_until_failover(work.boxed()).boxed()
    }

    /// `work` is boxed so that this is compiled once for each `T`, and not for each caller.
    async fn run_until_failover<T>(&self, work: BoxFuture<'_, Result<T>>) -> Result<T> {
        let mut master = self.0.master.subscribe();
        tokio::select! {
            result = within(LONGEST_WORK, "MySQL", work) => result,
            _ = master.changed() => Err(outage("the MySQL master changed")),
        }
    }
}

impl Members {
    fn report(&self, member: usize, found: Health) {
        let mut health = self.health.lock();
        health[member] = found;
        METRICS.mysql_members.set(health.iter().filter(|health| health.answers()).count() as i64);
        let current = self.master.borrow().as_ref().map(|(member, _)| *member);
        let writable: Vec<usize> = (0..health.len()).filter(|&member| health[member] == Health::Writable).collect();
        let chosen = match (current, &writable[..]) {
            (Some(current), _) if writable.contains(&current) => Some(current),
            // With two writable servers, choosing either could split the books.
            (_, &[only]) if !health.contains(&Health::Unknown) => Some(only),
            _ => None,
        };
        METRICS.set_breaker("mysql", chosen.is_none());
        if chosen != current {
            tracing::info!(member = ?chosen, "the MySQL master changed");
            self.master.send_replace(chosen.map(|member| (member, pool(self.options[member].clone()))));
        }
    }
}

fn pool(options: MySqlConnectOptions) -> MySqlPool {
    MySqlPoolOptions::new()
        .max_connections(24)
        .acquire_timeout(Duration::from_secs(5))
        .idle_timeout(Duration::from_secs(2))
        .test_before_acquire(false)
        .before_acquire(|_, connection| Box::pin(async move { Ok(connection.idle_for < LONGEST_IDLE) }))
        .after_connect(|connection, _| Box::pin(async move { connection.execute(SESSION).await.map(drop) }))
        .connect_lazy_with(options)
}

/// Unlike sqlx's own, it is safe to drop at any await: one that was not ended closes its connection.
pub struct Transaction {
    connection: PoolConnection<MySql>,
    ended: bool,
}

impl Transaction {
    /// After an error it is unknown whether the transaction committed.
    pub async fn commit(mut self) -> Result<()> {
        self.connection.execute("COMMIT").await?;
        self.ended = true;
        Ok(())
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        if !self.ended {
            self.connection.close_on_drop();
        }
    }
}

impl Deref for Transaction {
    type Target = MySqlConnection;
    fn deref(&self) -> &MySqlConnection {
        &self.connection
    }
}

impl DerefMut for Transaction {
    fn deref_mut(&mut self) -> &mut MySqlConnection {
        &mut self.connection
    }
}
