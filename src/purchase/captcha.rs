//! Captchas: one picture, one shopper, one item, one attempt.

use anyhow::Result;
use poem_openapi::Object;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::Purchases;
use crate::accounts::{Claim, Shopper};
use crate::catalog::Listing;
use crate::platform::ids::{ItemId, ShopperId};
use crate::platform::limits::{self, Limit};
use crate::platform::redis::{Key, Redis};
use crate::platform::secrets::random_bytes;
use crate::platform::web::{Answer, Code, Problem, Text};
use crate::{args, script, text_enum};

const LIFETIME_SECONDS: u32 = 120;

text_enum!(Purpose { Buy = "buy", Waitlist = "waitlist" });

#[derive(Object)]
pub struct Captcha {
    captcha_id: String,
    /// A data URL of a PNG, 176 by 64, that shows a sum.
    image: String,
}

/// Both may be left out if the sale has no captcha.
#[derive(Object, Deserialize)]
pub struct CaptchaAnswer {
    pub captcha_id: Option<Text<64>>,
    /// The sum's result.
    pub answer: Option<Typed>,
}

/// Digits as a person types them, or a number.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "must be text or a whole number")]
pub enum Typed {
    Text(String),
    Number(i64),
}

crate::api_type!([] Typed, poem_openapi::registry::MetaSchema::new("string"));

impl Typed {
    fn number(&self) -> Option<i64> {
        match self {
            Self::Text(text) => text.nfkc().collect::<String>().trim().parse().ok(),
            Self::Number(number) => Some(*number),
        }
    }
}

fn owner(shopper: ShopperId, item: ItemId, purpose: Purpose) -> String {
    format!("{shopper} {item} {purpose} ")
}

/// For rehearsals, which have the operator's own access to Redis. No call of the API gives an answer away.
pub async fn peek_answer(redis: &Redis, captcha_id: &str) -> Result<Option<String>> {
    let shopper = captcha_id.split('-').next().unwrap_or_default().parse()?;
    let stored: Option<String> = redis.read("GET", &Key::captcha(shopper, captcha_id), args![]).await?;
    Ok(stored.and_then(|stored| stored.rsplit(' ').next().map(Into::into)))
}

impl Purchases {
    /// Confirms the login and counts the call. Then it stores `contents` as the captcha, or with none takes the captcha.
    async fn step(
        &self,
        claim: Claim,
        limit: &Limit,
        captcha_id: Option<&str>,
        contents: Option<String>,
    ) -> Answer<(Shopper, Option<String>)> {
        let ((logins, login), (uses, this_use)) = (claim.place(), limit.for_script(claim.shopper()));
        let captcha = captcha_id.map(|id| Key::captcha(claim.shopper(), id));
        let keys: Vec<&Key> = [&logins, &uses].into_iter().chain(&captcha).collect();
        let stored = contents.into_iter().flat_map(|contents| [contents.into(), LIFETIME_SECONDS.into()]);
        let arguments = [login].into_iter().chain(this_use).chain(stored).collect();
        let script = script!("../platform/lua/sliding_window.lua", "lua/step.lua");
        let (login, wait_ms, taken) = self.platform.redis.run(script, &keys, arguments).await?;
        let shopper = claim.confirmed_by(login, self.platform.now())?;
        limits::check_wait(wait_ms).map(|()| (shopper, taken))
    }

    pub(super) async fn new_captcha(&self, claim: Claim, item: ItemId, purpose: Purpose) -> Answer<Captcha> {
        let (shopper, picture) = (claim.shopper(), self.pictures.take());
        let captcha_id = format!("{shopper}-{}", hex::encode(random_bytes::<12>()));
        let contents = format!("{}{}", owner(shopper, item, purpose), picture.answer);
        match self.step(claim, &limits::CAPTCHAS_PER_SHOPPER, Some(&captcha_id), Some(contents)).await {
            Ok(_) => Ok(Captcha { captcha_id, image: picture.data_url }),
            Err(refusal) => {
                self.pictures.give_back(picture);
                Err(refusal)
            }
        }
    }

    /// What stands between a shopper and a path or a place on the waitlist.
    pub async fn admit(
        &self,
        claim: Claim,
        listing: &Listing,
        purpose: Purpose,
        given: CaptchaAnswer,
    ) -> Answer<Shopper> {
        let captcha_id = given.captcha_id.as_deref().filter(|_| listing.sale.captcha && given.answer.is_some());
        let (shopper, stored) = self.step(claim, &limits::PATHS_PER_SHOPPER, captcha_id, None).await?;
        if listing.sale.accounts_before.is_some_and(|before| shopper.account_made_at >= before) {
            return Err(Code::AccountTooNew.into());
        }
        if !listing.sale.captcha {
            return Ok(shopper);
        }
        let missing = |field| Problem::from(Code::WrongAnswer).about(field, "is missing, and this sale has a captcha");
        given.captcha_id.ok_or_else(|| missing("captcha_id"))?;
        let number = given.answer.ok_or_else(|| missing("answer"))?.number();
        let expected = number.map(|number| format!("{}{number}", owner(shopper.id, listing.item().id, purpose)));
        if stored.is_some() && stored == expected { Ok(shopper) } else { Err(Code::WrongAnswer.into()) }
    }
}
