//! Captcha pictures drawn ahead, in idle time, for the rush at the opening. Each is shown once.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, TrySendError, sync_channel};
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;

use super::picture::{Font, Picture};
use crate::platform::cpu;

/// The drawing thread sleeps on a full pool, since waking it for each picture costs as much as the picture.
const REFILL_EVERY: Duration = Duration::from_secs(1);
/// It also stands back while this many go in each `RUSH_CHECK`: even at low priority it would take time from a rush.
const RUSH: usize = 5;
const RUSH_CHECK: Duration = Duration::from_millis(50);
const MOST_UNSHOWN: usize = 1024;

pub struct PicturePool {
    font: Arc<Font>,
    drawn: Mutex<Receiver<Picture>>,
    /// Since the drawing thread last looked.
    taken: Arc<AtomicUsize>,
    /// Taken for calls that were refused, which must not cost a picture each.
    unshown: Mutex<Vec<Picture>>,
}

impl PicturePool {
    pub fn start(size: usize) -> Result<Self> {
        let (font, (fill, drawn)) = (Arc::new(Font::load()?), sync_channel(size));
        let taken = Arc::new(AtomicUsize::new(0));
        let (drawing, demand) = (font.clone(), taken.clone());
        std::thread::spawn(move || {
            cpu::yield_to_others();
            loop {
                while demand.swap(0, Relaxed) >= RUSH {
                    std::thread::sleep(RUSH_CHECK);
                }
                match fill.try_send(drawing.draw()) {
                    Ok(()) => {}
                    Err(TrySendError::Full(_)) => std::thread::sleep(REFILL_EVERY),
                    Err(TrySendError::Disconnected(_)) => return,
                }
            }
        });
        Ok(Self { font, drawn: Mutex::new(drawn), taken, unshown: Mutex::default() })
    }

    pub fn take(&self) -> Picture {
        self.taken.fetch_add(1, Relaxed);
        let pooled = self.unshown.lock().pop().or_else(|| self.drawn.lock().try_recv().ok());
        pooled.unwrap_or_else(|| self.font.draw())
    }

    pub fn give_back(&self, picture: Picture) {
        let mut unshown = self.unshown.lock();
        if unshown.len() < MOST_UNSHOWN {
            unshown.push(picture);
        }
    }
}
