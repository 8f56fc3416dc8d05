//! Moments as the reader's own date and time.

use jiff::{Timestamp, civil::DateTime, tz::Offset};

use crate::Typesetter;

impl Typesetter {
    /// Says how many minutes local time is ahead of UTC at a moment. Set it before measuring.
    pub fn set_utc_offset(&mut self, offset_minutes_at: fn(i64) -> i32) {
        self.utc_offset = offset_minutes_at;
    }

    /// Local time, such as "Dec 25, 2026, 14:05". Empty for a moment outside the calendar.
    pub fn format_time(&self, at_ms: i64) -> String {
        const MONTHS: [&str; 12] =
            ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
        let Some(time) = self.local(at_ms) else { return String::new() };
        let month = MONTHS[time.month() as usize - 1];
        format!("{month} {}, {}, {}", time.day(), time.year(), self.format_clock(at_ms))
    }

    pub(crate) fn format_clock(&self, at_ms: i64) -> String {
        let clock = |time: DateTime| format!("{:02}:{:02}", time.hour(), time.minute());
        self.local(at_ms).map(clock).unwrap_or_default()
    }

    fn local(&self, at_ms: i64) -> Option<DateTime> {
        let moment = Timestamp::from_millisecond(at_ms).ok()?;
        let offset = Offset::from_seconds((self.utc_offset)(at_ms).checked_mul(60)?).ok()?;
        Some(offset.to_datetime(moment))
    }
}
