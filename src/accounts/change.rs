//! An admin's write. Its audit-log row commits in the same transaction, and that row is what makes a repeated
//! `Idempotency-Key` harmless.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use poem_openapi::types::ToJSON;
use sqlx::{AssertSqlSafe, MySqlConnection};

use super::Admin;
use crate::platform::Platform;
use crate::platform::fault::{DUPLICATE_KEY, mysql_number};
use crate::platform::ids::RowId;
use crate::platform::mysql::Transaction;
use crate::platform::secrets::sha256_hex;
use crate::platform::time::{DAY, HOUR};
use crate::platform::web::{Answer, Code, Problem, Stored};
use crate::platform::worker::Backlog;

const LONGEST_DETAIL: usize = 4000;

pub struct Change {
    transaction: Transaction,
    row: u64,
    keyed: bool,
}

impl Admin {
    /// If this request has been carried out before, the "error" is its answer. A twin still running is waited for.
    pub async fn change(&self, request: &impl ToJSON) -> Answer<Change> {
        self.begin_change(request.to_json_string()).await
    }

    async fn begin_change(&self, detail: String) -> Answer<Change> {
        let fingerprint = sha256_hex(format!("{} {detail}", self.action));
        let mut transaction = self.platform.database.begin().await?;
        let insert = sqlx::query(
            "INSERT INTO admin_actions (created_at, actor, action, detail, idempotency_key, fingerprint)
             VALUES (?, ?, ?, ?, ?, ?)",
        )
        .bind(self.platform.now())
        .bind(&self.actor)
        .bind(&self.action)
        .bind(detail.chars().take(LONGEST_DETAIL).collect::<String>())
        .bind(&self.idempotency_key)
        .bind(&fingerprint);
        match insert.execute(&mut *transaction).await {
            Err(error) if mysql_number(&error) == Some(DUPLICATE_KEY) => {}
            inserted => {
                return Ok(Change {
                    row: inserted?.last_insert_id(),
                    transaction,
                    keyed: self.idempotency_key.is_some(),
                });
            }
        }
        let query =
            sqlx::query_as("SELECT fingerprint, answer FROM admin_actions WHERE actor = ? AND idempotency_key = ?");
        let (earlier, answer): (String, Option<String>) =
            query.bind(&self.actor).bind(&self.idempotency_key).fetch_one(&mut *transaction).await?;
        Err(match answer {
            _ if earlier != fingerprint => Code::KeyReused.into(),
            Some(answer) => Problem::replay(serde_json::from_str(&answer)?),
            None => Code::AlreadyDone.into(),
        })
    }
}

/// Answers name shoppers, who may ask to be forgotten. A key still works afterwards, and gets `already_done`.
/// Customers' sign-ins would bury the admins' own actions, so they go after a month.
pub fn keep_pruning_actions(platform: &Arc<Platform>) {
    const MOST: usize = 5000;
    platform.repeat("old sign-ins", HOUR, platform, |platform| async move {
        let delete = sqlx::query(
            "DELETE FROM admin_actions
             WHERE action IN ('POST /admin/sessions', 'POST /admin/sign-in-links') AND created_at < ? LIMIT ?",
        );
        let deleted =
            delete.bind(platform.now() - 30 * DAY).bind(MOST as u64).execute(&platform.database.pool()?).await?;
        Ok(Backlog::after(deleted.rows_affected() as usize, MOST))
    });
    platform.repeat("old answers", HOUR, platform, |platform| async move {
        let forget = sqlx::query("UPDATE admin_actions SET answer = NULL WHERE answer IS NOT NULL AND created_at < ?");
        forget.bind(platform.now() - DAY).execute(&platform.database.pool()?).await?;
        Ok(Backlog::Drained)
    });
}

impl Change {
    pub async fn check_room(&mut self, table: &'static str, most: u64) -> Answer<()> {
        let count = sqlx::query_scalar(AssertSqlSafe(format!("SELECT COUNT(*) FROM {table}")));
        let rows: i64 = count.fetch_one(&mut *self.transaction).await?;
        if (rows as u64) < most {
            Ok(())
        } else {
            Err(Problem::from(Code::LimitReached).detail(format!("at most {most}")))
        }
    }

    pub async fn delete(&mut self, table: &'static str, id: RowId) -> Answer<()> {
        let delete = sqlx::query(AssertSqlSafe(format!("DELETE FROM {table} WHERE id = ?"))).bind(id);
        if delete.execute(&mut *self.transaction).await?.rows_affected() == 0 {
            Err(Code::NotFound.into())
        } else {
            Ok(())
        }
    }

    pub async fn commit<R>(mut self, answer: R) -> Answer<R>
    where
        for<'a> &'a R: Into<Stored>,
    {
        if self.keyed {
            let stored = serde_json::to_string::<Stored>(&(&answer).into())?;
            let update = sqlx::query("UPDATE admin_actions SET answer = ? WHERE id = ?").bind(stored).bind(self.row);
            update.execute(&mut *self.transaction).await?;
        }
        self.commit_secret(answer).await
    }

    /// For an answer that holds a secret, which must not be stored.
    pub async fn commit_secret<R>(self, answer: R) -> Answer<R> {
        self.transaction.commit().await?;
        Ok(answer)
    }
}

impl Deref for Change {
    type Target = MySqlConnection;
    fn deref(&self) -> &MySqlConnection {
        &self.transaction
    }
}

impl DerefMut for Change {
    fn deref_mut(&mut self) -> &mut MySqlConnection {
        &mut self.transaction
    }
}
