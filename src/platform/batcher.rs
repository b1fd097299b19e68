//! Turns many concurrent calls into few large ones.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until};

use super::fault::{self, outage};
use super::metrics::METRICS;

const QUEUE: usize = 16_384;

/// The size at which a batch earns the whole gathering time.
pub const BUSY: usize = 8;
const NAP: Duration = Duration::from_micros(800);

/// How many batchers are waiting for their next batch to grow.
static GATHERING: AtomicUsize = AtomicUsize::new(0);

/// After a batch, waits so that the next is larger: not at all after a lone call or a full batch, and longer the busier.
pub async fn pace(started: Instant, size: usize, most: usize, gather: Duration) {
    let until = started + gather * size.min(BUSY) as u32 / BUSY as u32;
    // The timer would round a shorter wait up.
    if (2..most).contains(&size) && until > Instant::now() + Duration::from_micros(500) {
        sleep_until(until).await;
    }
}

/// For a runtime's thread that has run out of work. Calls that arrive while a batch gathers would only wait for it, so
/// the thread lets them pile up and is not woken for each.
pub fn nap_while_gathering() {
    if GATHERING.load(Relaxed) > 0 {
        std::thread::sleep(NAP);
    }
}

pub struct Batcher<I, O> {
    queue: mpsc::Sender<(I, oneshot::Sender<Result<O>>)>,
}

impl<I: Send + 'static, O: Send + 'static> Batcher<I, O> {
    /// `run` gives one output per input, in order, and runs one batch at a time. A lone call never waits; under
    /// load, batches start about `gather` apart so that they grow.
    pub fn spawn<F>(
        stage: &'static str,
        most: usize,
        gather: Duration,
        run: impl Fn(Vec<I>) -> F + Send + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Vec<O>>> + Send,
    {
        let (queue, mut calls) = mpsc::channel::<(I, oneshot::Sender<Result<O>>)>(QUEUE);
        tokio::spawn(async move {
            let mut batch = Vec::new();
            while calls.recv_many(&mut batch, most).await > 0 {
                let (started, size) = (Instant::now(), batch.len());
                METRICS.observe_batch(stage, size);
                let (inputs, callers): (Vec<_>, Vec<_>) = batch.drain(..).unzip();
                // A caller that has gone cancels nothing.
                match run(inputs).await {
                    Ok(outputs) => callers.into_iter().zip(outputs).for_each(|(to, output)| drop(to.send(Ok(output)))),
                    Err(error) => callers.into_iter().for_each(|to| drop(to.send(Err(fault::copy(&error))))),
                }
                // Slow batches are spaced further apart, so that fewer of them carry the load.
                GATHERING.fetch_add(1, Relaxed);
                pace(started, size, most, (3 * started.elapsed()).clamp(gather, 3 * gather)).await;
                GATHERING.fetch_sub(1, Relaxed);
            }
        });
        Self { queue }
    }

    pub async fn call(&self, input: I) -> Result<O> {
        let (caller, output) = oneshot::channel();
        self.queue.try_send((input, caller)).map_err(|_| outage("too much work is waiting"))?;
        output.await.map_err(|_| outage("the batch was abandoned"))?
    }
}
