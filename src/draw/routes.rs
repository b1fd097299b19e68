//! What is published of a draw.

use std::sync::Arc;

use poem_openapi::param::{Path, Query};
use poem_openapi::payload::Response;
use poem_openapi::{Object, OpenApi};
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use serde::Deserialize;

use super::drawing::{Entrant, PAGE, read_page};
use super::ranking::{Ticket, commitment};
use crate::platform::Platform;
use crate::platform::ids::ItemId;
use crate::platform::time::Timestamp;
use crate::platform::web::{Answer, Int, OrNotFound, Written, cached_briefly};

#[derive(Object, Deserialize)]
#[oai(skip_serializing_if_is_none)]
pub struct PublishedDraw {
    /// SHA-256 of the seed. It is fixed when the item is created. The other fields come after the draw.
    pub commitment: String,
    pub drawn_at: Option<Timestamp>,
    pub seed: Option<String>,
    pub list_hash: Option<String>,
    pub entry_count: Option<u64>,
    /// Best rank first, 10,000 at a time.
    pub entries: Option<Vec<Ticket>>,
    /// Pass it as `after` for more entries.
    pub next: Option<String>,
}

const KEPT_BYTES: u64 = 16 << 20;
/// Few enough that the cache has one shard, which the largest page fits.
const ESTIMATED_PAGE_COUNT: usize = 16;

#[derive(Clone)]
struct ByteWeighter;

impl<K> Weighter<K, Written<PublishedDraw>> for ByteWeighter {
    fn weight(&self, _: &K, page: &Written<PublishedDraw>) -> u64 {
        page.bytes() as u64
    }
}

pub struct Routes {
    platform: Arc<Platform>,
    /// A draw that has been made never changes, and anyone may ask for its pages, which are dear to write.
    drawn: Cache<(ItemId, u64), Written<PublishedDraw>, ByteWeighter>,
}

impl Routes {
    pub(super) fn new(platform: &Arc<Platform>) -> Self {
        Self { platform: platform.clone(), drawn: Cache::with_weighter(ESTIMATED_PAGE_COUNT, KEPT_BYTES, ByteWeighter) }
    }

    async fn read(&self, item: ItemId, page: u64) -> Answer<PublishedDraw> {
        let query = sqlx::query_as(
            "SELECT seed, drawn_at, list_hash, entries, body FROM draws
             LEFT JOIN draw_pages ON draw_pages.item_id = draws.item_id AND page = ? WHERE draws.item_id = ?",
        );
        let row = query.bind(page).bind(item).fetch_optional(&self.platform.database.pool()?).await?;
        let (seed, drawn_at, list_hash, entry_count, body): (String, Option<Timestamp>, _, _, Option<String>) =
            row.or_not_found()?;
        let entries = read_page(&body.unwrap_or_default())?.iter().map(Entrant::ticket).collect();
        Ok(PublishedDraw {
            commitment: commitment(&seed),
            seed: drawn_at.and(Some(seed)),
            entries: drawn_at.and(Some(entries)),
            next: (entry_count > Some((page + 1) * PAGE as u64)).then(|| page.to_string()),
            drawn_at,
            list_hash,
            entry_count,
        })
    }
}

#[OpenApi]
impl Routes {
    /// An item's draw
    #[oai(path = "/items/:id/draw", method = "get", operation_id = "get_draw")]
    async fn draw(
        &self,
        id: Path<ItemId>,
        after: Query<Option<Int<0, 1_000_000>>>,
    ) -> Answer<Response<Written<PublishedDraw>>> {
        let (item, page) = (id.0, after.0.map_or(0, |after| after.get() + 1));
        if let Some(written) = self.drawn.get(&(item, page)) {
            return Ok(cached_briefly(written));
        }
        let draw = self.read(item, page).await?;
        let written = Written::of(&draw);
        if draw.entries.is_some_and(|entries| !entries.is_empty()) {
            self.drawn.insert((item, page), written.clone());
        }
        Ok(cached_briefly(written))
    }
}
