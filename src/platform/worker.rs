//! Loops that run for the life of a process.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep, timeout};

use super::fault::outage;

/// What a step of background work leaves behind.
#[derive(Clone, Copy, PartialEq)]
pub enum Backlog {
    Drained,
    More,
}

impl Backlog {
    pub fn after(handled: usize, most: usize) -> Self {
        if handled >= most { Self::More } else { Self::Drained }
    }
}

/// Runs `step` for ever: at once while it has more to do, otherwise after `pause`.
pub fn repeat<S, F>(name: &'static str, pause: Duration, state: S, step: impl Fn(S) -> F + Send + 'static)
where
    S: Clone + Send + 'static,
    F: Future<Output = Result<Backlog>> + Send + 'static,
{
    spawn_loop(name, pause, Box::new(move || step(state.clone()).boxed()));
}

/// Not generic, because tokio's task code is compiled again for every type of future.
fn spawn_loop(name: &'static str, pause: Duration, step: Box<dyn Fn() -> BoxFuture<'static, Result<Backlog>> + Send>) {
    tokio::spawn(async move {
        // A new process needs a moment to connect, and that is not worth a warning.
        sleep(Duration::from_millis(200)).await;
        loop {
            // A task of its own, so that a panic costs one step and not the loop.
            match tokio::spawn(step()).await {
                Ok(Ok(Backlog::More)) => continue,
                Ok(Ok(Backlog::Drained)) => {}
                Ok(Err(error)) => warn_seldom(name, &error),
                Err(error) if error.is_cancelled() => return,
                Err(panic) => warn_seldom(name, &panic.into()),
            }
            sleep(pause).await;
        }
    });
}

/// An outage fails thousands of calls a second; one line in five seconds tells the same story.
pub fn warn_seldom(task: &'static str, error: &anyhow::Error) {
    static LAST: LazyLock<Mutex<HashMap<&str, Instant>>> = LazyLock::new(Mutex::default);
    let mut last = LAST.lock();
    if last.get(task).is_none_or(|at| at.elapsed() > Duration::from_secs(5)) {
        last.insert(task, Instant::now());
        tracing::warn!(task, error = format!("{error:#}"), "failed");
    }
}

static TIMEOUT_MULTIPLIER: AtomicU32 = AtomicU32::new(1);

/// Scales every later `within` in this process.
pub(super) fn set_timeout_multiplier(multiplier: u32) {
    TIMEOUT_MULTIPLIER.store(multiplier, Relaxed);
}

pub async fn within<T, E>(limit: Duration, what: &'static str, work: impl Future<Output = Result<T, E>>) -> Result<T>
where
    E: Into<anyhow::Error>,
{
    let limit = limit * TIMEOUT_MULTIPLIER.load(Relaxed);
    match timeout(limit, work).await {
        Ok(result) => result.map_err(Into::into),
        Err(_) => Err(outage(format!("{what} did not answer within {limit:?}"))),
    }
}

/// Tries until it works, or gives the last error.
pub async fn retry_for<T, F: Future<Output = Result<T>>>(patience: Duration, attempt: impl Fn() -> F) -> Result<T> {
    let deadline = Instant::now() + patience;
    let mut pause = Duration::from_millis(5);
    loop {
        match attempt().await {
            Err(_) if Instant::now() < deadline => sleep(pause).await,
            result => return result,
        }
        pause = (pause * 2).min(Duration::from_millis(200));
    }
}
